"""The store's signing key. The database has only its public half, and so knows when the private one is missing."""

import os
import secrets
import tempfile
from pathlib import Path

from pincite._core.log.notes import SigningKey, VerifierKey
from pincite._core.model.errors import Conflict, InvalidInput, SetupError
from pincite._schemas.log import Key, Keys
from pincite._store.callers import Caller, operation
from pincite._store.database.transactions import Transaction
from pincite._store.store import Store


class KeyMissing(Conflict, SetupError):
    """A fault of set-up that is also a conflict, so that a door shows its message and no client tries again."""


def history(tx: Transaction) -> list[Key]:
    return tx.fetch_all(Key, "log.keys")


def new_key(name: str | None = None) -> SigningKey:
    return SigningKey(name or f"pincite/{secrets.token_hex(8)}")


def _read(text: str, where: str) -> SigningKey:
    try:
        return SigningKey.read(text)
    except InvalidInput as error:
        raise KeyMissing(f"{where}: {error}") from None


def _given(store: Store) -> SigningKey | None:
    return _read(store.signing_key, "PINCITE_SIGNING_KEY") if store.signing_key else None


def _file_of(store: Store, key: VerifierKey) -> Path:
    return store.keys_folder / f"{key.public[:8].hex()}.key"


def _save(store: Store, key: SigningKey) -> None:
    """Put it on disk, for its owner's eyes alone, before the database may name it."""
    try:
        store.keys_folder.mkdir(0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=store.keys_folder, delete=False) as file:
            file.write(key.as_text() + "\n")
            file.flush()
            os.fsync(file.fileno())
        Path(file.name).replace(_file_of(store, key.verifier))
        folder = os.open(store.keys_folder, os.O_RDONLY)
        os.fsync(folder)
        os.close(folder)
    except OSError as error:
        raise KeyMissing(
            f"No signing key could be saved ({error.strerror}). "
            "Set PINCITE_KEYS to a folder that can be written, or give PINCITE_SIGNING_KEY."
        ) from None


def _add(store: Store, tx: Transaction, earlier: list[Key]) -> None:
    """Make the key in the settings current, or else a new one. The keys' lock must be held."""
    key = _given(store)
    if key is None:
        key = new_key(VerifierKey.read(earlier[-1].key).name if earlier else None)
        _save(store, key)
    elif str(key.verifier) in (known.key for known in earlier):
        raise Conflict(
            "The store has used the key in PINCITE_SIGNING_KEY before. "
            "Set that to what `pincite key new` prints, or unset it, and run this again."
        )
    tx.run("log.add_key", number=len(earlier) + 1, key=str(key.verifier), author=tx.author)


def in_use(store: Store, caller: Caller) -> list[Key]:
    """Return the store's keys, oldest first. The first is made now if there has never been one."""
    with store.database.read() as tx:
        if found := history(tx):
            return found
    with store.database.write(caller.author) as tx:
        tx.run("log.lock_keys")
        if not history(tx):
            _add(store, tx, [])
        return history(tx)


def signer(store: Store, current: Key) -> SigningKey:
    """Return the private half of the current key. Raise `KeyMissing` rather than sign with any other."""
    wanted = VerifierKey.read(current.key)
    key, path = _given(store), _file_of(store, wanted)
    cause = "PINCITE_SIGNING_KEY is another"
    if key is None:
        try:
            key = _read(path.read_text(encoding="utf-8-sig", errors="replace"), path.name)
            cause = f"{path.name} holds another"
        except OSError as error:
            cause = f"{path.name} could not be read in the keys folder ({error.strerror})"
    if key is None or key.verifier != wanted:
        raise KeyMissing(
            f"The store's signing key, {wanted.label}, is missing: {cause}. Put that file in PINCITE_KEYS (by default, "
            "`keys` in PINCITE_HOME), or its line in PINCITE_SIGNING_KEY. To change keys instead: pincite key rotate"
        )
    return key


@operation("reader")
def get(store: Store, caller: Caller) -> Keys:
    found = in_use(store, caller)
    try:
        signer(store, found[-1])
    except KeyMissing:
        return Keys(key=found[-1].key, history=found, can_sign=False)
    return Keys(key=found[-1].key, history=found, can_sign=True)


@operation("admin")
def rotate(store: Store, caller: Caller) -> Keys:
    """Sign with a new key from now on. What the earlier ones signed still checks with those."""
    caller.require_every_wiki()
    with store.database.write(caller.author) as tx:
        tx.run("log.lock_keys")
        _add(store, tx, history(tx))
    return get(store, caller)
