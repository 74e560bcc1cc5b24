"""The local judge, with the real model. The first run downloads it."""

import importlib.util
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from pincite._core.model.judging import Pair
from pincite._models.chat import ModelSettings
from pincite._models.judge import load

pytestmark = pytest.mark.skipif(not importlib.util.find_spec("torch"), reason="needs the judge extra")

POLICY = "Refunds are paid within 30 days of delivery."
CLAIMS = [
    "A [[Refunds|refund]] arrives within **30 days**.",
    "Refunds are never paid.",
    "The shop was founded in Oslo.",
]


@pytest.fixture(scope="module")
def judge():
    return load(ModelSettings("nli"))


def test_it_tells_support_from_its_absence_on_any_thread(judge):
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(judge.score, [[Pair(claim, POLICY) for claim in CLAIMS]] * 3)) == [[2, 0, 0]] * 3


def test_support_at_the_end_of_a_long_file_is_found(judge):
    text = " ".join(f"Shelf {number} holds spoons." for number in range(5_000))
    assert judge.score([Pair(CLAIMS[0], f"{text}\n\n{POLICY}")]) == [2]


def test_a_window_of_too_many_tokens_is_not_cut(judge):
    assert judge.score([Pair(CLAIMS[0], f"{'1 ; ' * 300}\n{POLICY}"), Pair("word " * 600, POLICY)]) == [2, None]


def small_model(folder, labels, favoured):
    """One that always gives the same label."""
    import torch
    import transformers

    vocabulary = {token: number for number, token in enumerate(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"])}
    transformers.BertTokenizer(vocab=vocabulary).save_pretrained(folder)
    sizes = {"hidden_size": 4, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 4}
    config = transformers.BertConfig(vocab_size=5, id2label=dict(enumerate(labels)), **sizes)
    model = transformers.BertForSequenceClassification(config)
    model.classifier.bias.data = torch.tensor([50.0 * (label == favoured) for label in labels])
    model.save_pretrained(folder)
    return load(ModelSettings(str(folder)))


@pytest.mark.parametrize(
    ("labels", "favoured", "score"),
    [
        (["CONTRADICTION", "NEUTRAL", "ENTAILMENT"], "ENTAILMENT", 2),
        (["CONTRADICTION", "NEUTRAL", "ENTAILMENT"], "CONTRADICTION", 0),
        (["not_entailment", "entailment"], "not_entailment", 0),
        (["NEGATIVE", "POSITIVE"], "POSITIVE", None),
    ],
)
def test_labels_are_read_from_the_model(tmp_path, labels, favoured, score):
    scores = small_model(tmp_path, labels, favoured).score([Pair("a", "b")])
    assert (scores, "not an NLI model" in (scores.failure or "")) == ([score], score is None)


def test_a_models_own_code_is_not_run(tmp_path):
    config = {"model_type": "mine", "auto_map": {"AutoConfig": "mine.Config"}}
    (tmp_path / "config.json").write_text(json.dumps(config))
    (tmp_path / "mine.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    assert "could not be loaded" in load(ModelSettings(str(tmp_path))).score([Pair("a", "b")]).failure
    assert not (tmp_path / "ran").exists()
