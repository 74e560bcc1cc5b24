"""What `span-blank` and `range-out-of-bounds` share: a range that misses is shown the lines that fit its claims."""

from pincite._core.model.draft import Fault
from pincite._core.rules.context import Context, Lookup


def suggest_lines(context: Context, lookup: Lookup, fault: Fault) -> Fault:
    locator = lookup.locator
    if lookup.claim is None or locator is None or not locator.lines:
        return fault
    version = context.evidence.version(locator.source, locator.version)
    if version is None:
        return fault
    from pincite._core.rules.meaning.support.suggestions import Suggester

    return context.shared(Suggester).redirect(fault, lookup.marker, locator, version)
