"""A few suite scenes of each family. The limits leave room for another processor, not for a wrong speaker."""

from itertools import takewhile

import numpy as np
import pytest

import talkspot
from support import suite


@pytest.mark.parametrize(
    ("scene", "least_ap", "most_der"),
    [
        ("plain-pair-1", 0.98, 0.05),
        ("plain-panel-2", 0.98, 0.07),
        ("plain-noisy-1", 0.97, 0.07),
        ("plain-cuts-2", 0.98, 0.12),
        ("misleading-mime-1", 0.97, 0.08),
        ("misleading-voiceover-1", 0.97, 0.08),
        ("spatial-scene2-1", 0.98, 0.07),
        ("spatial-walk-1", 0.98, 0.07),
        ("studio-bystander-1", 0.98, 0.05),
        ("studio-mics-2", 0.98, 0.07),
    ],
)
def test_a_composed_scene(scene, least_ap, most_der, tmp_path):
    talkspot.analyze(suite.video(scene), tmp_path / scene, threads=1)
    figures = suite.figures(tmp_path, [scene])
    assert figures["ap"] >= least_ap
    assert figures["der"] <= most_der
    assert figures["count"] == 1
    assert figures["faces"] >= 0.98
    assert figures["pixels"] <= (4 if scene.startswith("spatial") else 6)  # the others have close-ups and larger faces


def test_an_unseen_talker_is_placed_live_from_their_first_turn():
    lines = talkspot.stream(suite.video("spatial-unseen-1"), fov=90)
    rows = [row for row in takewhile(lambda line: line["time"] < 8, lines) if row.get("speaking", 0) >= 0.5]
    first_turn = [row for row in rows if row["time"] >= 6]
    assert len(first_turn) > 40 and not any(row["x1"] for row in first_turn)
    assert np.median([row["bearing"] for row in first_turn]) == pytest.approx(-65, abs=15)


def test_real_footage(tmp_path):
    scenes = ["real-panel", "real-shoulder", "real-split"]
    for scene in scenes:
        talkspot.analyze(suite.video(scene), tmp_path / scene, threads=1)
    assert suite.figures(tmp_path, scenes)["agree"] >= 0.92
