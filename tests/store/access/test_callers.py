"""Every operation of the store checks its caller, and doors have no other way in."""

import ast
import importlib
import inspect
import pkgutil

import pytest

from pincite import _store
from pincite._core.model.errors import Forbidden
from pincite._core.model.roles import ROLES
from pincite._store.access import sessions
from pincite._store.callers import Caller, role_of
from pincite._store.reports import audit
from tests.support.paths import ROOT

MODULES = [importlib.import_module(found.name) for found in pkgutil.walk_packages(_store.__path__, "pincite._store.")]
OPERATIONS = {
    f"{module.__name__.removeprefix('pincite._store.')}.{name}": function
    for module in MODULES
    for name, function in vars(module).items()
    if inspect.isfunction(function) and function.__module__ == module.__name__ and "role" in vars(function)
}
# What a door calls before it knows who is asking, and the one count that /metrics shows to anyone.
WITHOUT_A_CALLER = {"authenticate", "begin", "admit", "find", "end", "accept", "queue_size"}


@pytest.mark.parametrize("name", OPERATIONS)
def test_an_operation_refuses_a_lower_role_and_another_wiki_before_it_does_anything(name):
    operation, no_store = OPERATIONS[name], None
    role = role_of(operation)
    for lower in ROLES[: ROLES.index(role)]:
        with pytest.raises(Forbidden, match=f"needs the role {role}"):
            operation(no_store, Caller("someone", lower), "shop")
    if "wiki" in inspect.signature(operation).parameters:
        for asked in ("shop", None):
            with pytest.raises(Forbidden, match="'other' alone"):
                operation(no_store, Caller("someone", "admin", "other"), asked)


def test_what_reaches_every_wiki_is_refused_to_the_admin_of_one(store):
    caller = Caller("someone", "admin", "other")
    with pytest.raises(Forbidden):
        audit.run_sql(store, caller, "SELECT 1")
    with pytest.raises(Forbidden):
        sessions.invite(store, caller)


def store_functions_named_in(path):
    tree = ast.parse(path.read_text(encoding="utf-8"))
    imported = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("pincite._store"):
            for alias in node.names:
                imported[alias.asname or alias.name] = getattr(importlib.import_module(node.module), alias.name)
    found = list(imported.values())
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
            found.append(getattr(imported.get(node.value.id), node.attr, None))
    return {each for each in found if inspect.isfunction(each)}


@pytest.mark.parametrize("door", ["_cli", "_rest", "_mcp", "_web"])
def test_a_door_reaches_the_store_only_through_operations(door):
    called = set().union(*map(store_functions_named_in, (ROOT / "app" / "pincite" / door).glob("*.py")))
    with_the_store = {each for each in called if {"store", "tx"} & set(inspect.signature(each).parameters)}
    assert with_the_store & set(OPERATIONS.values())
    assert {each.__name__ for each in with_the_store - set(OPERATIONS.values())} <= WITHOUT_A_CALLER
