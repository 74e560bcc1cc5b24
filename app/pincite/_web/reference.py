"""The API's reference, from its OpenAPI document."""

from collections import defaultdict
from typing import Any

from starlette.responses import Response

from pincite._web.guard import Routes
from pincite._web.visit import Visit

routes = Routes()


@routes.get("/docs", None)
def reference(visit: Visit) -> Response:
    document = visit.request.app.state.openapi()
    groups: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            groups[operation["tags"][0]].append(operation | {"method": method.upper(), "path": path})
    return visit.show("reference", groups=groups, schemas=document["components"]["schemas"])
