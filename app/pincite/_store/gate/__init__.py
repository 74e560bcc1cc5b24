"""The one way in for pages, answers and edges. Start at `gate.py`."""
