import pytest

from tests.sheet.mock_server import MockServer


@pytest.fixture
def server():
    with MockServer() as server:
        yield server
