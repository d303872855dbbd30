"""The log posterior, up to a constant, of a way to group items into people.

An item is someone remembered from earlier chunks, a face track or a speech segment. There are A of them. The score is
a prior on the number of people, plus for each person a sum over their items a, b, face tracks k and segments i:

    Σ_ab pairs_ab                                   synchrony, lips, size, local speakers, "seen together"
    + Σ_joins mean likeness_ab                                      along the linkage tree of the views, (2.19), (2.20)
    + Σ_k ln(exp(Σ_i stillness_ki) + covered)                       still lips, unless the mouth is covered
    + Σ_models ln ∫ Π_i N(x_i; y, I / w_i) N(y; 0, φ I) dy          one voice, and one signature
    + ln Γ(α + Σ_i w_i) − ln Γ(α) + the log odds of one more person
"""

import math
from typing import NamedTuple

import numpy as np

from talkspot.arrays import Array
from talkspot.inference.tuning import TUNING
from talkspot.stats.jit import kernel

NEVER = -1e4  # a pair that cannot be one person's. It is finite, so that a search can leave such a start


class Priors(NamedTuple):
    """The fields of the same names in the tuning."""

    new_voice: float
    new_face: float
    new_speaker: float
    share_prior: float
    covered_mouth: float
    voice_over: float
    linkage_temper: float
    linkage_growth: float


class Items(NamedTuple):
    """All the evidence on who is who. Its ratios are in nats, for one person against two."""

    known: Array  # (A,) whether it is someone from earlier
    has_face: Array  # (A,)
    talk: Array  # (A,) w
    pairs: Array  # (A, A) symmetric
    likeness: Array  # (A, A) between items with a face
    stillness: Array  # (A, A) from a track to a segment; never positive
    dubbed: Array  # (A,) what a segment gains as a voice-over: the framing of the face that seems to be talking
    grams: Array  # (M, A, A) inner products of w x, for each speaker model
    weights: Array  # (M, A) w
    models: Array  # (M, 2) the number of directions, and φ
    count_prior: Array  # (A + 1, A + 1) by the numbers of people and of speakers
    priors: Priors

    @classmethod
    def of_faces(cls, known: Array, has_face: Array, pairs: Array, likeness: Array, new_voice: float = 0) -> "Items":
        """With no evidence from sound yet."""
        n = len(known)
        priors = Priors(float(new_voice), *(float(getattr(TUNING, name)) for name in Priors._fields[1:]))
        sound = np.zeros((n, n)), np.zeros(n), np.zeros((0, n, n)), np.zeros((0, n)), np.zeros((0, 2))
        return cls(known, has_face, np.zeros(n), pairs, likeness, *sound, np.zeros((n + 1, n + 1)), priors)


@kernel
def person_score(items: Items, members: Array) -> float:
    """Of one person, who has the items with these indices."""
    if not len(members):
        return 0.0
    priors = items.priors
    total = talk = dubbed = 0.0
    known, shown, faces = False, 0, np.empty(len(members), np.int64)
    for a in members:
        if items.has_face[a]:
            faces[shown] = a
            shown += 1
        known |= items.known[a]
        talk += items.talk[a]
        dubbed += items.dubbed[a]
        still = 0.0
        for b in members:
            total += items.pairs[a, b] / 2
            still += items.stillness[a, b]
        if still:
            total += np.logaddexp(still, priors.covered_mouth)
    total += math.lgamma(priors.share_prior + talk) - math.lgamma(priors.share_prior)

    for m in range(len(items.models)):
        directions, diversity = items.models[m, 0], items.models[m, 1]
        weight = square = 0.0
        for a in members:
            if items.weights[m, a]:
                weight += items.weights[m, a]
                for b in members:
                    square += items.grams[m, a, b]
        total += (square / (1 / diversity + weight) - directions * math.log1p(diversity * weight)) / 2

    if shown:
        total += _linkage(
            items.likeness, faces[:shown], priors.linkage_temper, priors.linkage_growth
        ) + priors.new_speaker * (talk > 0)
        return total + priors.new_face * (not known)
    voice_over = np.logaddexp(0, priors.voice_over + dubbed) - np.logaddexp(0, priors.voice_over)
    return total + voice_over + priors.new_voice * (not known)


@kernel
def _linkage(likeness: Array, faces: Array, temper: float, growth: float) -> float:
    """Join the most similar two groups until one is left, and add up the mean log ratio between each two."""
    n = len(faces)
    between, sizes = np.empty((n, n)), np.ones(n)
    for a in range(n):
        for b in range(n):
            between[a, b] = math.exp(temper * likeness[faces[a], faces[b]])
    total = 0.0
    for last in range(n - 1, 0, -1):
        keep, drop = 0, 1
        for b in range(last + 1):
            for a in range(b):
                if between[a, b] > between[keep, drop]:
                    keep, drop = a, b
        share = sizes[drop] / (sizes[keep] + sizes[drop])
        total += (2 * share * sizes[keep]) ** growth * math.log(between[keep, drop])  # more views say more
        for a in range(last + 1):
            between[a, keep] = between[keep, a] = between[keep, a] + share * (between[drop, a] - between[keep, a])
        for a in range(last):  # the last group takes the free place
            between[a, drop] = between[drop, a] = between[last, a]
        sizes[keep] += sizes[drop]
        sizes[drop] = sizes[last]
    return total / temper


@kernel
def score(items: Items, labels: Array) -> float:
    """Of `labels` (A,), which give each item a person from 0 to A − 1."""
    total, people, speakers, members = 0.0, 0, 0, np.empty(len(labels), np.int64)
    for person in range(len(labels)):
        size = _gather(labels, person, members)
        if size:
            total += person_score(items, members[:size])
            people += 1
            speakers += _talks(items, members[:size])
    return total + items.count_prior[people, speakers]


@kernel
def move_scores(items: Items, labels: Array, group: Array) -> Array:
    """(A,) the score, up to a constant, of giving the items marked in `group` (A,) to each person.

    Of the labels that nobody else has, one is scored: the group's own if it is free. The rest are −∞.
    """
    count = len(labels)
    others, members, scores = np.empty(count, np.int64), np.empty(count, np.int64), np.empty(count)
    moved = own = 0
    for a in range(count):
        others[a], scores[a] = -1 if group[a] else labels[a], -np.inf
        if group[a]:
            members[moved], own = a, labels[a]
            moved += 1
    people, speakers, free, silent = 0, 0, -1, np.ones(count, np.int64)
    for person in range(count):
        size = _gather(others, person, members[moved:])
        if size:
            with_group, without = members[: moved + size], members[moved : moved + size]
            scores[person] = person_score(items, with_group) - person_score(items, without)
            silent[person] -= _talks(items, without)
            people, speakers = people + 1, speakers + 1 - silent[person]
        elif free < 0 or person == own:
            free = person
    scores[free], talks = person_score(items, members[:moved]), _talks(items, members[:moved])
    for person in range(count):
        if scores[person] > -np.inf:
            scores[person] += items.count_prior[people + (person == free), speakers + talks * silent[person]]
    return scores


@kernel
def _talks(items: Items, members: Array) -> int:
    talk = 0.0
    for a in members:
        talk += items.talk[a]
    return int(talk > 0)


@kernel
def _gather(labels: Array, person: int, members: Array) -> int:
    """Write the indices of a person's items to the start of `members`, and return how many there are."""
    size = 0
    for a in range(len(labels)):
        if labels[a] == person:
            members[size] = a
            size += 1
    return size
