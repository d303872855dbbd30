"""The user's own face tracks through the real analysis, the export and the scorer."""

import pandas as pd
import pytest
from typer.testing import CliRunner

from support import ava_scorer
from talkspot import TalkspotError, demo
from talkspot.cli import app
from talkspot.evaluate import evaluate
from talkspot.export import export
from talkspot.result import load

SECONDS = 10


def write_tracks(path):
    """As AVA has them: 30 rows a second, loose boxes and short tracks. One more box lies on the bare wall."""
    truth = pd.read_csv(demo.TRUTH_CSV).set_index(["person", "time"])
    lines = []
    for time in (index / 30 for index in range(30 * SECONDS)):
        for person in ("P1", "P2", "P3"):
            face = truth.loc[person, round(time * 25) / 25]
            box = (face.x1 - 25) / 1280, (face.y1 - 45) / 720, (face.x2 + 25) / 1280, (face.y2 + 10) / 720
            label = "SPEAKING_AUDIBLE" if face.speaking else "NOT_SPEAKING"
            lines.append(f"demo,{time:.2f},{','.join(f'{c:.3f}' for c in box)},{label},{person}:{time // 4:.0f}\n")
        if 2 < time < 2.2 or 5 < time < 7:
            lines.append(f"demo,{time:.2f},0.01,0.01,0.06,0.1,NOT_SPEAKING,wall:{time // 4:.0f}\n")
    path.write_text("".join(lines))


def test_every_given_row_is_scored(tmp_path):
    tracks, folder, output = tmp_path / "tracks.csv", tmp_path / "demo", tmp_path / "out.csv"
    write_tracks(tracks)
    command = ["analyze", str(demo.VIDEO), "--faces", str(tracks), "--end", str(SECONDS), "-o", str(folder)]
    run = CliRunner().invoke(app, command)
    assert run.exit_code == 0, run.exception

    result = load(folder)
    assert export(result, output, to="ava") == []
    score = evaluate(result, tracks)
    assert score.rows_without_face == score.rows_not_analysed == 0
    assert score.average_precision == pytest.approx(ava_scorer.score(tracks, output))
    assert score.average_precision > 0.9
    with pytest.raises(TalkspotError, match="would be lost"):
        export(result, tracks, to="ava")
