"""Enters queued records in the log.

One transaction takes them from the queue and adds their leaves, under the log's lock. So a kill, or a second server,
can neither lose one nor enter it twice. Writers only add to the queue, and never wait for this.
"""

import secrets
from dataclasses import dataclass

from pincite._core.log.leaves import SALT_BYTES, Leaf, commitment
from pincite._core.log.receipts import Json
from pincite._store import wikis
from pincite._store.background import Job
from pincite._store.database.transactions import Transaction, as_json
from pincite._store.log import records, trees
from pincite._store.store import Store

_AT_ONCE = 200
_NO_LAST_TURN = 2**63 - 1


@dataclass(slots=True)
class Queued:
    turn: int
    kind: str
    key: Json
    late: bool
    now: str


def catch_up(store: Store, wiki: str) -> None:
    """Enter every record that is committed by now. Later writes do not keep it from ending."""
    with store.database.read() as tx:
        last = tx.fetch_value(int, "log.last_turn", wiki=wikis.find(tx, wiki).id)
    while last and _enter_batch(store, wiki, last):
        pass


def _enter_batch(store: Store, wiki: str, last: int = _NO_LAST_TURN) -> bool:
    """Return whether more may be waiting."""
    with store.database.write("log") as tx:
        wiki_id = wikis.find(tx, wiki).id
        tx.run("log.lock", wiki=wiki_id)
        taken = tx.fetch_all(Queued, "log.take", wiki=wiki_id, last=last, limit=_AT_ONCE)
        if taken:
            _add_leaves(tx, wiki_id, taken)
    return len(taken) == _AT_ONCE


def _add_leaves(tx: Transaction, wiki: int, taken: list[Queued]) -> None:
    leaves, salts = {}, {}
    for place, record in records.read(tx, wiki, taken):
        # Of a row that is gone already, the leaf says only that there was one, and `verify` asks where it went.
        parts = record.parts or {"row": None}
        salted = {name: secrets.token_bytes(SALT_BYTES) for name in parts}
        commitments = {name: commitment(salt, parts[name]) for name, salt in salted.items()}
        leaves[place] = Leaf(taken[place].kind, taken[place].now, taken[place].late, commitments)
        salts[place] = {name: salt.hex() for name, salt in salted.items() if record.parts}
    tree, rows = trees.load(tx, wiki), []
    for place, queued in enumerate(taken):
        row = vars(leaves[place]) | {"position": tree.size, "key": queued.key, "salts": salts[place]}
        rows.append(row | {"hashes": [node.hex() for node in tree.add(leaves[place].hash)]})
    tx.run("log.add", wiki=wiki, rows=as_json(rows))


JOB = Job("log.waiting_wikis", _enter_batch)
