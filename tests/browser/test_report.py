import io
import re
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import soundfile
from PIL import Image
from playwright.sync_api import expect

from support import words
from support.browsing import CHROMIUM, centre, drag, press
from support.builders import beside, conversation, person, recording, result
from support.forms import FORMS
from support.resaving import Source
from support.testcard import number_on
from talkspot import save
from talkspot.media.probe import probe
from talkspot.render import render

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="there is no chromium on PATH")


@pytest.fixture
def show(browser, tmp_path):
    """Opens a result's report from disk, and at the end checks that it raised nothing and asked no server."""
    page, faults = browser.new_page(viewport={"width": 1200, "height": 1000}, has_touch=True), []
    page.on("pageerror", faults.append)
    page.on("request", lambda request: request.url.startswith(("file:", "data:", "blob:")) or faults.append(request))

    def show(talk):
        save(talk, tmp_path / "result")
        page.goto((tmp_path / "result" / "report.html").as_uri())
        expect(page.locator("#verdict")).not_to_be_empty()
        return page

    yield show
    page.close()
    assert not faults


def pixels(locator):
    return np.asarray(Image.open(io.BytesIO(locator.screenshot())).convert("RGB")).astype(int)


def card_on_screen(page):
    expect(page.locator("video")).to_have_js_property("seeking", False)
    return number_on(
        np.asarray(Image.open(io.BytesIO(page.locator("#picture").screenshot())).convert("L").resize((160, 96)))
    )


def click_timeline(page, share):
    tracks = page.locator("#tracks")
    tracks.click(position={"x": share * tracks.bounding_box()["width"], "y": 45})


def loaded(page):
    expect(page.locator("video")).to_have_js_property("readyState", 4)
    return page


def test_boxes_keep_step_with_the_picture(show, video):
    talk = conversation(source=recording(video))
    walker = replace(talk.people[0], box=talk.people[0].box + np.arange(250)[:, None] * (2, 0, 2, 0))
    page = loaded(show(replace(talk, people=(walker, *talk.people[1:]))))
    press(page, "n", "n", ".", ".")
    expect(page.locator(".box.speaking")).to_have_text(["P1", "P2"])
    assert card_on_screen(page) == 67
    frame, box = page.locator("#picture").bounding_box(), page.locator(".box").first.bounding_box()
    place = np.array([box["x"] - frame["x"], box["y"] - frame["y"], box["width"], box["height"]])
    np.testing.assert_allclose(place * 640 / frame["width"], [100 + 2 * 67, 80, 80, 100], atol=0.5)

    press(page, "n", " ")
    expect(page.locator(".voice:visible")).to_have_text(["P3 · not seen"])
    expect(page.locator(".box.speaking")).to_have_text(["P1"], timeout=20_000)


def test_an_unseen_speakers_tag_stands_on_their_side(show, video):
    voices = beside(person("P1", [(1, 2)], box=None), 900), beside(person("P2", [(3, 4)], box=None), -200)
    page = loaded(show(result(*voices, source=recording(video))))
    for name, side, edge in (("P1", "right", 1), ("P2", "left", 0)):
        press(page, "n")
        expect(page.locator("#verdict")).to_have_text(f"{name} speaks, unseen, to the {side}")
        picture = page.locator("#picture").bounding_box()
        share = (centre(page.locator(".voice:visible"))[0] - picture["x"]) / picture["width"]
        assert share == pytest.approx(edge, abs=0.15)


def test_a_file_whose_clock_starts_late_is_in_step_too(show, video, tmp_path):
    page = loaded(show(conversation(source=recording(FORMS["mkv_starting_late"](Source(video), tmp_path).path))))
    press(page, "n")
    expect(page.locator(".box.speaking")).to_have_text(["P1"])
    assert card_on_screen(page) == 10
    expect(page.locator("#mismatch")).to_be_hidden()


