RETRIES = 3


def delay(attempt: int) -> int:
    """Seconds to wait before an attempt."""
    return 2**attempt
