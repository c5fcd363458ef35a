import unittest

from leap import is_leap


class LeapTest(unittest.TestCase):
    def test_common_year(self) -> None:
        self.assertFalse(is_leap(2023))

    def test_century(self) -> None:
        self.assertFalse(is_leap(1900))
