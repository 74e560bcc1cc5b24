"""The parsers on any text. `fuzz.py` fuzzes the same properties, guided by coverage."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.faults.parsers import PIECES, PROPERTIES


@pytest.mark.parametrize("parser", PROPERTIES)
@settings(max_examples=150)
@example("a.md#%4C")
@example("`a.md` § L2")
@example("[1]: [2]")
@example("a|b\n-|-\nIt is [1].|b|It is not [2].")
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=30).map("".join))
def test_a_parser_holds_on_any_text(parser, text):
    PROPERTIES[parser](text)
