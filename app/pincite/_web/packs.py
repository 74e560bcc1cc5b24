"""Downloading an auditor's pack."""

from starlette.responses import Response, StreamingResponse

from pincite._schemas.packs import Period
from pincite._store.reports.packs import delivery
from pincite._web.guard import WIKI, Routes
from pincite._web.visit import Fields, Visit

routes = Routes()


class Reporting(Period, Fields):
    model_config = Fields.model_config


@routes.get(WIKI + "/report/{name:path}", delivery.as_zip)
def download_pack(visit: Visit) -> Response:
    zipped = delivery.as_zip(visit.store, visit.caller, visit.wiki, visit.name, visit.query(Reporting))
    return StreamingResponse(zipped.parts(), headers=zipped.headers)
