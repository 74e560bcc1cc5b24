"""`pincite key`, `checkpoint`, `receipt` and `verify-receipt`."""

import io
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pincite._cli.context import Wiki, open_store, operator
from pincite._cli.output import Format, FormatOption, emit, note, say
from pincite._core.model import limits
from pincite._core.model.errors import InvalidInput, NotFound, TooLarge, WrongUsage

if TYPE_CHECKING:
    from pincite._core.log.notes import VerifierKey
    from pincite._core.log.receipt_check import Checked

key = typer.Typer(invoke_without_command=True)
KEY_HELP = "A public verifier key, as `pincite key` prints it, or a file with one on each line. May be repeated."
_LOOKS_LIKE_A_KEY = re.compile(r"\+\w{8}\+")


@key.callback()
def print_key(
    context: typer.Context,
    every: Annotated[bool, typer.Option("--all", help="Also those that it has had before, oldest first.")] = False,
) -> None:
    """Print the public key with which anyone can check the store's receipts and checkpoints."""
    from pincite._store.log import keys

    if context.invoked_subcommand:
        return
    with open_store() as store:
        found = keys.get(store, operator())
    say("\n".join(each.key for each in found.history) if every else found.key)
    if not found.can_sign:
        note("Its private half is missing here, so nothing can be signed. `pincite checkpoint` says more.", "yellow")


@key.command()
def new() -> None:
    """Print a new private key, for PINCITE_SIGNING_KEY. Keeps nothing, and needs no database."""
    from pincite._store.log import keys

    say(keys.new_key().as_text())


@key.command()
def rotate() -> None:
    """Sign from now on with the key in PINCITE_SIGNING_KEY, or else with a new one. Prints its public half."""
    from pincite._store.log import keys

    with open_store() as store:
        say(keys.rotate(store, operator()).key)


def _print_signed(text: str) -> None:
    """Print in UTF-8 whatever the locale says, since that is what was signed."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    sys.stdout.write(text)


def checkpoint(wiki: Wiki) -> None:
    """Print a signed checkpoint of all the wiki's history. Keep it where the store's operator cannot reach."""
    from pincite._store.log import checkpoints

    with open_store() as store:
        _print_signed(checkpoints.get(store, operator(), wiki))


def receipt(
    wiki: Wiki,
    name: Annotated[str, typer.Argument(metavar="ID", help="An answer's id, or a page's slug.")],
    revision: Annotated[int | None, typer.Option(min=1, max=2**31 - 1, help="A page's. Its last by default.")] = None,
) -> None:
    """Print a receipt: an answer or a page with its quotes, and signed proof that the log holds it."""
    from pincite._core.log import receipts
    from pincite._store.receipts import issuing

    with open_store() as store:
        try:
            issued = issuing.for_answer(store, operator(), wiki, name, revision)
        except NotFound as no_answer:
            try:
                issued = issuing.for_page(store, operator(), wiki, name, revision)
            except NotFound as no_page:
                raise NotFound(" ".join(dict.fromkeys(map(str, (no_answer, no_page))))) from None
    _print_signed(receipts.as_file(issued).decode())


def _read_bytes(path: Path, most: int) -> bytes:
    with path.open("rb") as file:
        data = file.read(most + 1)
    if len(data) > most:
        raise TooLarge(str(path), most, "bytes")
    return data


def read_text(path: Path, most: int = limits.MIB) -> str:
    from pincite._extract.formats.charsets import decode_text

    return decode_text(_read_bytes(path, most), "text/plain", str(path)).text


def read_keys(given: list[str]) -> list["VerifierKey"]:
    from pincite._core.log.notes import VerifierKey

    lines = []
    for each in given:
        if _LOOKS_LIKE_A_KEY.search(each):
            lines.append(each)
        elif len(each) < 255 and Path(each).exists():
            lines += read_text(Path(each)).split()
        else:
            raise WrongUsage("--key is neither a key, as `pincite key` prints it, nor a file.")
    return [VerifierKey.read(line) for line in lines]


def show_checked(checked: "Checked") -> None:
    sections = {"Proved": checked.proved, "Signed by the store": checked.stated, "Not proved": checked.not_proved}
    for title, sentences in sections.items():
        say(f"{title}:", bold=True)
        for sentence in sentences:
            say("  - " + " ".join(sentence.splitlines()))


def verify_receipt(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Receipts.")],
    key: Annotated[list[str], typer.Option(metavar="KEY", help=KEY_HELP)],
    source: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="A cited source's file, to check too. May be repeated.")
    ] = None,
    format: FormatOption = Format.TEXT,
) -> None:
    """Check receipts with no database, network or model, and say what they prove."""
    from pincite._core.log import receipt_check

    keys = read_keys(key)
    sources = {str(path): _read_bytes(path, limits.FILE_BYTES) for path in source or ()}
    results = []
    for path in files:
        checked, problem = receipt_check.Checked(), None
        try:
            checked = receipt_check.check(read_text(path, limits.RECEIPT_BYTES), keys, sources)
        except InvalidInput as error:
            problem = str(error)
        results.append({"file": str(path), "checks": problem is None, "problem": problem} | vars(checked))
        if format is Format.JSON:
            continue
        if problem:
            say(f"{path} does not check. {problem}", "red")
        else:
            say(f"{path} checks.", "green")
            show_checked(checked)
    if format is Format.JSON:
        emit(results)
    raise typer.Exit(not all(result["checks"] for result in results))
