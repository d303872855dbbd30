import pytest

from support.resaving import Source
from support.testcard import write_card


@pytest.fixture(scope="session")
def short_card(tmp_path_factory):
    return Source(write_card(tmp_path_factory.mktemp("card") / "card.mov"))


@pytest.fixture(scope="session")
def long_card(tmp_path_factory):
    return Source(write_card(tmp_path_factory.mktemp("card") / "card.mov", seconds=8))
