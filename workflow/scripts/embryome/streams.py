"""Named random streams, so that neither the order of the jobs nor a rename changes a number."""

import hashlib
import json

import numpy as np


def stream(seed: int, name: str, **labels: object) -> np.random.Generator:
    """The name and labels are part of the results: changing one draws other numbers.

    >>> stream(0, "a", stage=16).random() == stream(0, "a", stage="16").random()
    True
    """
    identity = json.dumps([name, sorted((key, str(value)) for key, value in labels.items())])
    digest = hashlib.sha256(identity.encode()).digest()
    return np.random.default_rng([seed, int.from_bytes(digest[:8])])
