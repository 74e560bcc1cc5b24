"""Leads a browser from a `url` of the API to the page that shows the same thing."""

import re

from starlette.responses import RedirectResponse, Response

from pincite._web import addresses
from pincite._web.guard import Routes
from pincite._web.visit import Visit

LINKED = re.compile(r"/v1/wikis/[^/]+/(?:sources|pages|answers|edges)/.")
routes = Routes()


@routes.get("/v1/wikis/{wiki}/{section}/{name:path}", None)
def forward(visit: Visit) -> Response:
    target = addresses.address(**visit.request.path_params) + addresses.query_of(visit.request.scope)
    return RedirectResponse(target + "#cited" * ("mark" in visit.request.query_params), 303)
