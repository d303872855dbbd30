"""The way out of lock-in: deal whole voices and directions among the people, and keep what the evidence prefers.

Frame by frame, EM cannot move a voice that sits on the wrong face, since every step on the way is worse. Here the
unit is the segment, each person's voice and place are integrated out, and one move can swap all that two people say.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np
from scipy.special import gammaln

from talkspot.arrays import Array
from talkspot.audio.segments import LONGEST, Segments
from talkspot.inference.speaker_model import SpeakerModel

STAY = 2.0  # log odds that a segment has the speaker of one that it follows without a pause
STAY_FRAMES = 10  # the pause over which that fades
MOST_SURE = 2.5  # in segments: one person sounds different at different times, however long each is heard
SHARE_PRIOR = 4.0  # the Dirichlet parameter of each person's share of the talk, in segments


@dataclass
class SegmentClustering:
    """Scores ways of giving I segments to N people. `labels` (I,) is one such way."""

    segments: Segments
    traits: Sequence[SpeakerModel]
    fit: Array  # (I, N) log odds from the picture that the segment is this person's
    entry: Array  # (N,) log odds that the person speaks at all

    def __post_init__(self) -> None:
        self.weights = self.segments.lengths / LONGEST
        self.stay = STAY * np.exp((self.segments.spans[:-1, 1] - self.segments.spans[1:, 0]) / STAY_FRAMES)
        # Only inner products matter, so the length of the vectors costs nothing from here on.
        self.grams = [trait.x @ trait.x.T for trait in self.traits]
        self.recalled = [trait.x @ trait.information.T for trait in self.traits]
        self.known = [(trait.information**2).sum(1) for trait in self.traits]

    def best(self) -> Array:
        """The best labels that a local search reaches, from the picture's choice and from the voices' own groups."""
        if not len(self.segments):
            return np.zeros(0, int)
        starts = [(self.fit + self.entry).argmax(1), *(self._dealt(groups) for groups in self._groupings())]
        return max((self._climb(labels) for labels in np.unique(starts, axis=0)), key=self.score)

    def score(self, labels: Array) -> float:
        shares = self.weights[:, None] * (labels[:, None] == np.arange(len(self.entry)))
        total = self.fit[np.arange(len(labels)), labels].sum() + self.stay @ (labels[1:] == labels[:-1])
        squares = [((gram @ shares + 2 * recalled) * shares).sum(0) for gram, recalled in self._products()]
        return float(total + self._worth(shares.sum(0), squares).sum())

    def sameness(self, labels: Array) -> Array:
        """(N, N) what the score gains if two people are one, whose face is sometimes the one's and then the other's."""
        owned = labels[:, None] == np.arange(len(self.entry))
        crossed = owned.T @ self.fit
        # What speaks for a merge is bounded as the voices' evidence is, or in time a mime would outweigh them.
        crossed = np.minimum(crossed, crossed / np.maximum(self.weights @ owned / (2 * MOST_SURE), 1)[:, None])
        gain = crossed + crossed.T
        for trait in self.traits:
            shares = (self.weights[:, None] * owned).T
            precision, information = trait.precision + shares.sum(1), trait.information + shares @ trait.x
            prior = 1 / trait.kind.diversity
            saturation = 1 / (1 + (precision - prior) / MOST_SURE)
            precision, information = prior + (precision - prior) * saturation, information * saturation[:, None]
            products = information @ information.T
            squares = np.diag(products)
            apart = trait.log_evidence(precision, squares)
            both = np.add.outer(precision, precision) - prior
            gain += trait.log_evidence(both, np.add.outer(squares, squares) + 2 * products) - np.add.outer(apart, apart)
        return gain

    def _products(self) -> Iterator[tuple[Array, Array]]:
        return zip(self.grams, self.recalled, strict=True)

    def _worth(self, weight: Array, squares: Sequence[Array]) -> Array:
        """(..., N) the evidence for a person's segments: their weight, and for each trait what they add to |Σ w x|²."""
        worth = gammaln(SHARE_PRIOR + weight) + self.entry * (weight > 1e-9)
        for trait, known, square in zip(self.traits, self.known, squares, strict=True):
            worth = worth + trait.log_evidence(trait.precision + weight, known + square)
        return worth

    def _gains(self, groups: Array) -> Array:
        """(G, N) the score of giving each person one of the groups (G, I), and nothing else."""
        shares = groups * self.weights
        squares = [((shares @ gram) * shares).sum(1)[:, None] + 2 * shares @ own for gram, own in self._products()]
        nothing = self._worth(np.zeros(1), [np.zeros(1)] * len(squares))
        return groups @ self.fit + self._worth(shares.sum(1)[:, None], squares) - nothing

    def _dealt(self, labels: Array) -> Array:
        """The same groups of segments, each with the person who suits it best."""
        from scipy.optimize import linear_sum_assignment

        names, groups = np.unique(labels, return_inverse=True)
        return linear_sum_assignment(self._gains(labels == names[:, None]), maximize=True)[1][groups]

    def _groupings(self) -> Iterator[Array]:
        """Ever finer groups, each time halving the group that is most spread along one direction."""
        gram = sum(self.grams, np.zeros((len(self.weights),) * 2))
        labels = np.zeros(len(gram), int)
        yield labels
        for new in range(1, min(len(self.entry), len(gram), 10)):
            _, half = max((self._halved(np.flatnonzero(labels == old), gram) for old in range(new)), key=lambda x: x[0])
            if not len(half):
                return
            labels = labels.copy()
            labels[half] = new
            yield labels

    def _halved(self, members: Array, gram: Array) -> tuple[float, Array]:
        """The spread of some segments along their first principal axis, and those on one side of it."""
        weights = self.weights[members]
        centring = np.sqrt(weights)[:, None] * (np.eye(len(members)) - weights / weights.sum())
        spreads, axes = np.linalg.eigh(centring @ gram[np.ix_(members, members)] @ centring.T)
        return (spreads[-1], members[axes[:, -1] > 0]) if spreads[-1] > 1e-6 else (0.0, members[:0])

    def _climb(self, labels: Array) -> Array:
        score = -np.inf
        while (reached := self.score(labels)) > score + 1e-6:
            score, labels = reached, self._dealt(self._settled(labels))
            joins = (np.where(labels == a, b, labels) for a, b in permutations(np.unique(labels), 2))
            labels = max([labels, *joins], key=self.score)
        return labels

    def _settled(self, labels: Array) -> Array:
        """Move one segment at a time to whoever suits it best."""
        labels, people = labels.copy(), np.arange(len(self.entry))
        shares = self.weights[:, None] * (labels[:, None] == people)
        for i, w in enumerate(self.weights):
            shares[i] = 0
            without, with_it = [], []
            for gram, recalled in self._products():
                pull = gram @ shares + recalled
                without.append(((pull + recalled) * shares).sum(0))
                with_it.append(without[-1] + 2 * w * pull[i] + w * w * gram[i, i])
            gain = self.fit[i] + self._worth(shares.sum(0) + w, with_it) - self._worth(shares.sum(0), without)
            for neighbour, link in ((i - 1, i - 1), (i + 1, i)):
                if 0 <= neighbour < len(labels):
                    gain[labels[neighbour]] += self.stay[link]
            labels[i] = gain.argmax()
            shares[i, labels[i]] = w
        return labels
