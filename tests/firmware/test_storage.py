import pytest

from sidelight_fw import storage


@pytest.mark.parametrize(("text", "theme"), [("", "light"), ('{"version": 2}', None)])
def test_settings_are_saved_unless_a_newer_version_wrote_them(tmp_path, text, theme):
    path = tmp_path / "settings.json"
    path.write_text(text)
    values = storage.load(str(path)) | {"theme": "light"}
    if not text:
        path.unlink()  # only littlefs and POSIX rename over a file
    storage.save(str(path), values)
    assert storage.load(str(path)).get("theme") == theme
