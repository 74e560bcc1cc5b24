"""Who is acting, and the check that every operation of the store makes of them.

An operation is a function that a door calls. It takes the store, the caller and, if it concerns one, the wiki's name:

    @operation("editor")
    def archive(store: Store, caller: Caller, wiki: str, slug: str) -> None: ...

The role is stated there and nowhere else. A door that wants to turn a request away before it reads a large body asks
`role_of` the operation that it is about to call.
"""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from functools import wraps
from typing import TYPE_CHECKING, Any, Concatenate, NamedTuple, ParamSpec, TypeVar

from pincite._core.model.errors import Forbidden
from pincite._core.model.names import nfc
from pincite._core.model.roles import ROLES, Role

if TYPE_CHECKING:  # so that a command which needs no database does not import its driver
    from pincite._store.store import Store

Operation = Callable[..., Any]
_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


class Grant(NamedTuple):
    """A role in one wiki, or with None in every wiki."""

    role: Role
    wiki: str | None


def strongest(grants: Iterable[Grant]) -> Grant:
    return max(grants, key=lambda grant: (ROLES.index(grant.role), grant.wiki is None))


@dataclass(frozen=True)
class Caller:
    """A token has one role and reach. A person may have several `grants`, and acts under one of them at a time."""

    author: str
    """The name that history records. A token's or a person's has its id, so no two share one."""
    role: Role
    wiki: str | None = None
    """The one wiki that it reaches. None for every wiki."""
    expires_at: datetime | None = None
    earlier_authors: tuple[str, ...] = ()
    """Those of the tokens that its own has replaced, or a person's under earlier names."""
    grants: tuple[Grant, ...] = ()
    """All that a person may do. `role` and `wiki` are always one of these."""

    def within(self, wiki: str | None) -> "Caller":
        """Return the caller under its strongest grant for the wiki, or with None for every wiki at once.

        With no such grant it stays as it is, and so fails `require` or `require_every_wiki`.
        """
        covering = [grant for grant in self.grants if grant.wiki in (None, wiki and nfc(wiki))]
        if not covering:
            return self
        grant = strongest(covering)
        return replace(self, role=grant.role, wiki=grant.wiki)

    def reach(self, role: Role) -> list[str] | None:
        """Return the wikis in which the caller has the role. None means every wiki."""
        grants = self.grants or [Grant(self.role, self.wiki)]
        wikis = {grant.wiki for grant in grants if ROLES.index(grant.role) >= ROLES.index(role)}
        if None in wikis:
            return None
        return sorted(filter(None, wikis))

    @property
    def own_authors(self) -> list[str]:
        """Return the authors whose writes are the caller's own."""
        return [*self.earlier_authors, self.author]

    @property
    def answer_authors(self) -> list[str] | None:
        """Return the authors whose questions, answers and refused answers the caller may read. None means everyone."""
        if self.has_role("reviewer"):
            return None
        return self.own_authors if self.has_role("app") else []

    def has_role(self, role: Role) -> bool:
        return ROLES.index(self.role) >= ROLES.index(role)

    def require(self, role: Role, wiki: str | None) -> None:
        """Raise `Forbidden` unless the caller has the role, and reaches the wiki if one is named."""
        acting = self if wiki is None else self.within(wiki)
        if wiki is not None and acting.wiki not in (None, nfc(wiki)):
            raise self._out_of_reach()
        if not acting.has_role(role):
            raise acting.lacks(role)

    def lacks(self, role: Role, what: str = "This") -> Forbidden:
        whose = "your" if self.grants else "the token's"
        return Forbidden(f"{what} needs the role {role}, and {whose} role is {self.role}.")

    def require_every_wiki(self) -> None:
        if self.wiki is not None:
            raise self._out_of_reach()

    def _out_of_reach(self) -> Forbidden:
        if self.grants:
            return Forbidden("That is outside the wikis in which your groups let you do it.")
        return Forbidden(f"This token is for the wiki {self.wiki!r} alone.")


def operation(
    role: Role,
) -> Callable[
    [Callable[Concatenate["Store", Caller, _Arguments], _Result]],
    Callable[Concatenate["Store", Caller, _Arguments], _Result],
]:
    """Make a function check its caller first: the role, and the reach if its third parameter is `wiki`.

    A `wiki` of None means every wiki. The function gets the caller as it acts there. One with no such parameter limits
    itself to `caller.reach`.
    """

    def decorate(
        function: Callable[Concatenate["Store", Caller, _Arguments], _Result],
    ) -> Callable[Concatenate["Store", Caller, _Arguments], _Result]:
        takes_wiki = list(inspect.signature(function).parameters)[2:3] == ["wiki"]

        @wraps(function)
        def checked(store: "Store", caller: Caller, /, *args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
            wiki: Any = None
            if takes_wiki:
                wiki = args[0] if args else kwargs.get("wiki")
                caller = caller.within(wiki)
                if wiki is None:
                    caller.require_every_wiki()
            caller.require(role, wiki)
            return function(store, caller, *args, **kwargs)

        vars(checked)["role"] = role
        return checked

    return decorate


def role_of(function: Operation) -> Role:
    """Return the least role that may call an operation."""
    role: Role = vars(function)["role"]
    return role
