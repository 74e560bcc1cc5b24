"""An edge as it arrives: a subject, a predicate and an object, with their support."""

from pydantic import ConfigDict, Field

from pincite._core.inputs.claims import ClaimInput, Support
from pincite._core.model.draft import Draft
from pincite._core.model.edge_ids import Node, edge_id
from pincite._core.model.fields import Input
from pincite._core.model.names import path_name


class EdgeInput(Input):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {"subject": "Dana", "predicate": "signed", "object": "Waiver7", "support": {"chunks": ["doc://w7#L2"]}}
            ]
        }
    )

    subject: Node
    predicate: Node
    object: Node
    support: Support = Field(default_factory=Support)

    @property
    def id(self) -> str:
        return path_name(edge_id(self.subject, self.predicate, self.object), "edge id")

    def draft(self) -> Draft:
        claim = ClaimInput(text=f"{self.subject} {self.predicate} {self.object}", support=self.support).parsed()
        return Draft("edge", None, self.model_dump_json(exclude_defaults=True), claims=[claim], structured=True)
