"""How soon `talkspot review` shows and saves each kind of edit, in Chromium, on two hours of four people with words."""

import subprocess
import sys
import tempfile
from dataclasses import replace

import numpy as np

from benchmarks.long_result import long_result
from support.browsing import chromium, press
from support.words import spoken
from talkspot import save

REPEATS = 5
WORDS_A_SECOND = 2.5

# Milliseconds from the last key or click until the changed page has been laid out, and until it says "Saved".
WATCH = """() => {
  const [status, now] = [document.querySelector("#status"), () => performance.now() - start];
  let start, shown;
  const begin = () => ([start, shown] = [performance.now(), null]);
  for (const type of ["keydown", "click"]) addEventListener(type, begin, true);
  const watch = (node, react) => new MutationObserver(react).observe(node, { childList: true });
  watch(document.querySelector("#everyone"), () => (document.body.offsetHeight, (shown ??= now())));
  watch(status, () => status.textContent === "Saved" && (document.body.offsetHeight, (window.times = [shown, now()])));
}"""


def edits(page):
    def choose(label):
        page.locator("#question button").filter(has_text=label).first.click()

    def typed(text):
        page.keyboard.type(f"{text}\n")

    def rename(name, card=0):
        page.locator("[data-action=rename]").nth(card).click()
        typed(name)

    def merge():
        rename("P3", 3)
        choose("Merge")

    def give():
        press(page, "2" if page.locator("#current bdi").inner_text() == "P3" else "3")

    return {
        "give a turn": give,
        "move an edge": lambda: press(page, *"....", "]"),
        "split a turn": lambda: press(page, *"....", "s"),
        "delete a turn": lambda: press(page, "Delete"),
        "fix a word": lambda: (press(page, "w"), typed("mended")),
        "rename": lambda: rename("Ada"),
        "remove a face from a shot": lambda: (page.locator(".box").first.click(), choose("Nobody")),
        "merge two people": merge,
    }


def timed(page, edit):
    page.evaluate("window.times = null")
    edit()
    return page.wait_for_function("() => window.times", polling=100).json_value()


def main():
    talk = long_result(2)
    words = (spoken("word " * max(1, round(WORDS_A_SECOND * t.duration)), t.start, t.end) for t in talk.turns)
    talk = replace(talk, words=sum(words, ()), cuts=tuple(talk.frames[250::250]))
    print(f"{len(talk.turns):,} turns, {len(talk.words):,} words. Median (worst) of {REPEATS}, in ms\n")
    print("| edit | shown | saved | undo: shown | undo: saved |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        save(talk, folder)
        command = [sys.executable, "-W", "ignore", "-m", "talkspot", "review", folder, "--no-browser"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                page = browser.new_page(viewport={"width": 1280, "height": 1000})
                page.goto(server.stdout.readline().split()[-1])
                page.add_style_tag(content="#missing { display: none }")  # there is no video
                page.evaluate(WATCH)
                for name, edit in edits(page).items():
                    times = []
                    for _ in range(REPEATS):
                        press(page, *["ArrowRight"] * 20, "n")
                        times.append(timed(page, edit) + timed(page, lambda: press(page, "z")))
                    cells = (f"{np.median(column):.0f} ({max(column):.0f})" for column in np.transpose(times))
                    print(f"| {name} | {' | '.join(cells)} |", flush=True)
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
