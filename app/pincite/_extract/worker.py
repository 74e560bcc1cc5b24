"""The subprocess: a document on standard input, its text and layout as JSON on standard output."""

import json
import sys
from contextlib import suppress
from dataclasses import asdict

from pincite._core.model import limits
from pincite._core.model.errors import InvalidInput, TooLarge
from pincite._extract.formats import format_for


def limit_memory() -> None:
    with suppress(ImportError, ValueError, OSError):  # not every system has these limits
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (limits.EXTRACTION_BYTES,) * 2)


def main(media_type: str, content_type: str) -> None:
    limit_memory()
    data = sys.stdin.buffer.read()
    try:
        text, title = format_for(media_type).extract(data, content_type, "it")
        if len(text.value) > limits.SOURCE_BYTES:
            raise TooLarge("its text", limits.SOURCE_BYTES, "characters")
        result = {"text": text.value, "title": title, **asdict(text.layout)}
    except InvalidInput as error:
        result = {"error": str(error).rstrip(".")}
    json.dump(result, sys.stdout)


if __name__ == "__main__":
    main(*json.loads(sys.argv[1]))
