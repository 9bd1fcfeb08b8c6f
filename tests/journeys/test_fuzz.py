import pytest

from tests.journeys import fuzz

CASES = {"queries": 1000, "files": 400, "exports": 400, "mails": 300, "texts": 500, "replies": 1000}


@pytest.mark.parametrize("parser", fuzz.PARSERS)
def test_mutated_input_neither_crashes_nor_hangs_a_parser(parser, tmp_path):
    assert fuzz.crashes(parser, tmp_path, seed=1, more=lambda tried: tried < CASES[parser]) == []
