"""Turns that come back from ELAN, Praat, a spreadsheet or another diarizer."""

import pytest
from praatio import textgrid
from pympi.Elan import Eaf
from typer.testing import CliRunner

from support import words
from support.builders import conversation, person, recording, result
from talkspot import TalkspotError, load, save, take_turns
from talkspot.cli import app
from talkspot.evaluate import evaluate
from talkspot.export import export

SUFFIXES = ["eaf", "TextGrid", "rttm", "csv"]
TALK = words.conversation(("Zoë O'Neil", '=Bo "item [2]"', "P3"))
EDITED = [("Zoë O'Neil", 0.4, 2), ("Cy", 5.6, 7), ("Di", 7.4, 7.8), ("Zoë O'Neil", 8, 9.6)]


def turns(talk):
    return [(turn.person, turn.start, turn.end) for turn in talk.turns]


def exported(path, talk=TALK):
    export(talk, path)
    return path


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_our_own_export_changes_nothing_and_scores_zero(tmp_path, suffix):
    path = exported(tmp_path / f"talk.{suffix}").rename(tmp_path / "turns.txt")
    assert take_turns(TALK, path) is TALK
    assert evaluate(TALK, path).der == 0
    assert evaluate(result(*TALK.people[:2]), path).missed == pytest.approx(1.6)


def test_an_eaf_comes_back_with_renamed_new_and_deleted_tiers(tmp_path):
    eaf = Eaf(str(exported(tmp_path / "talk.eaf")))
    eaf.remove_tier(TALK.people[1].name)
    eaf.rename_tier("P3", "Cy")
    for tier in ("Di", "gesture", "empty"):
        eaf.add_tier(tier)
    eaf.add_linguistic_type("part", "Included_In")
    eaf.add_tier("Di's words", "part", parent="Di")
    eaf.remove_annotation("Zoë O'Neil", 1000)
    eaf.remove_annotation("Cy", 6000)
    for tier, start, end in [*EDITED[:3], ("gesture", 1, 2), ("Di's words", 7.4, 7.6)]:
        eaf.add_annotation(tier, round(1000 * start), round(1000 * end))
    eaf.to_file(str(tmp_path / "edited.eaf"))
    save(TALK, folder := tmp_path / "out")
    run = CliRunner().invoke(app, ["correct", str(folder), "--from", str(tmp_path / "edited.eaf"), "--skip", "gesture"])
    assert run.output.splitlines() == [
        "Zoë O'Neil: 1.00 s of speech removed",
        '=Bo "item [2]": 2.40 s of speech removed',
        "Cy: was called P3, 0.20 s of speech removed",
        "Di: new, 0.40 s of speech added",
    ]
    assert turns(load(folder)) == EDITED
    assert [someone.id for someone in load(folder).people] == ["P1", "P2", "P3", "P4"]


@pytest.mark.parametrize("layout", ["long_textgrid", "short_textgrid"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-be", "utf-16-le"])
def test_a_textgrid_comes_back_as_praat_saves_it(tmp_path, layout, encoding):
    grid, path = textgrid.Textgrid(0, 10), tmp_path / "talk.TextGrid"
    grid.addTier(textgrid.PointTier("tones", [(1, "H*")], 0, 10))
    for name in dict.fromkeys(name for name, *_ in EDITED):
        grid.addTier(textgrid.IntervalTier(name, [(a, b, 'say "3"\n! 4') for n, a, b in EDITED if n == name], 0, 10))
    grid.save(str(path), layout, includeBlankSpaces=True)
    path.write_text("\ufeff" + path.read_text("utf-8"), encoding, newline="\r\n")
    assert turns(take_turns(TALK, path)) == EDITED


def test_a_table_from_a_spreadsheet_and_another_programs_rttm_come_back(tmp_path):
    rows = "".join(f"{end};{name};{start}\n".replace(".", ",") for name, start, end in EDITED)
    (tmp_path / "t.csv").write_text(f"My turns\nEnd;Person;Start\n{rows}".replace("'Neil;8", "’neil;8"), "utf-8-sig")
    assert turns(take_turns(TALK, tmp_path / "t.csv")) == EDITED
    (tmp_path / "t.rttm").write_text("SPEAKER talk 1 2.5 9 <NA> <NA> P1 <NA> <NA>\n")
    with pytest.warns(UserWarning, match="1 of its turns reach outside"):
        assert turns(take_turns(TALK, tmp_path / "t.rttm")) == [("Zoë O'Neil", 2.48, 10)]


def test_the_tier_of_someone_silent_can_be_renamed_too(tmp_path):
    talk = result(person("P1", [(1, 2)], name="ann"), person("P2", box=(300, 80, 380, 180)))
    path = exported(tmp_path / "talk.TextGrid", talk)
    path.write_text(path.read_text().replace("P2", "Guest").replace("ann", "Ann"))
    assert take_turns(talk, path).talk_time == {"Ann": 1, "Guest": 0}


@pytest.mark.parametrize(
    ("suffix", "damage", "reason"),
    [
        ("TextGrid", lambda text: text[: text.index("item [3]")], "ends early"),
        ("TextGrid", lambda text: text.replace("size = 3", "size = 2", 1), "follows the last tier"),
        ("eaf", lambda text: text[:-300], "not a whole EAF"),
        ("eaf", lambda text: text.replace("talk.mp4", "other.mp4"), "is about 'other'.*--video-id"),
        ("rttm", lambda text: text.replace(" talk ", " other "), "is about 'other'"),
        ("csv", lambda text: text.replace("0.4,3.0", "4,3"), "line 2: a turn cannot last"),
        ("csv", lambda text: "person,start,end\nP1,400,3000\n", "no turn within the analysed time"),
        ("csv", lambda text: "time,x,y\n1,2,3\n", "is not EAF, TextGrid"),
    ],
)
def test_a_damaged_or_foreign_file_is_refused(tmp_path, suffix, damage, reason):
    talk = conversation(source=recording(tmp_path / "talk.mp4"))
    path = exported(tmp_path / f"talk.{suffix}", talk)
    path.write_text(damage(path.read_text("utf-8")), "utf-8")
    with pytest.raises(TalkspotError, match=reason):
        take_turns(talk, path)


def test_an_export_of_a_namesake_is_noticed(tmp_path):
    tuesday = conversation(source=recording("/tuesday/talk.mp4", duration=60))
    with pytest.raises(TalkspotError, match=r"another file than this talk\.mp4.*--video-id"):
        take_turns(TALK, eaf := exported(tmp_path / "talk.eaf", tuesday))
    assert take_turns(TALK, eaf, video_id="talk").turns
    with pytest.warns(UserWarning, match=r"another recording.*lasts 60 s, and talk\.mp4 10 s"):
        take_turns(TALK, exported(tmp_path / "talk.TextGrid", tuesday))
