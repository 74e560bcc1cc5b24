"""Which embedder to use. Apart from `embedder`, so that reading the settings does not import NumPy."""

from dataclasses import dataclass, field

DEFAULT_EMBEDDER = "Xenova/all-MiniLM-L6-v2"


@dataclass(frozen=True)
class EmbedderSettings:
    model: str = DEFAULT_EMBEDDER
    url: str | None = None
    key: str | None = field(default=None, repr=False)
    query_prefix: str = ""
    passage_prefix: str = ""
