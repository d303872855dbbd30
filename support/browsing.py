"""Chromium for the tests and scripts that open the report."""

import shutil
from contextlib import contextmanager

CHROMIUM = shutil.which("chromium")
QUIET = ("gpu", "quic", "background-networking", "component-update", "sync")


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        flags = ["--no-first-run", *(f"--disable-{feature}" for feature in QUIET)]
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=flags)


def drag(page, start, end, touch=False):
    """From one (x, y) of the window to another, with the mouse or a finger."""
    path = [[a + (b - a) * step / 5 for a, b in zip(start, end, strict=True)] for step in range(6)]
    if touch:
        protocol = page.context.new_cdp_session(page)
        for kind, (x, y) in zip(["touchStart"] + ["touchMove"] * 5, path, strict=True):
            protocol.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
        page.wait_for_timeout(150)  # or it is a fling, which the next tap only stops
        protocol.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        return
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=5)
    page.mouse.up()


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
