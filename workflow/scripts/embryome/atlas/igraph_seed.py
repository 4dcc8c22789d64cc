"""igraph draws from one global stream, which is seeded here for the length of a call."""

import random
from collections.abc import Iterator
from contextlib import contextmanager

import igraph as ig
import numpy as np


@contextmanager
def seeded_igraph(rng: np.random.Generator) -> Iterator[None]:
    ig.set_random_number_generator(random.Random(int(rng.integers(2**63))))
    try:
        yield
    finally:
        ig.set_random_number_generator(random)
