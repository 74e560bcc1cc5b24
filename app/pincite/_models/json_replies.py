"""Finds the JSON in a model's reply. Models put it in a fence, or between remarks."""

import json
import re
from collections.abc import Iterator
from typing import Any

_MAY_START = re.compile(r'\{\s*+"|\[\s*+\{')
_MOST_STARTS = 20


def lists_in(reply: str, key: str) -> Iterator[list[Any]]:
    """Yield each list that stands under `key` in an object, or alone.

    A model may think aloud before it answers, or show the empty form. So the last comes first, and empty ones last.
    """
    lists: list[list[Any]] = []
    end = 0
    for _ in range(_MOST_STARTS):
        if not (start := _MAY_START.search(reply, end)):
            break
        end = start.start() + 1
        try:
            found, end_of_value = json.JSONDecoder(strict=False).raw_decode(reply, start.start())
        except (ValueError, RecursionError):
            continue
        items = found.get(key) if isinstance(found, dict) else found
        if isinstance(items, list):
            lists.insert(0, items)
            end = end_of_value
    yield from sorted(lists, key=lambda items: not items)


def names_in(given: object, depth: int = 0) -> list[str]:
    """Return what an item says that it refers to: `1`, `"[1]"`, `{"chunks": [ref]}` and the like."""
    if isinstance(given, dict):
        given = [value for key, value in given.items() if key != "quote"]
    if isinstance(given, list):
        return [name for part in given for name in names_in(part, depth + 1)] if depth < 5 else []
    return [] if given is None else [str(given).strip("[] ")]


def schema_of_list(key: str, fields: dict[str, Any], most: int) -> dict[str, Any]:
    """Return the JSON schema of a reply that has under `key` a list of objects with these fields."""
    return _object({key: {"type": "array", "items": _object(fields), "maxItems": most}})


def schema_of_numbers(highest: int, least: int, most: int) -> dict[str, Any]:
    numbers = {"type": "integer", "enum": list(range(1, highest + 1))}
    return {"type": "array", "items": numbers, "minItems": least, "maxItems": most}


def _object(fields: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}
