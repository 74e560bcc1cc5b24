"""Which format reads an upload."""

import pytest

from pincite._core.contracts import contract_named
from pincite._core.model.errors import InvalidInput, UnsupportedMedia
from pincite._extract.uploads import Reader

MARKUP = "<p>Refunds take 30 days.</p>"


def read(source_id, data, content_type="", contract="source-files"):
    return Reader(contract_named(contract)).read(source_id, data, content_type)


@pytest.mark.parametrize(
    ("source_id", "content_type", "contract", "expected"),
    [
        ("a.html", "", "source-files", "Refunds take 30 days."),
        ("a.md", "application/xhtml+xml", "source-files", "Refunds take 30 days."),
        ("a.html", "text/html; charset=\0", "source-files", "Refunds take 30 days."),
        ("a.html", "text/x-unknown", "source-files", MARKUP),
        ("a.html", "", "code-paths", MARKUP),
    ],
)
def test_the_declared_type_outweighs_the_name_and_a_repository_keeps_its_markup(
    source_id, content_type, contract, expected
):
    assert read(source_id, MARKUP.encode(), content_type, contract).text.value.strip() == expected


def test_a_signature_outweighs_the_declared_type():
    with pytest.raises(InvalidInput, match="cannot be read as a PDF: it is damaged"):
        read("a.md", b"%PDF-1.7 and no more", "text/markdown")


def test_a_binary_type_with_no_format_is_refused():
    with pytest.raises(UnsupportedMedia, match="image/png"):
        read("a.png", b"any bytes", "image/png")
