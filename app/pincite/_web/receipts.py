"""Downloading receipts and checkpoints."""

from urllib.parse import quote

from starlette.responses import Response

from pincite._core.log import receipts
from pincite._store.log import checkpoints
from pincite._store.receipts import issuing
from pincite._web.guard import WIKI, Routes
from pincite._web.visit import Fields, Number, Visit

routes = Routes()


class OfRevision(Fields):
    revision: Number | None = None


def _download(data: bytes, name: str, media_type: str) -> Response:
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}"}
    return Response(data, media_type=media_type, headers=headers)


@routes.get(WIKI + "/answer-receipts/{name}", issuing.for_answer)
def answer_receipt(visit: Visit) -> Response:
    receipt = issuing.for_answer(visit.store, visit.caller, visit.wiki, visit.name)
    return _download(receipts.as_file(receipt), f"{visit.name}.receipt.json", "application/json")


@routes.get(WIKI + "/receipts/{name:path}", issuing.for_page)
def page_receipt(visit: Visit) -> Response:
    receipt = issuing.for_page(visit.store, visit.caller, visit.wiki, visit.name, visit.query(OfRevision).revision)
    name = f"{visit.name.rpartition('/')[2]}-{receipt['record']['about']['revision']}.receipt.json"
    return _download(receipts.as_file(receipt), name, "application/json")


@routes.get(WIKI + "/checkpoint", checkpoints.get)
def checkpoint(visit: Visit) -> Response:
    note = checkpoints.get(visit.store, visit.caller, visit.wiki)
    return _download(note.encode(), f"{visit.wiki}.checkpoint.txt", "text/plain")