def test_a_rendered_part_is_in_step_though_it_starts_at_zero(show, video, tmp_path):
    whole = conversation(source=probe(video))
    part = replace(whole, frames=range(50, 125), people=tuple(p.over(range(50, 125)) for p in whole.people[:2]))
    render(replace(part, people=()), tmp_path / "part.mp4")
    page = loaded(show(part))
    page.locator("#picker").set_input_files(tmp_path / "part.mp4")
    expect(page.locator("video")).to_have_attribute("src", re.compile("^blob:"))
    press(loaded(page), "n")
    expect(page.locator(".box.speaking")).to_have_text(["P1", "P2"])
    assert card_on_screen(page) == 65
    expect(page.locator("#mismatch")).to_be_hidden()


def test_the_cards_and_the_cues_tell_what_the_result_says(show):
    page = show(conversation(("Ann", "P2", "P3"), warnings=("the file ends early",)))
    ann, second, voice = (" ".join(text.split()) for text in page.locator(".card").all_inner_texts())
    assert ann == "Ann P1 4.2 s 51 % of the talk 2 turns interrupts 0× interrupted 1×"
    assert "1 turn interrupts 1× interrupted 0×" in second
    assert "never seen" in voice
    expect(page.get_by_role("note")).to_have_text("the file ends early")
    expect(page.locator("#about .unused")).to_contain_text("mono sound")
    click_timeline(page, 0.4)
    expect(page.locator("#verdict")).to_have_text("P2 speaks")
    expect(page.locator(".reason").first).to_contain_text("speaking · 95 %")
    expect(page.locator(".reason small")).to_have_text(["for", "for"])
    expect(page.locator("#sentence")).to_have_text("A voice is heard, and the lips move.")
    expect(page.locator("#about")).to_contain_text("Whether the lips move or rest.")
    click_timeline(page, 0.28)
    expect(page.locator("#sentence")).to_have_text("P2 speaks too: the lips move.")
    page.locator(".card").last.click()
    expect(page.locator("#verdict")).to_have_text("P3 speaks, unseen")
    expect(page.locator("#sentence")).to_have_text("A voice is heard, and it matches neither face.")
    expect(page.locator(".cue small")).to_have_text(["for", "no face to measure"])
    expect(page.locator(".scale")).to_have_count(1)


def test_the_reasons_at_the_start_of_a_turn_leave_out_the_silence_before_it(show):
    speaker = person("P1", [(79.6, 85)], present=(0, 90))  # across two blocks of rows
    page = show(result(replace(speaker, evidence={"count": np.where(speaker.speaks, 1.0, -9.0)})))
    for keys, side in [("n", "for"), (",", "against"), (("ArrowRight",), "for")]:
        press(page, *keys)
        expect(page.locator(".cue")).to_have_text(f"Voices heard{side}")


def test_the_timeline_tells_speech_overlap_and_unseen_speech_apart(show):
    image = pixels(show(conversation()).locator("canvas"))

    def patch(seconds, y):
        return image[y, round(seconds / 10 * image.shape[1]) :][:12]

    assert (patch(1.4, 42) == (0x56, 0xB4, 0xE9)).all()
    assert np.ptp(patch(6.3, 42 + 2 * 34)[:, 0]) > 100  # hatched
    assert patch(2.7, 27).max() < 60 < patch(2.3, 27).min()  # the overlap's mark


def test_keys_and_clicks_seek_zoom_and_switch_the_theme(show):
    page = show(conversation())
    clock = page.locator("#clock b")
    for key, time in [("ArrowRight", "5.00"), (",", "4.96"), ("p", "2.60"), ("End", "9.96"), ("Home", "0.00")]:
        press(page, key)
        expect(clock).to_have_text(f"0:0{time}")
    press(page, "+")
    click_timeline(page, 0.803)
    expect(clock).to_have_text("0:04.00")
    press(page, "0")
    click_timeline(page, 0.803)
    expect(clock).to_have_text("0:08.00")
    for scheme, keys, dark in [("light", (), False), ("dark", (), True), ("dark", ("t",), False)]:
        page.emulate_media(color_scheme=scheme)
        press(page, *keys)
        assert (pixels(page.locator("#about")).mean() < 128) == dark
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "light")


