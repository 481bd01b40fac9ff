import pytest

from tests.remote.far import Far


@pytest.fixture
def far(home):
    return Far(home / "far")
