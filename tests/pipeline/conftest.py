import pytest

from talkspot.models import Networks


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    """An empty cache, which remembers no copy of a clip from another test. The networks stay where they are."""
    monkeypatch.setenv("TALKSPOT_MODELS", str(Networks().folder))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache" / "talkspot"
