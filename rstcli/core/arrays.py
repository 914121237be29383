"""The array types that pass between algorithms and models, and the probabilities made from scores."""

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.floating]
Flags = NDArray[np.bool_]


def sigmoid(scores: Floats) -> Floats:
    """In float64, so that confident scores do not all round to 1."""
    return np.asarray(np.exp(-np.logaddexp(0, -scores.astype(np.float64))))


def softmax(scores: Floats) -> Floats:
    """Over the last axis."""
    weights = np.exp(scores - scores.max(-1, keepdims=True))
    return np.asarray(weights / weights.sum(-1, keepdims=True))


def softmax_by_group(scores: Floats, groups: Ints) -> Floats:
    """Over each run of equal numbers in `groups`, which count 0, 1, 2..."""
    firsts = np.flatnonzero(np.diff(groups, prepend=-1))
    weights = np.exp(scores - np.maximum.reduceat(scores, firsts)[groups])
    return np.asarray(weights / np.add.reduceat(weights, firsts)[groups])
