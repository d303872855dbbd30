"""The search for the best grouping of items into people.

Moving one item at a time cannot take a voice off the wrong face, since every step on the way is worse. So whole groups
move too: similar faces, similar voices, a track with the speech heard during it, and all that one person says.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from talkspot.arrays import Array
from talkspot.inference.score import Items, move_scores, score

_GAIN = 1e-6  # that counts as an improvement


def cluster(items: Items, starts: Sequence[Array], groups: Array) -> Array:
    """(A,) the best labels that a local search reaches from any of `starts`. `groups` (G, A) marks what may move."""
    if not len(items.known):
        return np.zeros(0, int)
    groups = np.concatenate([groups, np.eye(len(items.known), dtype=bool)])
    distinct = {(labels := _renumbered(start)).tobytes(): labels for start in starts}
    return max((_climb(items, labels, groups) for labels in distinct.values()), key=lambda best: score(items, best))


def branches(similarity: Array) -> Array:
    """(n − 1, n) marks the branches of the average-linkage tree over n items, the root last."""
    n = len(similarity)
    members, between = np.eye(n, dtype=bool), np.where(np.eye(n), -np.inf, similarity)
    found = np.empty((max(n - 1, 0), n), bool)
    for branch in found:
        a, b = divmod(int(between.argmax()), n)
        between[a] = between[:, a] = np.average(between[[a, b]], axis=0, weights=members[[a, b]].sum(1))
        between[b] = between[:, b] = -np.inf
        branch[:] = members[a] = members[a] | members[b]
    return found


def _renumbered(labels: Array) -> Array:
    return np.unique(labels, return_inverse=True)[1].astype(np.int64)


def _climb(items: Items, labels: Array, groups: Array) -> Array:
    is_speech = (items.talk > 0) & ~items.known
    best = -np.inf
    while (reached := score(items, labels)) > best + _GAIN:
        best = reached
        for kind in (is_speech, np.True_):  # a voice to another face, then two people into one
            _move(items, labels, (labels == np.unique(labels)[:, None]) & kind)
        _move(items, labels, groups)
        for a, b in combinations(np.unique(labels[is_speech]), 2):
            swapped = np.where(is_speech & ((labels == a) | (labels == b)), a + b - labels, labels)
            labels = max(labels, swapped, key=lambda trial: score(items, trial))
    return labels


def _move(items: Items, labels: Array, groups: Array) -> None:
    """Give each group in turn to the person whom it suits best, where that raises the score."""
    current = score(items, labels)
    for group in groups[groups.any(1)]:
        trial = np.where(group, move_scores(items, labels, group).argmax(), labels)
        if (trial != labels).any() and (reached := score(items, trial)) > current + _GAIN:
            labels[:], current = trial, reached
