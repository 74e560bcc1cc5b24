"""What every operation needs: the database, the models and the address for links."""

from collections.abc import Iterable, Mapping
from types import TracebackType
from urllib.parse import quote

from pincite._core.contracts import Contract
from pincite._core.model.judging import Pair
from pincite._models import judge
from pincite._models.answer_ranker import AnswerRanker
from pincite._models.chat import Chat
from pincite._models.embedder import LazyEmbedder
from pincite._store.database.connections import Database, locate
from pincite._store.settings import DEFAULT_HOST, DEFAULT_PORT, Settings

_MOST_RECENT_SCORES = 50_000


class RecentScores:
    """What this process has had scored. The scores of a dry run, or of `cite`, are kept nowhere else."""

    def __init__(self) -> None:
        self._scores: dict[tuple[int, str, str], int] = {}

    def known(self, wiki: int, judge: str, pairs: Iterable[Pair]) -> dict[str, int]:
        """Return by digest those that it has. `judge` is the judge's identity."""
        found = ((pair.digest, self._scores.get((wiki, judge, pair.digest))) for pair in pairs)
        return {digest: score for digest, score in found if score is not None}

    def add(self, wiki: int, judge: str, scores: Mapping[str, int]) -> None:
        if len(self._scores) > _MOST_RECENT_SCORES:
            self.clear()
        self._scores.update({(wiki, judge, digest): score for digest, score in scores.items()})

    def clear(self) -> None:
        self._scores.clear()


class Store:
    def __init__(self, settings: Settings) -> None:
        self.database = Database(locate(settings), settings.replica_url)
        self.embedder = LazyEmbedder(settings.embedder)
        self.llm = Chat(settings.llm) if settings.llm else None
        self.judge = judge.load(settings.judge) if settings.judge else None
        self.answer_ranker = AnswerRanker() if settings.ranks_answers else None
        self.webhook_hosts = settings.webhook_hosts
        self.recent_scores = RecentScores()
        self.contracts: dict[str, Contract] = {}
        """Each wiki's, as last seen."""
        self.leases: set[tuple[int, tuple[int, ...]]] = set()
        """The wiki and the entries of each batch that is being embedded."""
        self.keys_folder, self.signing_key = settings.keys or settings.home / "keys", settings.signing_key
        self.base_url = settings.base_url or f"http://{DEFAULT_HOST}:{DEFAULT_PORT}"

    @property
    def llm_with_endpoint(self) -> Chat | None:
        """Return the language model, unless its URL is not set."""
        return self.llm if self.llm and self.llm.settings.url else None

    def sources_url(self, wiki: str) -> str:
        return f"{self.base_url}/v1/wikis/{quote(wiki)}/sources"

    def __enter__(self) -> "Store":
        return self

    def __exit__(self, kind: type[BaseException] | None, error: object, traceback: TracebackType | None) -> None:
        self.database.close()
