"""Between NumPy's arrays and the bytes that the native module takes and gives. Only this imports NumPy."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray


def of_bytes(data: bytearray, dtype: str, shape: Sequence[int]) -> NDArray[Any]:
    return np.frombuffer(data, dtype).reshape(shape)


def widened(array: NDArray[np.int64], large: list[tuple[int, int]]) -> NDArray[np.object_]:
    """With larger numbers at some of its flat indices."""
    wide = array.astype(object)
    for index, number in large:
        wide.flat[index] = number
    return wide


def exactly(values: ArrayLike, dtype: type[np.integer[Any]], fault: str) -> NDArray[Any]:
    """The same numbers in another type, where NumPy alone would round or wrap them."""
    given = np.asarray(values)
    if np.can_cast(given.dtype, dtype):
        return given.astype(dtype, copy=False)
    try:
        with np.errstate(invalid="ignore"):
            cast = given.astype(dtype) if given.dtype.kind in "iufO" else None
    except (OverflowError, TypeError, ValueError):
        cast = None
    if cast is None or not np.array_equal(cast, given):
        raise ValueError(fault)
    return cast


def states(values: ArrayLike) -> tuple[bytes, tuple[int, ...]]:
    array = exactly(values, np.uint8, "states must be whole numbers from 0 to 255")
    return array.tobytes(), array.shape


def places(values: Any) -> bytes:
    if isinstance(values, Iterator | set | frozenset):
        values = list(values)
    array = exactly(values, np.int64, "listed cells must have whole coordinates of 64 bits")
    if array.shape != (0,) and array.shape[1:] != (2,):
        raise ValueError(f"listed cells must be an N x 2 array of x and y, and not one of shape {array.shape}")
    return array.tobytes()


def filling(value: ArrayLike | dict[int, float], shape: Sequence[int]) -> NDArray[Any]:
    """The rows of a rectangle. A density, or shares of states, draws on NumPy's generator just as lifelib does."""
    height, width = shape
    if isinstance(value, float | np.floating):
        if not 0 <= (density := float(value)) <= 1:
            raise ValueError("a density must be from 0 to 1")
        value = {0: 1 - density, 1: density}
    if isinstance(value, dict):
        shares = np.array(list(value.values()), dtype=float)
        if not shares.sum() > 0:
            raise ValueError("some state must have a share")
        return np.random.choice(list(value), size=(height, width), p=shares / shares.sum())
    array = np.asarray(value)
    if not array.ndim:
        raise TypeError(f"cells are set to a state, a density, an array or a pattern, and not to {value!r}")
    if array.shape not in ((height, width), (height * width,)):
        raise ValueError(f"an array of shape {array.shape} does not fill {height} rows of {width} cells")
    return array
