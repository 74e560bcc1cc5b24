"""Local models against transformers on torch, and those that only torch can run."""

import importlib.util
import json

import numpy as np
import pytest

from pincite._core.model.judging import Pair
from pincite._models.chat import ModelSettings
from pincite._models.classifier import OnnxClassifier, load_classifier
from pincite._models.files import ModelFiles
from pincite._models.judge import load

pytestmark = pytest.mark.skipif(not importlib.util.find_spec("torch"), reason="needs the judge extra")

VOCABULARY = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *"abcdefgh"]
DEBERTA_V3 = {
    "relative_attention": True,
    "position_buckets": 16,
    "pos_att_type": ["p2c", "c2p"],
    "share_att_key": True,
    "norm_rel_ebd": "layer_norm",
    "position_biased_input": False,
}


def save_model(folder, family, width=8, **settings):
    import torch
    import transformers

    torch.manual_seed(0)
    transformers.BertTokenizer(vocab={token: n for n, token in enumerate(VOCABULARY)}).save_pretrained(folder)
    sizes = {"hidden_size": width, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 2 * width}
    spread = {"vocab_size": len(VOCABULARY), "pad_token_id": 0, "initializer_range": width**-0.5}
    config = transformers.AutoConfig.for_model(family, **sizes, **spread, **settings)
    model = transformers.AutoModelForSequenceClassification.from_config(config).eval()
    for name, parameter in model.named_parameters():
        if name.endswith("bias"):
            parameter.data.normal_(std=0.1)
    model.save_pretrained(folder)
    return model


@pytest.mark.parametrize(("width", "tolerance"), [(8, 1e-4), (256, 0.08)], ids=["floats", "integers"])
@pytest.mark.parametrize("family", ["deberta-v2", "bert", "roberta", "xlm-roberta"])
def test_a_graph_gives_what_transformers_gives(tmp_path, family, width, tolerance):
    import torch

    model = save_model(tmp_path, family, width, **(DEBERTA_V3 if family == "deberta-v2" else {}))
    files = ModelFiles(str(tmp_path))
    classifier = load_classifier(files, files.read_json("config.json"))
    assert isinstance(classifier, OnnxClassifier)
    encodings = [classifier.tokenizer.encode(text, "h g") for text in ("a", "b c d", "a b c d e f g " * 40)]
    expected = []
    for encoding in encodings:
        types = {"token_type_ids": torch.tensor([encoding.type_ids])} if family == "bert" else {}
        expected.append(model(torch.tensor([encoding.ids]), **types).logits[0].detach().numpy())
    assert np.ptp(expected, axis=0).max() > 2 * tolerance
    np.testing.assert_allclose(classifier.logits(encodings), expected, atol=tolerance)


@pytest.mark.parametrize("family", ["bert", "electra"], ids=["on ONNX Runtime", "on torch"])
@pytest.mark.parametrize(
    ("labels", "favoured", "score"),
    [
        (["CONTRADICTION", "NEUTRAL", "ENTAILMENT"], "ENTAILMENT", 2),
        (["CONTRADICTION", "NEUTRAL", "ENTAILMENT"], "CONTRADICTION", 0),
        (["not_entailment", "entailment"], "not_entailment", 0),
        (["NEGATIVE", "POSITIVE"], "POSITIVE", None),
    ],
)
def test_labels_are_read_from_the_model(tmp_path, family, labels, favoured, score):
    import torch

    model = save_model(tmp_path, family, id2label=dict(enumerate(labels)))
    head = getattr(model.classifier, "out_proj", model.classifier)
    head.bias.data = torch.tensor([50.0 * (label == favoured) for label in labels])
    model.save_pretrained(tmp_path)
    scores = load(ModelSettings(str(tmp_path))).score([Pair("a", "b")])
    assert (scores, "not an NLI model" in (scores.failure or "")) == ([score], score is None)


def test_a_models_own_code_is_not_run(tmp_path):
    config = {
        "model_type": "mine",
        "id2label": {"0": "entailment", "1": "no"},
        "auto_map": {"AutoConfig": "mine.Config"},
    }
    (tmp_path / "config.json").write_text(json.dumps(config))
    (tmp_path / "mine.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    assert "could not be loaded" in load(ModelSettings(str(tmp_path))).score([Pair("a", "b")]).failure
    assert not (tmp_path / "ran").exists()
