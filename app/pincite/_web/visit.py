"""One request, as a view sees it: who asks, for what, and how to reply."""

import hashlib
import hmac
from dataclasses import dataclass, field
from typing import Annotated, TypeVar

from pydantic import BaseModel, ConfigDict, Field
from starlette.datastructures import FormData
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse

from pincite._core.model import limits
from pincite._core.model.errors import Unauthenticated
from pincite._core.model.fields import Input
from pincite._core.model.names import nfc
from pincite._schemas import replies
from pincite._store import wiki_admin
from pincite._store.access import tokens
from pincite._store.access.provider_settings import ProviderSettings
from pincite._store.ask import asking
from pincite._store.callers import Caller, Operation, role_of
from pincite._store.compiling import runs
from pincite._store.documents import answer_lists, pages, repins, reviews
from pincite._store.events import webhooks
from pincite._store.judging import decisions
from pincite._store.retraction import retractions
from pincite._store.sources import uploads
from pincite._store.store import Store
from pincite._web import addresses
from pincite._web.templating import environment
from pincite._web.wording import validated

PER_PAGE = 50
_ACTIONS: dict[str, Operation] = {
    "read": pages.get,
    "see answers": answer_lists.list_answers,
    "ask": asking.ask,
    "edit": pages.put,
    "upload": uploads.put_file,
    "compile": runs.start,
    "see held": reviews.list_held,
    "review": reviews.approve,
    "decide": decisions.decide,
    "repin": repins.repin,
    "retract": retractions.retract,
    "create wiki": wiki_admin.put,
    "manage tokens": tokens.list_tokens,
    "manage webhooks": webhooks.add,
}
Number = Annotated[int, Field(ge=1, lt=2**31)]
_Model = TypeVar("_Model", bound=BaseModel)


class Fields(Input):
    """A query or a form. Links pick up parameters on their travels, so unknown ones are passed over."""

    model_config = ConfigDict(extra="ignore")


class _Numbered(Fields):
    name: Number


class Browsing(Fields):
    cursor: str | None = None
    q: str = Field(default="", max_length=limits.QUERY_CHARS)


@dataclass
class Visit:
    request: Request
    signed_in: Caller | None = None
    """On a wiki's screens, with the role that they have in that wiki."""
    secret: str = ""
    """What the browser's cookie holds."""
    form: FormData = field(default_factory=FormData)
    wiki: str = ""
    """Set once the wiki is known to exist, and to be the caller's to see."""
    left_a_record: bool = False
    """Set by a view whose form failed, but was logged as refused. Sending it again must not log it again."""

    @property
    def store(self) -> Store:
        store: Store = self.request.app.state.store
        return store

    @property
    def provider(self) -> ProviderSettings | None:
        provider: ProviderSettings | None = self.request.app.state.provider
        return provider

    @property
    def name(self) -> str:
        return nfc(self.request.path_params["name"])

    def number(self, noun: str) -> int:
        """Return the name in the path, for a thing that is known by a number."""
        return validated(_Numbered, {"name": self.name}, f"The {noun}'s number").name

    @property
    def caller(self) -> Caller:
        if self.signed_in is None:
            raise Unauthenticated("You are not signed in, so nothing was changed. Sign in, then send the form again.")
        return self.signed_in

    @property
    def csrf(self) -> str:
        return hmac.new(self.secret.encode(), b"form", hashlib.sha256).hexdigest()

    def can(self, action: str) -> bool:
        """Return whether to offer one of `_ACTIONS`. The store decides whether it is done."""
        return self.signed_in is not None and self.signed_in.has_role(role_of(_ACTIONS[action]))

    def rejections(self, slug: str | None, which: reviews.Rejected) -> list[replies.ReviewSummary]:
        """Return the rejected drafts to show beside a page. None at all to a role that cannot see drafts."""
        return reviews.list_rejected(self.store, self.caller, self.wiki, slug, which) if self.can("see held") else []

    def query(self, model: type[_Model]) -> _Model:
        return validated(model, {name: value for name, value in self.request.query_params.items() if value}, "The link")

    def posted(self, model: type[_Model], **more: object) -> _Model:
        """The model's own fields of the form. One that was left empty takes its default."""
        given = {name: value for name, value in self.form.items() if value and name in model.model_fields}
        return validated(model, given | more, "The form")

    def typed(self, name: str) -> str:
        """A field as it was sent, to show it again."""
        value = self.form.get(name)
        return value if isinstance(value, str) else ""

    def to(self, section: str = "", name: object = "", **query: object) -> str:
        return addresses.address(self.wiki, section, name, **query)

    def to_citation(self, cited: replies.Citation) -> str:
        return addresses.of_citation(self.wiki, cited)

    def here(self, **changed: object) -> str:
        """This address with other parameters. None drops one."""
        given = self.request.query_params
        return addresses.with_query("", **{name: given.getlist(name) for name in given} | changed) or "?"

    def show(self, template: str, status: int = 200, /, **context: object) -> HTMLResponse:
        shared = {"visit": self, "wiki": self.wiki, "to": self.to, "can": self.can, "address": addresses.address}
        return HTMLResponse(environment.get_template(f"{template}.html").render(shared | context), status)

    def go(self, section: str = "", name: object = "", **query: object) -> RedirectResponse:
        return RedirectResponse(self.to(section, name, **query), 303)
