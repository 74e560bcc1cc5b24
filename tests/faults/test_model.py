"""Random histories against a model. `long_runs.py` runs many more."""

from collections import Counter

import pytest

from tests.faults.histories import STEPS, run_history
from tests.faults.model import Model


def test_pincite_and_the_model_agree(make_wiki):
    seen = sum((run_history(make_wiki, seed, 70) for seed in range(2)), Counter())
    assert {*STEPS, "verified", "unverified", "stale", "retracted", "source-retracted", "repinned", "hits"} <= set(seen)


def test_a_disagreement_is_found(make_wiki, monkeypatch):
    monkeypatch.setattr(Model, "_carried", lambda *_: None)
    with pytest.raises(AssertionError, match="Seed 0"):
        run_history(make_wiki, 0, 70)
