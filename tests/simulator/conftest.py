import textwrap

import pytest


@pytest.fixture(params=["cpython", "micropython"])
def interpreter(request):
    """What `simulated` takes as its `micropython`."""
    return request.getfixturevalue("micropython") if request.param == "micropython" else None


@pytest.fixture
def root_with(tmp_path):
    """Makes a board's root folder that holds only this main.py."""

    def make(program):
        root = tmp_path / "root"
        root.mkdir()
        (root / "main.py").write_text(textwrap.dedent(program))
        return root

    return make
