import unittest

from durations import parse_duration


class Durations(unittest.TestCase):
    def test_seconds(self):
        self.assertEqual(parse_duration("90s"), 90)

    def test_hours(self):
        self.assertEqual(parse_duration("2h"), 7200)
