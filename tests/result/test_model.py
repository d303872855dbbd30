import re
from dataclasses import replace
from pathlib import PureWindowsPath

import numpy as np
import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

from support.builders import conversation, person, result
from talkspot import save
from talkspot.errors import TalkspotError
from talkspot.result import csv_text, file_name, load, rename, rttm_text


def test_dense_arrays_line_up_with_the_times():
    late = replace(result(person("P1", [(3, 4)], present=(2, 5), seen=[(2, 3.2)]), seconds=6), frames=range(25, 150))
    assert late.speaking.shape == late.visible.shape == late.moving.shape == (1, 125)
    assert late.times[late.speaking[0] >= 0.5][[0, -1]].tolist() == [3, 3.96]
    assert late.times[late.speaking[0] > 0][[0, -1]].tolist() == [2, 4.96]
    assert late.times[np.isfinite(late.boxes[0, :, 0])][[0, -1]].tolist() == [2, 3.16]
    assert late.mouths[0, 25].tolist() == [140, 155]
    assert result().boxes.shape == (0, 250, 4)


def test_an_interruption_starts_during_another_turn_and_outlasts_it():
    talk = result(person("P1", [(0, 4), (6, 7)]), person("P2", [(1, 2), (3, 5), (6, 8)]), person("P3", [(5, 6)]))
    assert [(each.turn.person, each.turn.start, each.interrupted.person) for each in talk.interruptions] == [
        ("P2", 3, "P1")
    ]


def test_people_are_found_by_id_or_name():
    talk = conversation(("Ann", "P2", "P3"))
    assert talk.person("Ann") is talk.person("P1")
    with pytest.raises(TalkspotError, match=r"'Bo'; the result has P1 \(Ann\), P2, P3"):
        talk.person("Bo")


def test_plain_text_is_kept_and_the_rest_made_harmless():
    assert [csv_text(text) for text in ("Ann-Lee", "=1+1", " @x")] == ["Ann-Lee", "'=1+1", "' @x"]
    assert [rttm_text(text) for text in ("李雷", "Dr. Ann\u00a0Lee", "NA", "None")] == [
        "李雷",
        "Dr_Ann_Lee",
        "NA_",
        "None_",
    ]
    names = ("Ann Lee", "../x", "nul.txt", "-rf")
    assert [file_name(person("P1", name=name)) for name in names] == ["Ann Lee", "__x~P1", "nul_.txt~P1", "_rf~P1"]


NAMES = st.text(max_size=12) | st.text("aA _.,~/\\\"'=P12é", max_size=5)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(NAMES, NAMES)
@example("語" * 100, "語" * 99 + "a")
@example("a/b", "a_b~P1")
@example("CON", "nan")
def test_any_names_that_are_accepted_stay_apart_and_intact_in_every_file(tmp_path_factory, first, second):
    try:
        named = rename(conversation(), {"P1": first, "P2": second})
    except TalkspotError:
        assume(False)
    save(named, folder := tmp_path_factory.mktemp("result"))
    assert load(folder).turns == named.turns
    fields = [line.split() for line in (folder / "speakers.rttm").read_text(encoding="utf-8").splitlines()]
    assert {len(line) for line in fields} == {10}
    assert len({line[7] for line in fields}) == len(named.people)
    files = [f"{file_name(someone)}.wav" for someone in named.people]
    assert len({name.casefold() for name in files}) == len(files)
    for name in files:
        assert PureWindowsPath(name).name == name
        assert len(name.encode()) < 255
        assert not re.search(r'[<>:"|?*]|^\.|^CON\.', name)
