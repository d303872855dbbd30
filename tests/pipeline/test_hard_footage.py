"""The footage that trips other tools, acted by the demo's drawn people and heard in mono."""

import numpy as np
import pytest

import talkspot
from support.acting import Place, Take, drawn_actors
from support.hard_footage import SCENES


@pytest.mark.parametrize("name", SCENES)
def test_everyone_is_counted_and_given_their_own_turns(name, tmp_path):
    take = SCENES[name](drawn_actors(), seconds=9 if name == "crowd" else 15)
    result = talkspot.analyze(take.save(tmp_path / "take.mp4"), threads=1)
    precision, der = take.score(result, tmp_path)
    assert len(result.people) == take.people
    if name == "head_turns_away":  # its box stays where the face last showed, which may be too far off to be scored
        assert result.people[0].seen.all() and np.isfinite(result.people[0].mouth).all()
    assert precision > (0.85 if name == "head_turns_away" else 0.95)
    assert der < 0.1
    assert not result.warnings


def test_more_faces_than_the_limit_get_a_warning(tmp_path):
    take = Take(drawn_actors(), seconds=1, width=1280)
    take.seats = [Place(n % 3, (n % 10 + 0.5) / 10, (n // 10 + 0.5) / 7, 1 / 7) for n in range(70)]
    (warning,) = talkspot.analyze(take.save(tmp_path / "take.mp4"), threads=1).warnings
    assert "64 faces at once" in warning
