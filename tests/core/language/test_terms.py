import pytest
from hypothesis import given
from hypothesis import strategies as st

from triagedesk.core.language import terms
from triagedesk.core.language.stems import stem


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Connections failing", "connection fails"),
        ("ошибка сервера", "Ошибки серверов"),
        ("новый отчёт", "нового отчета"),
        ("Café", "cafe"),
        ("ＡＰＩ", "api"),
        ("can’t", "can't"),
    ],
)
def test_spellings_of_one_word_share_a_term(one, other):
    assert terms.phrase(one) == terms.phrase(other)


def test_scripts_without_spaces_become_overlapping_pairs():
    assert terms.phrase("无法登录API") == ["无法", "法登", "登录", "api"]


def test_parts_of_camel_case_words_follow_the_whole_words():
    assert terms.analyse("S3AFileSystem.open") == "s3afilesystem open s3a file system "


def test_languages_named_with_symbols_stay_distinct():
    assert len(set(terms.phrase("C C++ C#"))) == 3


@given(st.text())
def test_terms_hold_nothing_that_fts_would_read_as_syntax(text):
    analysed = terms.analyse(text)
    assert all(letter.isalnum() or letter == " " for letter in analysed if letter.isascii())


@given(st.text() | st.text("aB1 +#登录กิé\u0301ﷺ"))
def test_a_query_and_the_index_read_a_text_alike(text):
    assert [stem(word) for word in terms.written(text)] == terms.phrase(text)
    assert "  " not in terms.analyse(text)
