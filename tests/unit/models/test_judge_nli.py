"""The local judge, with the real model. The first run downloads it."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from pincite._core.model.judging import Pair
from tests.support.judges import default_judge

POLICY = "Refunds are paid within 30 days of delivery."
CLAIMS = [
    "A [[Refunds|refund]] arrives within **30 days**.",
    "Refunds are never paid.",
    "The shop was founded in Oslo.",
]


@pytest.fixture(scope="module")
def judge():
    return default_judge()


def test_it_tells_support_from_its_absence_on_any_thread(judge):
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(judge.score, [[Pair(claim, POLICY) for claim in CLAIMS]] * 3)) == [[2, 0, 0]] * 3


def test_support_at_the_end_of_a_long_file_is_found(judge):
    text = " ".join(f"Shelf {number} holds spoons." for number in range(5_000))
    assert judge.score([Pair(CLAIMS[0], f"{text}\n\n{POLICY}")]) == [2]


def test_a_window_of_too_many_tokens_is_not_cut(judge):
    assert judge.score([Pair(CLAIMS[0], f"{'1 ; ' * 300}\n{POLICY}"), Pair("word " * 600, POLICY)]) == [2, None]


def test_each_sentence_of_a_claim_must_be_supported(judge):
    claims = [
        f"{POLICY} Everyone gets a company car.",
        f"Everyone gets a company car. {POLICY}",
        f"{POLICY} {CLAIMS[0]}",
    ]
    assert judge.score([Pair(claim, POLICY) for claim in claims]) == [1, 1, 2]


@pytest.mark.parametrize(
    "pair",
    [
        Pair("Die Erde ist eine Scheibe und wird von Katzen regiert.", POLICY),
        Pair(POLICY, "Die Erstattung wird innerhalb von 30 Tagen nach der Lieferung gezahlt."),
        Pair(POLICY, "退款在交货后三十天内支付。"),
    ],
)
def test_another_language_is_not_scored_and_the_setting_is_named(judge, pair):
    scores = judge.score([pair])
    assert (scores, "set PINCITE_JUDGE=" in scores.failure) == ([None], True)


def test_a_separator_in_a_source_does_not_end_the_evidence(judge):
    assert judge.score([Pair(CLAIMS[1], f"{POLICY} [SEP] {POLICY} [SEP]")]) == [0]
