"""The score of a grouping against its plain definition, and the search against every grouping."""

from itertools import combinations

import numpy as np
import pytest
from scipy import stats
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform
from scipy.special import gammaln

from talkspot.inference.clustering import branches, cluster
from talkspot.inference.score import Items, move_scores, person_score, score

FACES, SEGMENTS, DIRECTIONS, DIVERSITY = 3, 4, 3, 0.7
COUNT = FACES + SEGMENTS


def symmetric(random, count):
    upper = np.triu(random.normal(size=(count, count)), 1)
    return upper + upper.T


def random_items(seed):
    random, is_face = np.random.default_rng(seed), np.arange(COUNT) < FACES
    items = Items.of_faces(np.zeros(COUNT, bool), is_face, symmetric(random, COUNT), 2 * symmetric(random, COUNT), -2)
    weights, x = random.uniform(0.2, 1, COUNT) * ~is_face, 2 * random.normal(size=(COUNT, DIRECTIONS))
    items.talk[:], items.dubbed[:] = weights, random.normal(size=COUNT) * ~is_face
    items.stillness[:FACES, FACES:] = -random.exponential(size=(FACES, SEGMENTS))
    items.count_prior[:] = random.normal(size=(COUNT + 1, COUNT + 1))
    sums = weights[:, None] * x
    models = np.array([[DIRECTIONS, DIVERSITY]])
    return items._replace(grams=(sums @ sums.T)[None], weights=weights[None], models=models), x


def partitions(count):
    if not count:
        yield []
        return
    for labels in partitions(count - 1):
        yield from ([*labels, label] for label in range(max(labels, default=-1) + 2))


def test_a_voice_scores_its_marginal_likelihood():
    items, x = random_items(0)
    members, priors = np.arange(FACES, COUNT), items.priors
    weights = items.talk[members]
    noise = np.diag(1 / weights)
    together = stats.multivariate_normal(cov=noise + DIVERSITY).logpdf(x[members].T).sum()
    expected = together - stats.multivariate_normal(cov=noise).logpdf(x[members].T).sum()
    expected += sum(items.pairs[pair] for pair in combinations(members, 2)) + priors.new_voice
    expected += gammaln(priors.share_prior + weights.sum()) - gammaln(priors.share_prior)
    expected += np.log((1 + np.exp(priors.voice_over + items.dubbed.sum())) / (1 + np.exp(priors.voice_over)))
    assert person_score(items, members) == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(3))
def test_faces_score_the_joins_of_their_linkage_tree(seed):
    likeness, count = 3 * symmetric(np.random.default_rng(seed), 9), 9
    items = Items.of_faces(np.zeros(count, bool), np.ones(count, bool), np.zeros((count, count)), likeness)
    temper, growth = items.priors.linkage_temper, items.priors.linkage_growth
    tree = hierarchy.linkage(1e3 - squareform(np.exp(temper * likeness), checks=False), "average")
    a, b = np.r_[np.ones(count), tree[:, 3]][tree[:, :2].astype(int)].T
    expected = (2 * a * b / (a + b)) ** growth @ np.log(1e3 - tree[:, 2]) / temper + items.priors.new_face
    assert person_score(items, np.arange(count)) == pytest.approx(expected)
    assert branches(np.exp(temper * likeness)).sum(1).tolist() == tree[:, 3].tolist()


def test_a_move_changes_the_score_by_what_it_promised():
    (items, _), labels = random_items(1), np.array([0, 1, 1, 0, 1, 4, 4])
    for members in ([3], [2, 4], [5, 6], [0, 6]):
        group = np.isin(np.arange(COUNT), members)
        promised = move_scores(items, labels, group)
        targets = np.flatnonzero(np.isfinite(promised))
        reached = [score(items, np.where(group, target, labels)) for target in targets]
        assert len(targets) == len(set(labels[~group])) + 1
        assert np.ptp(reached - promised[targets]) < 1e-9


def test_the_search_nearly_always_finds_the_best_of_all_groupings():
    every, found = np.array(list(partitions(COUNT))), 0
    for seed in range(20):
        items, _ = random_items(seed)
        labels = cluster(items, [np.arange(COUNT), np.zeros(COUNT, int)], branches(items.pairs))
        found += score(items, labels) > max(score(items, other) for other in every) - 1e-9
    assert found >= 17
