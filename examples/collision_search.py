"""What one glider can make of a small object: each outcome, how many lanes give it, and a pattern for one of them.

Run it with `python examples/collision_search.py [APGCODE]`. The object is a beehive unless one is named.
"""

import itertools
import sys
from collections import defaultdict
from collections.abc import Iterator

from lifeleap import Pattern

TURNS = ["identity", "rccw", "rot180", "rcw", "flip_x", "flip_y", "swap_xy", "swap_xy_flip"]
GLIDER = Pattern("bo$2bo$3o!")


def collisions(target: Pattern) -> Iterator[Pattern]:
    """Each way for a glider to hit the target, but for mirror images."""
    reach, seen = 4 + sum((target.bounding_box or [])[2:]), set()
    for turn, phase, lane in itertools.product(TURNS, range(target.period), range(-reach, reach + 1)):
        aimed, glider = target[phase](turn).centre(), GLIDER(lane - 2 * reach, -2 * reach)
        apart = [aimed[time] + glider[time] for time in range(16 * reach)]
        # The last moment before they meet is the same however far the glider has come.
        brink = next((now for now, then in itertools.pairwise(apart) if now[1] != then), None)
        if brink is not None and brink.octodigest() not in seen:
            seen.add(brink.octodigest())
            yield aimed + glider


def main(apgcode: str = "xs6_696") -> None:
    outcomes = defaultdict(list)
    for collision in collisions(Pattern(apgcode)):
        census = collision.identify()["census"]
        outcomes[", ".join(f"{count} {code}" for code, count in census.items()) or "nothing"].append(collision)
    print(f"A glider can hit {apgcode} in {sum(map(len, outcomes.values()))} ways.")
    for outcome, ways in sorted(outcomes.items(), key=lambda item: (len(item[0]), item[0])):
        print(f"{len(ways):3} leave {outcome}\n    {''.join(ways[0].rle_string().splitlines()[1:])}")


if __name__ == "__main__":
    main(*sys.argv[1:])
