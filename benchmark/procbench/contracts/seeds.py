"""Random streams that don't depend on the method, the order of work or the machine."""

import hashlib
import json

import numpy as np

SEEN = "seen/"
"""Starts the purposes of the harness's own draws. Replaying one would reveal labels."""


def derive_rng(task: str, seed: int, purpose: str) -> np.random.Generator:
    entropy = hashlib.sha256(json.dumps([task, seed, purpose]).encode()).digest()
    return np.random.default_rng(int.from_bytes(entropy))
