"""A block that runs until a signal comes."""

import subprocess
import sys

import pytest

from pincite._cli.signals import until_interrupted

PROGRAM = """\
import logging, signal
from pincite._cli.signals import until_interrupted

class Finalized:
    def __del__(self):
        signal.raise_signal(signal.SIGINT)

with until_interrupted() as end_if_signalled:
    try:
        {step}
        end_if_signalled()
    finally:
        logging.getLogger("library").exception("It was cut short.")
    raise SystemExit(3)
"""


@pytest.mark.parametrize("step", ["exec('signal.raise_signal(signal.SIGINT)')", "Finalized()"])
def test_it_ends_with_0_and_no_traceback_wherever_the_signal_comes(tmp_path, step):
    (tmp_path / "program.py").write_text(PROGRAM.format(step=step))
    ran = subprocess.run([sys.executable, "-m", "program"], cwd=tmp_path, capture_output=True, text=True)
    assert (ran.returncode, ran.stderr) == (0, "")


def test_an_error_is_not_hidden_if_no_signal_has_come():
    with pytest.raises(ZeroDivisionError), until_interrupted() as end_if_signalled:
        end_if_signalled()
        raise ZeroDivisionError
