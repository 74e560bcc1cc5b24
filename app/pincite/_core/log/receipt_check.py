"""Checks a receipt, with nothing but a verifier key and, if they are given, the files of its sources."""

import hashlib
import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from pincite._core.log import merkle, receipts
from pincite._core.log.checkpoints import Checkpoint
from pincite._core.log.leaves import Leaf
from pincite._core.log.notes import VerifierKey, from_base64
from pincite._core.log.receipts import Json
from pincite._core.model.errors import InvalidInput
from pincite._core.model.names import plural
from pincite._core.model.text import BOM


@dataclass
class Checked:
    """What a receipt that checks does and does not show, in sentences."""

    proved: list[str] = field(default_factory=list)
    stated: list[str] = field(default_factory=list)
    """What the store has signed, and the log does not prove."""
    not_proved: list[str] = field(default_factory=list)


def check(text: str, keys: Sequence[VerifierKey], files: Mapping[str, bytes]) -> Checked:
    """Raise `InvalidInput`, with the cause, unless the receipt and each file are as they were."""
    receipt = _read(text)
    try:
        key = _signer(receipt, keys)
        checkpoint = Checkpoint.open(receipt["proof"]["checkpoint"], [key])
        leaf = _proved_leaf(receipt, checkpoint)
        checked = _described(receipt, leaf, checkpoint, key)
        _check_files(receipt, files, checked)
    except (LookupError, TypeError, ValueError, AttributeError, RecursionError):
        raise InvalidInput("A part of the receipt is missing, or is not in the form that a receipt has.") from None
    return checked


def _without_repeats(members: list[tuple[str, Any]]) -> Json:
    """A person would read the first of two members with one name, and a program would check the second."""
    found = dict(members)
    if len(found) < len(members):
        raise InvalidInput("The receipt was changed: it has one name twice in the same object.")
    return found


def _read(text: str) -> Json:
    try:
        receipt = json.loads(text, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"It is not JSON: {str(error)[:200]}.") from None
    if not isinstance(receipt, dict) or receipt.get("format") != receipts.FORMAT:
        raise InvalidInput(f'It is no receipt that this pincite reads: those have "format": "{receipts.FORMAT}".')
    return receipt


def _signer(receipt: Json, keys: Sequence[VerifierKey]) -> VerifierKey:
    key = next((key for key in keys if str(key) == receipt["key"]), None)
    if key is None:
        raise InvalidInput(
            f"It names another key than {' or '.join(key.label for key in keys)}. If the store has changed its key, "
            "ask for the earlier ones: `pincite key --all` prints them."
        )
    if not key.verifies(receipts.signed_bytes(receipt), from_base64(receipt["signature"])):
        raise InvalidInput("The receipt was changed after it was signed.")
    return key


def _proved_leaf(receipt: Json, checkpoint: Checkpoint) -> Leaf:
    """The signature has shown that the store says all this. Here the log shows that it is what was recorded."""
    proof = receipt["proof"]
    leaf = Leaf(**proof["leaf"])
    path = [bytes.fromhex(node) for node in proof["path"]]
    if not merkle.is_included(leaf.hash, proof["index"], checkpoint.size, path, checkpoint.root):
        raise InvalidInput("Its leaf is not in the log that its checkpoint signs.")
    parts = receipts.parts_of(receipt["record"])
    for name in leaf.commitments:
        if _is_missing(name, parts, receipt["erased"]):
            raise InvalidInput(f"It leaves out its part `{name}`, and does not say that it was erased.")
    for name, part in parts.items():
        if not leaf.commits_to(name, part, bytes.fromhex(proof["salts"].get(name, ""))):
            raise InvalidInput(f"Its part `{name}` is not what the log holds.")
    return leaf


def _is_missing(name: str, parts: Json, erased: list[str]) -> bool:
    return receipts.is_shown(name) and name not in parts and name not in erased


def _when(moment: str) -> str:
    return f"{moment[:10]} {moment[11:19]} UTC"


def _described(receipt: Json, leaf: Leaf, checkpoint: Checkpoint, key: VerifierKey) -> Checked:
    record, statuses = receipt["record"], receipt["statuses"]
    about, at = record["about"], _when(statuses["at"])
    named = f"{about['kind']} {about['id']}"
    if about["kind"] != "answer":
        named += f", revision {about['revision']},"
    checked = Checked()
    checked.proved = [
        f"The key {key.label} signed it, and nothing in it has changed since.",
        f"The {named} of the wiki {receipt['wiki']} is record {receipt['proof']['index'] + 1:,} of "
        f"{checkpoint.size:,} in the signed log.",
        "The text, claims, quotes and scores under `record` are those that were entered there.",
    ]
    tally = Counter(claim["status"] for claim in statuses["claims"])
    summary = ", ".join(f"{number:,} {status}" for status, number in sorted(tally.items())) or "none"
    checked.stated = [f"{about['author']} wrote it at {_when(about['written_at'])}.", f"Its claims at {at}: {summary}."]
    checked.stated += [
        f"{source['name']} was retracted at {_when(source['retracted_at'])}."
        for source in statuses["sources"]
        if source["retracted_at"]
    ]
    checked.not_proved = [
        f"That nothing was retracted, changed or erased after {at}. A new receipt would show that.",
        "That the sources are right, or that the judge read them rightly.",
        "That the store shows everyone this log. `pincite verify --checkpoint` holds it to a checkpoint that you kept.",
    ]
    if leaf.late:
        checked.not_proved.append(
            f"That it was not altered before {_when(leaf.entered_at)}. It is older than the log, and was entered late."
        )
    if receipt["erased"]:
        checked.not_proved.append(f"What the store says was erased: {', '.join(receipt['erased'])}.")
    return checked


def _check_files(receipt: Json, files: Mapping[str, bytes], checked: Checked) -> None:
    citations = list(receipts.citations_in(receipt["record"]))
    encodings = {source["sha256"]: source["encoding"] for source in receipt["statuses"]["sources"]}
    unchecked = {citation["sha256"]: citation for citation in citations if citation.get("quote") is not None}
    for name, data in files.items():
        digest = hashlib.sha256(data).hexdigest()
        citing = [citation for citation in citations if citation["sha256"] == digest]
        if not citing:
            raise InvalidInput(f"{name} is not, byte for byte, any version that it cites. Its SHA-256 is {digest}.")
        unchecked.pop(digest, None)
        checked.proved.append(f"{name} is version {citing[0]['version']} of {citing[0]['source']}, byte for byte.")
        _check_quotes(name, data, encodings[digest], citing, checked)
    for citation in unchecked.values():
        if citation["supplied_by_app"]:
            checked.not_proved.append(f"That {citation['source']} has its quotes. An app supplied them, with no file.")
        else:
            checked.not_proved.append(f"That {citation['source']} has its quotes. Give its file with --source.")


def _check_quotes(name: str, data: bytes, encoding: str | None, citing: list[Json], checked: Checked) -> None:
    quoting = [citation for citation in citing if citation.get("quote") is not None]
    if not quoting:
        return
    if encoding is None:
        checked.not_proved.append(f"That {name} has its quotes, which are of text extracted from it. Look in the file.")
        return
    text = data.decode(encoding).removeprefix(BOM)
    for citation in quoting:
        if text[citation["start"] : citation["end"]] != citation["quote"]:
            raise InvalidInput(f"{name} does not have the quote that is cited at its line {citation['start_line']}.")
    count = len(quoting)
    checked.proved.append(f"{name} has the {count:,} {plural('quote', count)} from it, at the cited places.")
