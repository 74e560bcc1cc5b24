"""Runs one of this package's programs on a document, within limits of time and memory."""

import json
import os
import subprocess
import sys
import threading

from pincite._core.model import limits
from pincite._core.model.errors import InvalidInput, TooLarge

_at_once = threading.BoundedSemaphore(os.cpu_count() or 2)


def run(program: list[str], data: bytes, what: str, kind: str, job: str) -> bytes:
    """Run a module with its arguments on `data`, and return its output. `what`, `kind` and `job` word an error."""
    command = [sys.executable, "-P", "-m", f"pincite._extract.{program[0]}", *program[1:]]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # each thread would count against the memory limit
    try:
        with _at_once:
            done = subprocess.run(
                command, input=data, capture_output=True, timeout=limits.EXTRACTION_SECONDS, env=environment
            )
    except subprocess.TimeoutExpired:
        raise TooLarge(what, limits.EXTRACTION_SECONDS, f"seconds to {job}") from None
    if done.returncode:
        memory = limits.EXTRACTION_BYTES // limits.MIB
        raise InvalidInput(f"{what} cannot be read as {kind}: it is damaged, or needs more than {memory:,} MiB.")
    return done.stdout


def draw_page(pdf: bytes, number: int, text: str, start: int, end: int) -> bytes:
    """Return a PNG of the page, with `text[start:end]` highlighted. `text` is what was extracted from that page."""
    request = json.dumps([number, text, start, end]).encode()
    return run(["picture"], request + b"\n" + pdf, f"Page {number}", "a PDF", "draw it")
