"""Reads the `Retry-After` header."""

import re
import time
from email.utils import mktime_tz, parsedate_tz


def seconds_to_wait(header: str) -> float | None:
    """Return the wait that it asks for, as a number or a date, or None if it is neither. The wait may be infinite."""
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", header):
        return float(header)
    try:
        if date := parsedate_tz(header):
            return max(0, mktime_tz(date) - time.time())
    except (ValueError, OverflowError):
        pass
    return None
