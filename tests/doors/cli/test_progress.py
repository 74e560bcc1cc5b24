"""Where standard error is no terminal, a long step says now and then how far it has got."""

import pytest

from pincite._cli import output


@pytest.mark.parametrize(
    ("seconds_each", "total", "lines"),
    [
        (0.5, 7, []),
        (2, 7, ["Pages: 3 of 7", "Pages: 6 of 7"]),
        (2, None, ["Pages: 3", "Pages: 6"]),
    ],
)
def test_a_line_is_printed_every_few_seconds(monkeypatch, capsys, seconds_each, total, lines):
    done = []
    monkeypatch.setattr(output, "PROGRESS_SECONDS", 5)
    monkeypatch.setattr(output, "monotonic", lambda: seconds_each * len(done))
    for item in output.progress(range(7), "Pages", total):
        done.append(item)
    printed = capsys.readouterr()
    assert (done, printed.out, printed.err.splitlines()) == (list(range(7)), "", lines)
