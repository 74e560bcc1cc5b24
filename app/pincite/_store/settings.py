"""The `PINCITE_*` variables."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

import platformdirs

from pincite._core.model import limits
from pincite._core.model.errors import SetupError
from pincite._models.chat import ModelSettings
from pincite._models.embedder_settings import DEFAULT_EMBEDDER, EmbedderSettings

DEFAULT_HOST, DEFAULT_PORT = "127.0.0.1", 8000
DEFAULT_JUDGE = "nli"


@dataclass(frozen=True)
class Settings:
    home: Path
    programs: Path
    """Where the embedded PostgreSQL is installed. All of one user's homes share it."""
    database_url: str | None = None
    replica_url: str | None = None
    base_url: str | None = None
    embedder: EmbedderSettings | None = None
    llm: ModelSettings | None = None
    """Drafts the answers of `ask`."""
    judge: ModelSettings | None = None
    """None leaves the claims that this process writes to another's judge."""
    ranks_answers: bool = False
    """Whether `ask` has models find the sentence that answers."""
    rate_limit: int = limits.REQUESTS_A_MINUTE
    keys: Path | None = None
    """The folder of signing keys, if it is not `keys` in the home."""
    signing_key: str | None = field(default=None, repr=False)
    webhook_hosts: tuple[str, ...] = ()

    @classmethod
    def from_environment(cls) -> "Settings":
        def get(name: str) -> str | None:
            return os.environ.get(f"PINCITE_{name}", "").strip() or None

        def model(name: str, default: str | None = None) -> ModelSettings | None:
            named, url = get(name), get(f"{name}_URL")
            if url and not named:
                raise SetupError(f"PINCITE_{name}_URL is set, so PINCITE_{name} must name the endpoint's model.")
            named = named or default
            return ModelSettings(named, url, get(f"{name}_KEY")) if named and named.lower() != "none" else None

        # PostgreSQL will not run as root, and its stand-in cannot enter root's home.
        as_root = hasattr(os, "geteuid") and os.geteuid() == 0
        home = get("HOME") or ("/var/lib/pincite" if as_root else platformdirs.user_data_dir("pincite"))
        programs = get("PROGRAMS") or ("/var/cache/pincite" if as_root else platformdirs.user_cache_dir("pincite"))
        prefixes = (os.environ.get(f"PINCITE_EMBEDDER_{kind}_PREFIX", "") for kind in ("QUERY", "PASSAGE"))
        embedder = EmbedderSettings(
            get("EMBEDDER") or DEFAULT_EMBEDDER, get("EMBEDDER_URL"), get("EMBEDDER_KEY"), *prefixes
        )
        rate_limit = get("RATE_LIMIT") or str(limits.REQUESTS_A_MINUTE)
        if not (rate_limit.isdecimal() and len(rate_limit) < 10):
            raise SetupError("PINCITE_RATE_LIMIT must be a whole number of requests a minute, or 0 for no limit.")
        ranker = (get("ANSWER_RANKER") or "default").lower()
        if ranker not in ("default", "none"):
            raise SetupError("PINCITE_ANSWER_RANKER must be default or none.")
        keys = get("KEYS")
        return cls(
            home=Path(home).expanduser().resolve(),
            programs=Path(programs).expanduser().resolve(),
            database_url=get("DATABASE_URL"),
            replica_url=get("REPLICA_URL"),
            base_url=(get("BASE_URL") or "").rstrip("/") or None,
            embedder=None if embedder.model.lower() == "none" else embedder,
            llm=model("LLM"),
            judge=model("JUDGE", DEFAULT_JUDGE),
            ranks_answers=ranker == "default",
            rate_limit=int(rate_limit),
            keys=Path(keys).expanduser().resolve() if keys else None,
            signing_key=get("SIGNING_KEY"),
            webhook_hosts=_webhook_hosts(get("WEBHOOK_HOSTS") or ""),
        )


def _webhook_hosts(listed: str) -> tuple[str, ...]:
    hosts = tuple(host.strip() for host in listed.split(",") if host.strip())
    if not all(re.fullmatch(r"[\w.:\[\]-]+", host) for host in hosts):
        raise SetupError("PINCITE_WEBHOOK_HOSTS must be hosts, separated by commas, with no scheme, path or wildcard.")
    return hosts
