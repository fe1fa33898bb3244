"""Converts between NumPy's arrays and the bytes that the native module takes and gives.

This is the only module that imports NumPy, and it is itself imported only when an array is first needed.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray


def from_bytes(data: bytearray, dtype: str, shape: Sequence[int]) -> NDArray[Any]:
    """Returns an array that uses `data` as its memory."""
    return np.frombuffer(data, dtype).reshape(shape)


def with_large_numbers(array: NDArray[np.int64], large: list[tuple[int, int]]) -> NDArray[np.object_]:
    """Returns a copy of `array` that holds Python's integers, with each (flat index, number) of `large` put in."""
    wide = array.astype(object)
    for index, number in large:
        wide.flat[index] = number
    return wide


def cast_exactly(values: ArrayLike, dtype: type[np.integer[Any]], message: str) -> NDArray[Any]:
    """Returns `values` as an array of `dtype`. Where NumPy would round or wrap a number, this raises ValueError."""
    given = np.asarray(values)
    if np.can_cast(given.dtype, dtype):
        return given.astype(dtype, copy=False)
    try:
        with np.errstate(invalid="ignore"):
            cast = given.astype(dtype) if given.dtype.kind in "iufO" else None
    except (OverflowError, TypeError, ValueError):
        cast = None
    if cast is None or not np.array_equal(cast, given):
        raise ValueError(message)
    return cast


def state_bytes(values: ArrayLike) -> tuple[bytes, tuple[int, ...]]:
    """Returns a byte for each state in `values`, and the shape that they had."""
    array = cast_exactly(values, np.uint8, "states must be whole numbers from 0 to 255")
    return array.tobytes(), array.shape


def coordinate_bytes(values: Any) -> bytes:
    """Returns the (x, y) pairs of an array, an iterator or a set, as the bytes of int64s."""
    if isinstance(values, Iterator | set | frozenset):
        values = list(values)
    array = cast_exactly(values, np.int64, "listed cells must have whole coordinates of 64 bits")
    if array.shape != (0,) and array.shape[1:] != (2,):
        raise ValueError(f"listed cells must be an N x 2 array of x and y, and not one of shape {array.shape}")
    return array.tobytes()


def fill_rows(value: ArrayLike | dict[int, float], shape: Sequence[int]) -> NDArray[Any]:
    """Returns the states with which assigning `value` fills a rectangle of the given `shape`.

    `value` is an array, a density, or a dict of each state's share. The last two draw from NumPy's random generator
    just as lifelib does, so a seeded script gets the same cells.
    """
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
