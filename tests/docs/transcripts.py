"""Runs the examples of a page of the docs, and writes their real output into a copy of the page.

Three kinds of fenced block are run, from the top of the page down:

- `console`: commands after `$ `, continued after a final backslash, each followed by its output;
- `pycon`: Python statements after `>>> `, continued after `... `, each followed by its output;
- any block with `file=PATH` after its language, which is saved under that path.
"""

import io
import re
import shlex
import subprocess
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

from pincite._app import main

DEFAULT_ADDRESS = "http://127.0.0.1:8000"

_BLOCK = re.compile(r"(?ms)^```(?P<info>[^\n]*)\n(?P<body>.*?)^```$")
_STEPS = {
    "console": re.compile(r"(?m)^(?P<typed>\$ (?:.*\\\n)*.*\n)(?P<shown>(?:(?!\$ ).*\n)*)"),
    "pycon": re.compile(r"(?m)^(?P<typed>>>> .*\n(?:\.\.\..*\n)*)(?P<shown>(?:(?!>>> ).*\n)*)"),
}
_ANSWER_ID = re.compile(r"\b(?:a_[0-9a-f]{24}|evt_[0-9a-f]{32})\b")
_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)|\d{4}-\d\d-\d\d \d\d:\d\d:\d\d UTC")
_KEY = re.compile(r"pincite/[0-9a-f]{16}\+[0-9a-f]{8}")
# The last digits of an embedding depend on the processor.
_SCORE = re.compile(r"(?<=score )\d+\.\d+")


def has_examples(page):
    return any(block["info"] in _STEPS for block in _BLOCK.finditer(page))


def masked(page):
    """Return the page without what differs between two runs: answers' ids, times, keys and search scores."""
    for name, pattern in (("ID", _ANSWER_ID), ("TIME", _TIME), ("KEY", _KEY), ("SCORE", _SCORE)):
        page = pattern.sub(name, page)
    return page


class Reader:
    """Follows a page's examples in the current folder, as its reader would."""

    def __init__(self, address=DEFAULT_ADDRESS, shown_paths=None):
        self._address = address
        self._shown_paths = shown_paths or {}
        self._real_ids = {}
        self._exit_status = 0
        self._variables = {}

    def follow(self, page):
        """Return the page with each example's real output in place of the output that it shows."""
        return _BLOCK.sub(self._follow_block, page)

    def _follow_block(self, block):
        info, body = block["info"], block["body"]
        if path := info.partition(" file=")[2]:
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            Path(path).write_text(body, encoding="utf-8")
        elif info in _STEPS:
            # Text that is no step's is left out, so that it shows as a difference.
            body = "".join(self._follow_step(info, step) for step in _STEPS[info].finditer(body))
        return f"```{info}\n{body}```"

    def _follow_step(self, language, step):
        typed = _ANSWER_ID.sub(lambda shown: self._real_ids.get(shown[0], shown[0]), step["typed"])
        run = self._run_command if language == "console" else self._run_python
        output = run(typed.replace(DEFAULT_ADDRESS, self._address))
        for real, shown in self._shown_paths.items():
            output = output.replace(str(real), shown)
        self._real_ids.update(zip(_ANSWER_ID.findall(step["shown"]), _ANSWER_ID.findall(output), strict=False))
        return typed + "".join(f"{line.rstrip()}\n" for line in output.splitlines())

    def _run_command(self, typed):
        command = typed.removeprefix("$ ").replace("\\\n", "")
        words = shlex.split(command)
        if words[0] == "pincite" and not {"|", ">"} & set(words):
            self._exit_status, output = run_pincite(words[1:])
            return output
        # The subshell sets `$?`, for an example that shows the last command's exit status.
        script = f"(exit {self._exit_status}); {command}"
        done = subprocess.run(["sh", "-c", script], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8")
        self._exit_status = done.returncode
        return done.stdout

    def _run_python(self, typed):
        statement = re.sub(r"(?m)^(>>>|\.\.\.) ?", "", typed)
        with redirect_stdout(io.StringIO()) as output:
            exec(compile(statement, "<example>", "single"), self._variables)
        return output.getvalue()


def run_pincite(arguments):
    """Return a command's exit status and all that it printed. It runs in this process, which saves a second."""
    output, status = io.StringIO(), 0
    with redirect_stdout(output), redirect_stderr(output):
        try:
            main.run(arguments)
        except SystemExit as stopped:
            status = int(stopped.code or 0)
    return status, output.getvalue()
