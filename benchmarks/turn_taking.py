"""How far `talkspot stats` is from the same count on human labels, on the sound-only excerpts of the AMI meetings.

    python -m benchmarks.turn_taking

The labels are put in place of the analysis's turns and counted by the same code, after a silence too short to end one
of talkspot's turns has been closed. People are paired as for DER. Anyone left over is paired with silence.
"""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

import talkspot
from support import suite
from talkspot.arrays import bridged
from talkspot.evaluate import evaluate
from talkspot.result import Person
from talkspot.result.model import PAUSE
from talkspot.result.speech import with_speech
from talkspot.result.turns import TRANSFERS

MEETINGS = sorted((suite.DATA / "meetings").glob("*.flac"))


def labelled(result, sound):
    people = (
        with_speech(Person.absent(f"T{n}", f"T{n}").over(result.frames), bridged(speaks, PAUSE))
        for n, speaks in enumerate(suite.meeting(sound, result.frames.stop), 1)
    )
    return replace(result, people=tuple(people))


def talk_errors(result, truth):
    """Seconds, ours less the labels', for each pair of people."""
    with tempfile.TemporaryDirectory() as folder:
        talkspot.conversation_stats(truth, turns=Path(folder, "turns.csv"))
        pairing = evaluate(result, Path(folder, "turns.csv")).pairing
    ours, true = ({row["person"]: row["talk_time"] for row in count(each).people} for each in (result, truth))
    errors = [talk - true.pop(pairing.get(name), 0) for name, talk in ours.items()]
    return errors + [-talk for talk in true.values()]


def count(results):
    return talkspot.conversation_stats(results)


def offsets(results, kinds):
    return [turn["gap"] for turn in count(results).turns if turn["kind"] in kinds]


def median_text(values):
    return f"{np.median(values):.2f} s of {len(values)}" if values else "none"


def row(name, results, truths):
    errors = np.abs([error for pair in zip(results, truths, strict=True) for error in talk_errors(*pair)])
    people = [count(each).people for each in (results, truths)]
    ours, true = (sum(person["talk_time"] for person in each) for each in people)
    return [
        name,
        " / ".join(str(len(each)) for each in people),
        f"{ours:.1f} / {true:.1f} s",
        f"{np.median(errors):.1f} s",
        f"{errors.sum() / true:.0%}",
        *(
            " / ".join(median_text(offsets(each, kinds)) for each in (results, truths))
            for kinds in (["gap"], TRANSFERS)
        ),
        *(
            " / ".join(str(sum(person[column] for person in each)) for each in people)
            for column in ("backchannels", "interruptions_made")
        ),
    ]


def main():
    results = [talkspot.analyze(sound) for sound in MEETINGS]
    truths = [labelled(*pair) for pair in zip(results, MEETINGS, strict=True)]
    rows = [row(sound.stem, [ours], [true]) for sound, ours, true in zip(MEETINGS, results, truths, strict=True)]
    print("talkspot / labels\n")
    header = ["excerpt", "people", "talk", "a person's median error", "people's errors over all talk", "median gap"]
    suite.print_table([*header, "median offset", "backchannels", "interruptions"], [*rows, row("all", results, truths)])
    for name, kinds in {"gap": ["gap"], "offset": TRANSFERS}.items():
        pairs = [(offsets(ours, kinds), offsets(true, kinds)) for ours, true in zip(results, truths, strict=True)]
        errors = [abs(np.median(ours) - np.median(true)) for ours, true in pairs if ours and true]
        print(
            f"\nError in an excerpt's median {name}: {np.mean(errors):.2f} s, mean of the {len(errors)} that have both"
        )


if __name__ == "__main__":
    main()
