"""The log of a server or a worker: JSON lines for programs, plain lines for people. No text can forge an entry."""

import json
import logging
import re
from datetime import UTC, datetime

from pincite._rest.request_id import request_id

# pincite logs neither, but a client may put its token in a path, and a library may repeat a URL.
_SECRET = re.compile(r"(?<=pin_)[\w-]{43}|(?<=://)[^/\s@]{1,1000}(?=@)", re.ASCII)


def _masked(value: object) -> object:
    return _SECRET.sub("***", value) if isinstance(value, str) else value


class _Json(logging.Formatter):
    def entry(self, record: logging.LogRecord) -> dict[str, object]:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage().strip(),
            "request_id": request_id.get(),
            **getattr(record, "fields", {}),
            "exception": self.formatException(record.exc_info) if record.exc_info else None,
        }
        return {name: _masked(value) for name, value in entry.items() if value is not None}

    def format(self, record: logging.LogRecord) -> str:
        return json.dumps(self.entry(record))


class _Text(_Json):
    def format(self, record: logging.LogRecord) -> str:
        entry = self.entry(record)
        time, level, _, message = (str(entry.pop(name)) for name in ("time", "level", "logger", "message"))
        exception = str(entry.pop("exception", ""))
        fields = "".join(f" {name}={json.dumps(value)}" for name, value in entry.items())
        lines = f"{time[11:19]}Z {level:<7} {message}{fields}\n{exception}".rstrip().split("\n")
        return "\n    ".join(line if line.isprintable() else ascii(line)[1:-1] for line in lines)


def start(as_json: bool) -> None:
    """Everything goes to standard error, other libraries' warnings included."""
    handler = logging.StreamHandler()
    handler.setFormatter(_Json() if as_json else _Text())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    for name in ("pincite", "uvicorn"):
        log = logging.getLogger(name)
        log.handlers, log.propagate = [], True
        log.setLevel(logging.INFO)
