"""Make the manual's pictures of the page from the demo clip: `python -m scripts.report_screenshot`.

It needs Chromium, and the extra `transcribe`.
"""

import io
import shutil
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect

import talkspot
from support.browsing import chromium
from talkspot.demo import VIDEO
from talkspot.review import serving

IMAGES = Path("docs/images")
WIDTH, HEIGHT = 1280, 850


def photograph(browser, address, turn, name):
    page = browser.new_page(viewport={"width": WIDTH, "height": HEIGHT})
    page.goto(address)
    video = page.locator("video")
    expect(video).to_have_js_property("readyState", 4)
    video.evaluate("(video, time) => { video.currentTime = time }", (turn.start + turn.end) / 2)
    expect(page.locator(".box.speaking")).to_have_text([turn.person])
    bottom = page.locator("#about").bounding_box()["y"]
    shot = page.screenshot(full_page=True, clip={"x": 0, "y": 0, "width": WIDTH, "height": bottom})
    Image.open(io.BytesIO(shot)).save(IMAGES / name, optimize=True)
    print(f"Wrote {IMAGES / name}")


def main():
    result = talkspot.analyze(VIDEO, transcribe=True)
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        talkspot.save(result, folder)
        shutil.copy(VIDEO, folder)
        photograph(browser, Path(folder, "report.html").as_uri(), result.turns[3], "report.png")
        result = talkspot.save(talkspot.rename(result, {"P1": "Host", "P2": "Guest"}), folder)
        with serving(folder) as address:
            photograph(browser, address, result.turns[1], "review.png")


if __name__ == "__main__":
    main()
