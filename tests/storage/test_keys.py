from hypothesis import given
from hypothesis import strategies as st

from triagedesk.storage import keys


@given(st.sampled_from(keys.KINDS), st.integers(1, 2**40 - 1))
def test_a_key_gives_back_its_kind_and_id(kind, row_id):
    key = keys.key(kind, row_id)
    first, last = keys.span(kind)
    assert (keys.kind_of(key), keys.id_of(key)) == (kind, row_id)
    assert first <= key <= last
