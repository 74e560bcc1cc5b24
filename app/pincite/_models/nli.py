"""A natural language inference model as the judge. It needs torch and transformers, which are the `judge` extra."""

import logging
import re
import threading
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pincite._core.language.terms import terms
from pincite._core.model.judging import PARTLY, SUPPORTED, UNSUPPORTED
from pincite._models.backend import Outcome, Unavailable

DEFAULT_MODEL = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
THRESHOLD = 0.1
SHORT = 800
"""The characters of evidence up to which that threshold serves."""
WINDOW = 1_600
"""In characters, which of English is about 400 tokens."""

_PARTLY = 0.01
_RELATED = 1 / 3  # of the claim's terms
_LONG_AND_RELATED = 0.5, 0.1
_LONG_AND_UNRELATED = 0.95, 0.95
_TOKENS = 512
_RETRY_SECONDS = 30
_STRIDE = 64
_BATCH_TOKENS = 1_024
_MARKUP = re.compile(r"\[\[(?:[^\[\]|]*+\|)?([^\[\]]*+)\]\]|\[([^\[\]]*+)\]\([^()\s]*+\)|\*\*|`")
_log = logging.getLogger(__name__)


class Odds(NamedTuple):
    entailment: float
    contradiction: float


def score(claim: str, window: str, odds: Odds) -> int:
    """The model learnt from a sentence or two. Given a page, it finds some entailment in anything."""
    supported, partly = THRESHOLD, _PARTLY
    if len(window) > SHORT:
        wanted = set(terms(claim))
        related = len(wanted.intersection(terms(window))) >= _RELATED * len(wanted)
        supported, partly = _LONG_AND_RELATED if related else _LONG_AND_UNRELATED
    if odds.entailment >= supported:
        return SUPPORTED
    return PARTLY if odds.entailment >= partly and odds.contradiction < 0.5 else UNSUPPORTED


class Nli:
    """Not for two threads at once: the tokenizer keeps state."""

    def __init__(self, model: str) -> None:
        folder = Path(model).expanduser()
        if model.startswith(("/", ".", "~")) and not folder.is_dir():
            raise FileNotFoundError(f"there is no folder {folder}")
        try:
            import torch
            import transformers
        except ImportError as error:
            raise ImportError(f"{error}; install pincite[judge], or set PINCITE_JUDGE_URL") from None
        transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call, unused-ignore]

        def load(kind: Any, **options: object) -> Any:
            name = str(folder) if folder.is_dir() else model
            try:
                # What is already here is not asked for again, so that judging needs no network.
                return kind.from_pretrained(name, trust_remote_code=False, local_files_only=True, **options)
            except OSError:
                if folder.is_dir():
                    raise
                _log.info("Downloading %s (once)", model)
                return kind.from_pretrained(name, trust_remote_code=False, **options)

        config = load(transformers.AutoConfig)
        labels = {str(label).lower(): int(number) for number, label in config.id2label.items()}
        self._entails = [number for label, number in labels.items() if label.startswith(("entail", "support"))]
        self._contradicts = [number for label, number in labels.items() if label.startswith(("contradict", "refute"))]
        if len(self._entails) != 1 or len(labels) < 2:
            raise ValueError(f"it is not an NLI model: its labels are {', '.join(labels)}, and none is entailment")
        # Weights are often saved in half precision, which a CPU runs slowly.
        self._model = load(transformers.AutoModelForSequenceClassification, dtype=torch.float32).eval()
        self._tokenizer = load(transformers.AutoTokenizer)
        positions = getattr(config, "max_position_embeddings", _TOKENS)
        self._tokens = min(_TOKENS, self._tokenizer.model_max_length, positions)

    def odds(self, readings: Sequence[tuple[str, str]]) -> list[Odds | None]:
        """For each claim and window. None where the claim leaves too little room for the evidence."""
        import torch

        rows = [(number, row) for number, reading in enumerate(readings) for row in self._rows(*reading)]
        rows.sort(key=lambda row: len(row[1]["input_ids"]))
        found: list[list[Odds]] = [[] for _ in readings]
        while rows:
            size = max(1, _BATCH_TOKENS // len(rows[-1][1]["input_ids"]))
            batch = [rows.pop() for _ in range(min(size, len(rows)))]
            with torch.inference_mode():
                inputs = self._tokenizer.pad([row for _, row in batch], return_tensors="pt")
                results = self._model(**inputs).logits.softmax(-1).tolist()
            for (number, _), result in zip(batch, results, strict=True):
                found[number].append(Odds(result[self._entails[0]], sum(result[n] for n in self._contradicts)))
        return [max(own, default=None) for own in found]

    def _rows(self, claim: str, window: str) -> list[dict[str, list[int]]]:
        """A window of more tokens than the model takes, as of figures or CJK text, is read in overlapping parts."""
        claim, window = self._plain(claim), self._plain(window)
        if len(self._tokenizer.tokenize(claim[: 20 * self._tokens], verbose=False)) > self._tokens // 2:
            return []
        stride = min(_STRIDE, self._tokens // 8)
        parts = self._tokenizer(
            window,
            claim,
            truncation="only_first",
            max_length=self._tokens,
            stride=stride,
            return_overflowing_tokens=True,
        )
        names = [name for name in self._tokenizer.model_input_names if name in parts]
        return [{name: parts[name][number] for name in names} for number in range(len(parts["input_ids"]))]

    def _plain(self, text: str) -> str:
        """The model learnt from plain text. And `[SEP]` in a source must not pass for the end of the evidence."""
        text = _MARKUP.sub(r"\1\2", text)
        text = " ".join(unicodedata.normalize("NFKC", text).split())
        for token in self._tokenizer.all_special_tokens:
            text = text.replace(token, f"{token[0]} {token[1:]}")
        return text


class NliBackend:
    window = WINDOW

    def __init__(self, model: str) -> None:
        self.name = DEFAULT_MODEL if model.lower() == "nli" else model
        thresholds = THRESHOLD, SHORT, _PARTLY, _RELATED, _LONG_AND_RELATED, _LONG_AND_UNRELATED
        self.identity = f"nli {thresholds} {_files(Path(self.name))}"
        self._lock = threading.Lock()
        self._nli: Nli | None = None

    def read(self, readings: Sequence[tuple[str, str]]) -> list[Outcome]:
        with self._lock:
            try:
                self._nli = self._nli or Nli(self.name)
                found = self._nli.odds(readings)
            except Exception as error:  # the hub, the tokenizer and torch each have their own
                cause = " ".join(str(error).split())[:300] or type(error).__name__
                verb = "failed" if self._nli else "could not be loaded"
                raise Unavailable(f"the model {self.name} {verb} ({cause})", _RETRY_SECONDS) from None
        too_long = "a claim is too long for the model (split the sentence)"
        return [score(*reading, odds) if odds else too_long for reading, odds in zip(readings, found, strict=True)]


def _files(folder: Path) -> list[tuple[str, int, int]]:
    """A model in a folder may be trained again under the same name."""
    try:
        paths = sorted(path for path in folder.expanduser().iterdir() if path.is_file())
        return [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in paths]
    except (OSError, RuntimeError):
        return []
