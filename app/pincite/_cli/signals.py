"""How a command that runs until it is stopped takes SIGINT and SIGTERM."""

import logging
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def stopped_by(stop: Callable[[], None]) -> Iterator[None]:
    """Call `stop` at either signal, even in a shell's background job, which starts with SIGINT ignored."""
    before = {number: signal.signal(number, lambda *_: stop()) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


class _Interrupt(KeyboardInterrupt):
    """Once a plain one has passed through `exec`, as in an import, `python -m` dies of SIGINT even if it is caught."""


@contextmanager
def until_interrupted() -> Iterator[Callable[[], None]]:
    """End the block quietly at a signal, wherever it is. It must be the last work of the program.

    A library that is interrupted may raise an error of its own instead. So a block that outlasts errors must then call
    what this yields, which ends it if a signal has come.
    """
    was_signalled = False

    def interrupt() -> None:
        nonlocal was_signalled
        was_signalled = True
        # The program ends now. A half-sent query, or a finalizer that is cut short, would print a traceback.
        logging.disable()
        sys.unraisablehook = lambda unraisable: None
        raise _Interrupt

    def end_if_signalled() -> None:
        if was_signalled:
            raise _Interrupt

    try:
        with stopped_by(interrupt):
            yield end_if_signalled
    except (_Interrupt, Exception):
        if not was_signalled:
            raise