def test_shortcuts_outlast_the_controls_and_playback_ends_on_the_last_frame(show, video):
    page = loaded(show(result(person("P1", [(1, 2), (9, 10)]), person("P2", [(0, 0.4)]), source=recording(video))))
    clock, card = page.locator("#clock b"), page.locator(".card").first
    page.locator("#speed").focus()
    page.locator("#speed").select_option("2")
    press(page, "+", "n")
    expect(clock).to_have_text("0:01.00")
    page.locator("#pan").click()
    press(page, "ArrowRight")
    expect(clock).to_have_text("0:06.00")
    card.focus()
    press(page, "Tab", "Shift+Tab", "Enter", "p", "p")
    expect(clock).to_have_text("0:01.00")
    press(page, "n", " ")
    expect(page.locator("video")).to_have_js_property("ended", True)
    expect(card).to_have_attribute("aria-pressed", "true")
    expect(clock).to_have_text("0:09.96")
    expect(page.locator("#verdict")).to_have_text("P1 speaks")
    expect(page.locator(".box.speaking")).to_have_count(1)


def test_nothing_is_cut_off_at_any_width_and_a_swipe_does_not_seek(show, video):
    names = "Christopher Robinson", "Christopher Roberts", "Zoë O'Neil"
    boxes = (-10, 30, 40, 100), (590, -20, 650, 350), (300, 0, 360, 60)
    people = (person(f"P{n + 1}", [(0, 5)], name=names[n], box=boxes[n]) for n in range(3))
    page = loaded(show(result(*people, source=recording(video))))
    inside = """(nodes, outer) => nodes.every((node) => {
      const [a, b] = [node, node.closest(outer)].map((each) => each.getBoundingClientRect());
      return a.left > b.left - 1 && a.right < b.right + 1 && a.top > b.top - 1 && a.bottom < b.bottom + 1;
    })"""
    whole = "nodes => nodes.every((n) => n.scrollWidth <= n.clientWidth && n.scrollHeight <= n.clientHeight + 1)"
    for width in (1280, 860, 390, 320):
        page.set_viewport_size({"width": width, "height": 640})
        expect(page.locator(".reason")).to_have_count(3)
        for inner, outer in {".box bdi": "#picture", "#screen .bar > *": "#screen", ".reason": "#moment"}.items():
            assert page.locator(inner).evaluate_all(inside, outer), (width, inner)
        assert page.locator("body, #moment, #screen" + ", #lanes bdi" * (width > 320)).evaluate_all(whole), width
    x, y = centre(page.locator("#tracks"))
    drag(page, (x, y), (x + 4, y - 120), touch=True)
    assert page.evaluate("scrollY") > 0
    expect(page.locator("#clock b")).to_have_text("0:00.00")


@pytest.mark.parametrize("content", [None, b"not a video"], ids=["missing", "unplayable"])
def test_without_its_video_the_page_says_so_and_takes_another(show, video, tmp_path, content):
    if content:
        (tmp_path / "talk.mp4").write_bytes(content)
    page = show(conversation(source=recording(tmp_path / "talk.mp4", duration=30), seconds=30))
    press(page, "n")
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose the video").click()
    chooser.value.set_files(video)
    expect(loaded(page).locator("#missing")).to_be_hidden()
    expect(page.locator(".box.speaking")).to_have_text(["P1"])
    expect(page.locator("#mismatch")).to_be_visible()
    page.locator("#picker").set_input_files(__file__)
    expect(page.locator("#refused")).to_have_text("This browser cannot play test_report.py.")
    expect(page.locator("#picker")).to_have_value("")  # so that the same file can be chosen again


def test_the_video_beside_the_folder_comes_before_the_original_unless_it_is_another(show, video, tmp_path):
    beside = shutil.copy(video, tmp_path)
    talk = conversation(source=probe(video))
    expect(loaded(show(talk)).locator("video")).to_have_attribute("src", re.compile(r"^\.\./a%20"))
    with Path(beside).open("ab") as file:
        file.write(bytes(8))
    expect(loaded(show(talk)).locator("video")).to_have_attribute("src", re.compile(r"^\.\./\.\./"))


