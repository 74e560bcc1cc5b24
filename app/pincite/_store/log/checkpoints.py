"""Signs a checkpoint of a wiki's log."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from urllib.parse import quote

from pincite._core.log.checkpoints import Checkpoint
from pincite._core.log.notes import SigningKey, VerifierKey
from pincite._schemas.log import Key
from pincite._store import wikis
from pincite._store.callers import Caller, operation
from pincite._store.database.transactions import Transaction
from pincite._store.log import entering, keys, trees
from pincite._store.store import Store
from pincite._store.wikis import Wiki


@dataclass(frozen=True)
class Signed:
    """A checkpoint, and a transaction that sees the log as it signs it."""

    tx: Transaction
    wiki: Wiki
    signer: SigningKey
    head: Checkpoint
    note: str


def origin_of(wiki: Wiki, first_key: Key) -> str:
    """Name a log. A new key does not change that, and a wiki that is dropped and made again gets another name."""
    return f"{VerifierKey.read(first_key.key).name}/{quote(wiki.name, safe='')}/{wiki.id}"


@contextmanager
def signed(store: Store, caller: Caller, wiki: str) -> Iterator[Signed]:
    """Sign a checkpoint that covers every write that has been acknowledged."""
    entering.catch_up(store, wiki)
    known = keys.in_use(store, caller)
    signer = keys.signer(store, known[-1])
    with store.database.read() as tx:
        stored = wikis.find(tx, wiki)
        tree = trees.load(tx, stored.id)
        head = Checkpoint(origin_of(stored, known[0]), tree.size, tree.root)
        yield Signed(tx, stored, signer, head, head.signed_by(signer))


@operation("reader")
def get(store: Store, caller: Caller, wiki: str) -> str:
    with signed(store, caller, wiki) as checkpoint:
        return checkpoint.note
