import pytest


@pytest.fixture
def common_year() -> int:
    return 2023
