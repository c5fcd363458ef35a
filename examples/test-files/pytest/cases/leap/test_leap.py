import pytest
from leap import is_leap


def test_common_year(common_year: int) -> None:
    assert not is_leap(common_year)


@pytest.mark.parametrize(("year", "expected"), [(1900, False), (2024, True)])
def test_year(year: int, expected: bool) -> None:
    assert is_leap(year) == expected
