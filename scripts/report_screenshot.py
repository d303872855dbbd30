"""Make docs/images/report.png from the demo clip: `python -m scripts.report_screenshot`. It needs Chromium."""

import io
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect

import talkspot
from support.browsing import chromium
from talkspot.demo import VIDEO

IMAGE = Path("docs/images/report.png")
WIDTH, HEIGHT = 1280, 930


def main():
    result = talkspot.analyze(VIDEO)
    turn = result.turns[2]
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        talkspot.save(result, folder)
        page = browser.new_page(viewport={"width": WIDTH, "height": HEIGHT}, device_scale_factor=1.25)
        page.goto(Path(folder, "report.html").as_uri())
        video = page.locator("video")
        expect(video).to_have_js_property("readyState", 4)
        video.evaluate("(video, time) => { video.currentTime = time }", (turn.start + turn.end) / 2)
        expect(page.locator(".box.speaking")).to_have_text([turn.person])
        bottom = page.locator("#about").bounding_box()["y"]
        shot = page.screenshot(full_page=True, clip={"x": 0, "y": 0, "width": WIDTH, "height": bottom})
    IMAGE.parent.mkdir(exist_ok=True)
    Image.open(io.BytesIO(shot)).save(IMAGE, optimize=True)
    print(f"Wrote {IMAGE}")


if __name__ == "__main__":
    main()
