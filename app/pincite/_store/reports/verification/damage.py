"""What each check reports."""

from dataclasses import dataclass


@dataclass(slots=True)
class Damage:
    place: str
    message: str
