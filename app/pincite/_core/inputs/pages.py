"""A page that arrives as JSON."""

from typing import Any

import yaml
from pydantic import ConfigDict, Field

from pincite._core.contracts import Contract
from pincite._core.inputs.claims import EXAMPLE_CLAIM, ClaimInput
from pincite._core.markdown.pages import read_frontmatter
from pincite._core.model import limits
from pincite._core.model.draft import Draft, Fault
from pincite._core.model.errors import InvalidInput
from pincite._core.model.fields import Input, Label
from pincite._core.model.text import Text


class PageInput(Input):
    model_config = ConfigDict(json_schema_extra={"examples": [{"title": "Refunds", "claims": [EXAMPLE_CLAIM]}]})

    title: Label
    claims: list[ClaimInput] = Field(max_length=limits.CLAIMS)
    sources: list[str | dict[str, Any]] | None = Field(default=None, description="Pins, as in frontmatter.")
    source_paths: list[str] | None = None
    source_git_blobs: dict[str, str] | None = None

    def draft(self, slug: str, contract: Contract) -> Draft:
        claims = [claim.parsed() for claim in self.claims]
        draft = Draft("page", slug, self.model_dump_json(exclude_defaults=True), claims=claims, structured=True)
        draft.frontmatter = self._frontmatter()
        try:
            read_frontmatter(draft, Text(draft.frontmatter), contract)
        except InvalidInput as error:
            draft.faults.append(Fault("page-unreadable", str(error)))
        return draft

    def _frontmatter(self) -> str:
        fields = self.model_dump(exclude={"claims"}, exclude_none=True)
        return f"---\n{yaml.safe_dump(fields, allow_unicode=True, sort_keys=False, width=10**9)}---\n"
