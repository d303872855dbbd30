import pytest

from support.browsing import chromium
from support.resaving import Source, write
from support.testcard import write_card


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture(scope="session")
def video(tmp_path_factory):
    folder = tmp_path_factory.mktemp("video")
    return write(Source(write_card(folder / "card.mov", 10)), folder / "a #1 100% 会?.mp4")
