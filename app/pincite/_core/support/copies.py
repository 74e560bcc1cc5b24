"""A claim in its span's own words passes every support rule, so it is let through unread."""

from pincite._core.draft import Claim
from pincite._core.evidence import Binding
from pincite._core.quotes import cuts_a_word

_LONGEST_SEARCHED = 20_000


def is_copied(claim: Claim, binding: Binding) -> bool:
    span = binding.quote
    if span is None or len(span) > _LONGEST_SEARCHED or claim.quoted:
        return False
    start = span.find(claim.text)
    if start < 0 and "\n" in span:
        span = " ".join(span.split())
        start = span.find(claim.text)
    if start < 0 or (start and not span[start - 1].isspace()):
        return False
    end = start + len(claim.text)
    return end == len(span) or (claim.text.endswith((".", "!", "?", "。")) and not cuts_a_word(span, end))
