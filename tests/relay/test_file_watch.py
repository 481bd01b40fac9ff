import sys
import threading

import pytest

from sidelight.live import file_watch


@pytest.mark.slow
def test_a_change_is_heard_before_and_after_a_quiet_spell(home, monkeypatch):
    monkeypatch.setattr(file_watch, "_QUIET_AFTER_MS", 50)
    stop = threading.Event()
    changes = file_watch.changed_files([home], stop, on_ready=(home / "first").touch)
    assert home / "first" in next(changes)
    threading.Timer(0.3, (home / "second").touch).start()
    assert any(home / "second" in paths for paths in changes)
    stop.set()
    assert list(changes) == []


@pytest.mark.skipif(sys.platform != "linux", reason="others report changes more loosely")
def test_a_file_that_grew_comes_before_new_ones(home):
    def write():
        (home / "a").touch()
        (home / "z").write_text("more")

    (home / "z").touch()
    stop = threading.Event()
    paths = next(file_watch.changed_files([home], stop, on_ready=write))
    assert [path.name for path in paths if path != home] == ["z", "a"]
