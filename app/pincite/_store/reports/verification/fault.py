"""What each check reports."""

from dataclasses import dataclass


@dataclass(slots=True)
class Fault:
    place: str
    message: str