def test_users_text_stays_text(show):
    names = ("</script><i id=x>", '"><i id=x> &amp;', "<!--{{ 7 * 7 }}")
    page = show(conversation(names, source=recording("/videos/<i id=x>.mp4"), warnings=("<i id=x>",)))
    press(page, "n", "n")
    expect(page.locator(".name")).to_have_text(list(names))
    expect(page.locator(".box bdi")).to_have_text(list(names))
    expect(page.locator("#verdict")).to_have_text(f"{names[0]} and {names[1]} speak")
    expect(page.locator("#x")).to_have_count(0)


def test_a_result_with_nobody_in_it_has_a_working_page(show):
    page = show(result())
    press(page, "n", "p", "+", "1", "ArrowRight")
    expect(page.locator("#clock b")).to_have_text("0:05.00")
    expect(page.locator("#people")).to_have_text("Nobody was seen or heard.")


def test_the_transcript_lights_the_word_seeks_and_is_searched(show, video):
    page = loaded(show(words.conversation(source=recording(video))))
    expect(page.locator(".said bdi")).to_have_text(["Ann", "Bo", "Cy", "Ann"])
    expect(page.locator(".said p").nth(2)).to_have_text("你好吗？")
    page.get_by_text("<wait>").click()
    expect(page.locator("#clock b")).to_have_text("0:03.52")
    expect(page.locator(".now")).to_have_text("<wait>")
    press(page, "/")
    page.keyboard.type("THE fig")  # none of these keys may reach the player
    expect(page.locator(".found")).to_have_text(["the", "figures."])
    page.locator("#search").fill("we")
    press(page, "Enter", "Enter")
    expect(page.locator("#count")).to_have_text("2 of 2")
    expect(page.locator(".now")).to_have_text("well.")
    expect(page.locator("video")).to_have_js_property("paused", True)


def test_a_long_transcript_scrolls_to_the_word(show):
    said = sum((words.spoken(f"Word {n} " + "more " * (n % 40) + "end.", 5 * n, 5 * n + 2) for n in range(200)), ())
    page = show(result(person("P1", [(0, 1000)], present=(0, 1000)), words=said))
    press(page, "/")
    page.keyboard.type("151\n")
    expect(page.locator(".now")).to_have_text("151")
    expect(page.locator(".now")).to_be_in_viewport(ratio=1)


def test_a_sound_file_plays_and_lights_its_words(show, tmp_path):
    soundfile.write(tmp_path / "talk.wav", np.zeros(160_000), 16_000)
    talk = result(
        person("P1", [(0.4, 3)], box=None), source=probe(tmp_path / "talk.wav"), words=words.spoken("One two", 0.4, 3)
    )
    page = loaded(show(talk))
    press(page, " ")
    expect(page.locator(".now")).to_have_text("two", timeout=20_000)
    expect(page.locator("#missing")).to_be_hidden()
    assert "seen" not in page.locator("main").inner_text()


def test_silent_people_share_a_line_and_keep_their_boxes(show):
    page = show(result(person("P1"), person("P2", [(2, 6)], box=(300, 80, 380, 180)), person("P3")))
    expect(page.locator(".card .name")).to_have_text(["P2"])
    expect(page.locator("#lanes li")).to_have_text(["P2", "2 silent"])
    expect(page.locator("#silent summary")).to_have_text("2 people never speak")
    expect(page.locator(".box:visible")).to_have_count(3)
    image = pixels(page.locator("canvas"))
    assert (image[42, round(0.43 * image.shape[1])] == (0xE6, 0x9F, 0x00)).all()  # the second person's colour
    click_timeline(page, 0.4)
    expect(page.locator("#tip")).to_have_text("P2 · 0:02.00 to 0:06.00 · confidence 0.90")
