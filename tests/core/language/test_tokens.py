import pytest

from triagedesk.core.language import stems, tokens
from triagedesk.core.language.phrases import Phrases, Tokens


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("can't open org.example.Token.", ["can't", "open", "org.example.Token", "."]),
        ("go/no-go on A/B in src/app.py", ["go", "no", "go", "on", "A/B", "in", "src/app.py"]),
        ("1,500 at 10:30, then", ["1,500", "at", "10:30", ",", "then"]),
        ("see `a b` - https://example.com/a?b", ["see", "`a b`", "-", "https://example.com/a?b"]),
    ],
)
def test_names_numbers_code_and_links_are_one_token_each(text, expected):
    assert tokens.tokenise(text) == expected


def test_words_are_the_runs_of_letters_and_digits_in_tokens():
    assert tokens.words("org.example_v2, C++ 登录API") == [
        "org",
        "example",
        "v2",
        "Cpp",
        "登录",
        "API",
    ]


@pytest.mark.parametrize(
    "forms",
    ["Connection connecting", "объём объема", "рынок рынка", "канал каналы", "ошибка ошибок"],
)
def test_inflections_share_a_stem(forms):
    assert len(set(map(stems.stem, forms.split()))) == 1


@pytest.mark.parametrize("pair", [("marketing", "market"), ("персонала", "персона")])
def test_a_listed_word_shares_a_stem_but_not_a_sense(pair):
    assert len(set(map(stems.stem, pair))) == 1
    assert len(set(map(stems.sense, pair))) == 2


def test_phrases_match_by_stem_across_a_gap_and_capitals_only_as_capitals():
    phrases = Phrases({"deal": ["sign ... partner"], "team": ["IT"]})
    found = phrases.find(Tokens("IT is signing two new partners for it"))
    assert found == [(0, 1, "team"), (2, 6, "deal")]
