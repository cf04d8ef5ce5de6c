"""Which micro-batches to time."""

import math
import random
from collections.abc import Iterable
from itertools import repeat

# More would time the kernel launches, and not the tokens.
_MOST_SEQUENCES = 64


def micro_batches(count: int, capacity: int, longest: int, seed: int) -> list[list[int]]:
    """Their tokens and their sequences' lengths vary apart, so that a fit can tell Σn from Σn².

    The first is the most expensive, so a capacity that does not fit in memory shows at once.
    """
    draw = random.Random(seed)
    made = [_filled(capacity, repeat(longest))]
    while len(made) < count:
        tokens = max(1, round(capacity * draw.choice([1, 1, draw.uniform(0.1, 1)])))
        shortest = min(longest, max(1, tokens / _MOST_SEQUENCES))
        median = math.exp(draw.uniform(math.log(shortest), math.log(longest)))
        drawn = (min(longest, math.ceil(draw.lognormvariate(math.log(median), 0.7))) for _ in range(tokens))
        made.append(_filled(tokens, drawn))
    return made


def _filled(room: int, lengths: Iterable[int]) -> list[int]:
    taken = []
    for length in lengths:
        taken.append(min(length, room))
        room -= length
        if room <= 0:
            break
    return taken
