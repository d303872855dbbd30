"""The suite's figures with default settings, by its own scorer. The result folders stay in out/suite."""

from pathlib import Path

import talkspot
from support import suite

RESULTS = Path("out/suite")
COLUMNS = {
    "ap": "{:.3f}",
    "der": "{:.1%}",
    "loss": "{:.3f}",
    "faces": "{:.3f}",
    "count": "{:.2f}",
    "within40": "{:.3f}",
    "pixels": "{:.1f}",
    "agree": "{:.3f}",
}


def main():
    for scene in suite.scenes():
        talkspot.analyze(suite.video(scene), RESULTS / scene)
    table = suite.score.score_suite(suite.SUITE, RESULTS)
    groups = [*suite.FAMILIES, *(group for group in table if "-" in group and not group.startswith("real"))]
    rows = [
        [group, *(form.format(table[group][name]) if name in table[group] else "" for name, form in COLUMNS.items())]
        for group in groups
    ]
    suite.print_table(["scenes", *COLUMNS], rows)


if __name__ == "__main__":
    main()
