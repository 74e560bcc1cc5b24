"""The docs say what the code does."""

import os
import re
import subprocess
import sys
from pathlib import Path

import typer

from pincite._cli.app import app
from pincite._core.rules.registry import all_rules
from tests.support.paths import ROOT

GENERATED = "<!-- Generated from app/pincite/_core/rules/ -->\n"


def doc(name):
    return (ROOT / name).read_text(encoding="utf-8")


def test_the_rule_reference_is_current():
    written = doc("docs/reference/rules.md").partition(GENERATED)[0]
    expected = "\n".join([written + GENERATED, *(rule.as_markdown() for rule in all_rules().values())])
    if os.environ.get("UPDATE_DOCS"):
        (ROOT / "docs/reference/rules.md").write_text(expected, encoding="utf-8")
    assert doc("docs/reference/rules.md") == expected


def test_every_command_is_documented():
    def names(command, path):
        children = getattr(command, "commands", {})
        return [name for key, child in children.items() for name in names(child, f"{path} {key}")] or [path]

    assert [
        name for name in names(typer.main.get_command(app), "pincite") if f"`{name}" not in doc("docs/reference/cli.md")
    ] == []


def test_every_route_and_audit_view_is_documented(client, wiki):
    for path, methods in client.get("/openapi.json").json()["paths"].items():
        for method in methods:
            assert f"`{method.upper()} {path.replace('/v1/wikis/{wiki}', 'W')}`" in doc("docs/reference/rest.md")
    with wiki.sql() as (connection, _):
        for (view,) in connection.execute("SELECT viewname FROM pg_views WHERE schemaname = 'audit'"):
            assert f"`audit.{view}`" in doc("docs/reference/audit-views.md")


def test_links_lead_somewhere():
    for page in (ROOT / "README.md", *(ROOT / "docs").rglob("*.md")):
        prose = re.sub(r"(?s)```.*?```|`[^`]*`", "", doc(page))
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", prose):
            assert (page.parent / target).exists(), (page.name, target)


def test_the_readmes_example_runs(store, tmp_path):
    [script] = re.findall(r"(?s)<!-- tested -->\n```sh\n(.*?)```", doc("README.md"))
    environment = {"PINCITE_DATABASE_URL": store.database.url, "PINCITE_EMBEDDER": "none"}
    environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["sh", "-ec", script], cwd=tmp_path, env=os.environ | environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "[verified]" in done.stdout
    assert "Withdrawn by Legal." in done.stdout
