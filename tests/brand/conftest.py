import pytest

from readingsite.brand import look


@pytest.fixture(autouse=True)
def own_files_and_look(settings, tmp_path, monkeypatch):
    settings.MEDIA_ROOT = tmp_path
    monkeypatch.setattr(look, "last_seen", look.Look())
    yield
    look._recent.clear()
