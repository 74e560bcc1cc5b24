"""The parsers on any text. `bench/faults.py` fuzzes the same properties, guided by coverage."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from parsers import PIECES, PROPERTIES


@pytest.mark.parametrize("parser", PROPERTIES)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=30).map("".join))
def test_a_parser_holds_on_any_text(parser, text):
    PROPERTIES[parser](text)
