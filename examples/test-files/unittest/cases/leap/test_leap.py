import unittest

from leap import is_leap


class LeapTest(unittest.TestCase):
    def test_common_year(self) -> None:
        self.assertEqual(is_leap(2023), False)

    def test_century(self) -> None:
        self.assertEqual(is_leap(1900), False)

    def test_leap_years(self) -> None:
        for year in (2000, 2024):
            with self.subTest(year=year):
                self.assertEqual(is_leap(year), True)
