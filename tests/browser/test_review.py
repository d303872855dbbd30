"""Each correction, from the page through to the saved files."""

from contextlib import ExitStack
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from support import words
from support.browsing import CHROMIUM, centre, drag, press
from support.builders import assert_same, beside, person, result
from support.resaving import Source, write
from talkspot import load, rename, save
from talkspot.media.probe import probe
from talkspot.review import serving

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="there is no chromium on PATH")

ANN, BO, CY, LAST = ("Ann", 0.4, 3), ("Bo", 2.6, 5), ("Cy", 5.6, 7.2), ("Ann", 8, 9.6)


@pytest.fixture
def review(browser, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    faults = []
    with ExitStack() as stack:

        def review(talk, width=1280):
            save(talk, tmp_path / "result")
            page = browser.new_page(viewport={"width": width, "height": 1000}, has_touch=width < 500)
            page.on("pageerror", faults.append)
            page.goto(stack.enter_context(serving(tmp_path / "result")))
            stack.callback(page.close)
            expect(page.locator("video")).to_have_js_property("readyState", 4, timeout=30_000)
            return page

        yield review
    assert not faults


def saved(page, folder):
    page.wait_for_function("() => document.querySelector('#status').textContent === 'Saved'")
    page.locator("#status").evaluate("status => status.textContent = ''")
    return load(folder / "result")


def turns(talk):
    return [(turn.person, turn.start, turn.end) for turn in talk.turns]


def test_the_side_of_an_unseen_speaker_follows_an_undo(review, video, tmp_path):
    voices = beside(person("P1", [(1, 2)], box=None), -200, 96), beside(person("P2", [(3, 4)], box=None), 900, 96)
    talk = result(*voices, source=probe(video), settings={"fov": 90})
    save(talk, tmp_path / "result")
    page = review(rename(load(tmp_path / "result"), {"P2": "P1"}))
    press(page, "n", "n")
    expect(page.locator("#verdict")).to_have_text("P1 speaks, unseen, to the right")
    press(page, "Control+z")
    expect(page.locator("#verdict")).to_have_text("P2 speaks, unseen, to the right")
    assert saved(page, tmp_path).bearing[:, 80].tolist()[1] > 80


@pytest.mark.parametrize("width", [1280, 360])
def test_each_edit_reaches_the_files_and_can_be_undone(review, video, tmp_path, width):
    talk = words.conversation(source=replace(probe(video), width=640, height=360), cuts=(125,))
    page, touch = review(talk, width), width < 500
    tap = page.touchscreen.tap if touch else page.mouse.click

    def use(locator):
        locator.evaluate("node => node.scrollIntoView({ block: 'center' })")
        tap(*centre(locator))

    def do(key, *buttons):
        """By key on the desktop, and by button on the phone."""
        for name in buttons if touch else ():
            use(page.get_by_role("button", name=name))
        press(page, *() if touch else key.split())

    def choose(label):
        use(page.locator("#question").get_by_text(label))

    def spot(seconds, lane):
        page.locator("#tracks").scroll_into_view_if_needed()
        box = page.locator("#tracks").bounding_box()
        return box["x"] + box["width"] * (seconds + 0.02) / 10, box["y"] + 47 + 34 * lane

    def now():
        return saved(page, tmp_path)

    tap(*spot(4, 1))
    do("s", "Split")
    assert turns(now()) == [ANN, ("Bo", 2.6, 3.96), ("Bo", 4, 5), CY, LAST]
    do("3", "Give to")
    if touch:
        choose("Cy")
    assert turns(now()) == [ANN, ("Bo", 2.6, 3.96), ("Cy", 4, 5), CY, LAST]
    expect(page.locator(".said bdi")).to_have_text(["Ann", "Bo", "Cy", "Ann"])
    expect(page.locator(".said p").nth(2)).to_contain_text("see.")
    expect(page.locator("#sentence")).to_have_text("You gave this speech to Cy.")
    do("Delete", "Delete")
    assert turns(now()) == [ANN, ("Bo", 2.6, 3.96), CY, LAST]
    do("a", "Add speech")
    choose("Someone new")
    assert turns(now())[2] == ("P4", 4, 5)
    tap(*spot(8.8, 0))
    drag(page, spot(8, 0), spot(7.4, 0), touch)
    assert turns(now())[-1] == ("Ann", 7.4, 9.6)

    use(page.locator(".box").first)
    choose("Cy")
    assert now().person("Cy").seen.sum() == 125
    expect(page.locator(".box:visible")).to_have_text(["Bo", "Cy"])
    use(page.locator(".box").nth(1))
    choose("Nobody")
    assert now().person("Bo").seen.sum() == 125

    use(page.get_by_role("button", name="Rename P4"))
    page.keyboard.type("<i id=x>Di\n")
    assert now().people[3].name == "<i id=x>Di"
    expect(page.locator("#lanes li").last).to_have_text("<i id=x>Di")
    use(page.get_by_text("begin?"))
    do("w", "Fix word")
    page.keyboard.type("get going?\n")
    assert [word.text for word in now().words[1:5]] == ["we", "get", "going?", "I"]
    expect(page.locator(".said p").first).to_have_text("Shall we get going? I have the figures.")

    page.locator("#people").evaluate("node => node.scrollIntoView({ block: 'center' })")
    portraits = page.locator("#people .portrait")
    drag(page, centre(portraits.nth(3)), centre(portraits.nth(2)), touch)
    assert list(now().talk_time) == ["Ann", "Bo", "Cy"]
    drag(page, centre(portraits.nth(1)), centre(portraits.nth(0)), touch)
    expect(page.locator("#question")).to_contain_text("Ann and Bo are seen together at 0.00 s")
    choose("Merge")
    last = now()
    assert turns(last) == [("Ann", 0.4, 3.96), ("Cy", 4, 5), CY, ("Ann", 7.4, 9.6)]
    assert " Bo " not in (tmp_path / "result" / "speakers.rttm").read_text()
    assert page.evaluate("document.body.scrollWidth") <= width

    do("Control+z", "Undo")
    assert len(now().people) == 3
    do("Control+Shift+z", "Redo")
    assert_same(now(), last)
    press(page, *"z" * 11)
    assert_same(now(), talk)
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()
    save(talk, tmp_path / "fresh")
    for name in ("frames.csv", "result.json", "report.html"):
        assert (tmp_path / "result" / name).read_bytes() == (tmp_path / "fresh" / name).read_bytes()


def test_one_key_walks_through_doubtful_turns_and_other_changes_are_noticed(review, video, tmp_path):
    talk = words.conversation(source=probe(video))
    scaled = (replace(p, speaking=p.speaking * s) for p, s in zip(talk.people, (1, 0.8, 0.6), strict=True))
    page = review(replace(talk, people=tuple(scaled)))
    for name in ("Cy", "Bo", "Ann"):
        press(page, "u")
        expect(page.locator("#current bdi")).to_have_text(name)
    press(page, ".", "[")
    assert turns(saved(page, tmp_path))[0] == ("Ann", 0.44, 3)

    other = save(rename(load(tmp_path / "result"), {"Bo": "Bob"}), tmp_path / "result")
    expect(page.locator("#notice")).to_contain_text("changed elsewhere")
    press(page, "Delete")
    expect(page.locator("#status")).to_have_text("Not saved")
    assert_same(load(tmp_path / "result"), other)
    page.get_by_role("button", name="Reload").click()
    expect(page.locator("#lanes li")).to_have_text(["Ann", "Bob", "Cy"])
    expect(page.locator("#clock b")).to_have_text("0:00.44")


def test_a_video_that_the_browser_cannot_play_gets_a_copy(review, video, tmp_path):
    source = probe(write(Source(video), tmp_path / "talk.ts"))
    page = review(words.conversation(source=source))
    expect(page.locator("video")).to_have_attribute("src", "copy")
    expect(page.locator("#missing, #mismatch").filter(visible=True)).to_have_count(0)
