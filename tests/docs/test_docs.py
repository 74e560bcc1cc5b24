"""The docs say what the code does."""

import os
import re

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


def pages():
    return [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]


def without_code_blocks(page):
    return re.sub(r"(?ms)^```.*?^```$", "", doc(page))


def links(page):
    """Return the file and the anchor of each link that stays in the repository."""
    prose = re.sub(r"`[^`]*`", "", without_code_blocks(page))
    found = []
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", prose):
        path, _, anchor = target.partition("#")
        found.append(((page.parent / (path or page.name)).resolve(), anchor))
    return found


def anchors(page):
    """Return the anchors that GitHub gives to the page's headings."""
    headings = re.findall(r"(?m)^#+ (.*)", without_code_blocks(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    broken = [
        (page.name, target.name, anchor)
        for page in pages()
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_the_index_lists_every_page():
    index = ROOT / "docs" / "README.md"
    listed = {target for target, _ in links(index)}
    assert [page for page in (ROOT / "docs").rglob("*.md") if page != index and page.resolve() not in listed] == []


def test_the_policy_reference_lists_the_rules_that_can_be_lowered():
    written = doc("docs/reference/policy.md").partition(GENERATED)[0]
    names = [name for name, rule in all_rules().items() if rule.reads_meaning]
    expected = written + GENERATED + "\n" + "".join(f"- [`{name}`](rules.md#{name})\n" for name in names)
    if os.environ.get("UPDATE_DOCS"):
        (ROOT / "docs/reference/policy.md").write_text(expected, encoding="utf-8")
    assert doc("docs/reference/policy.md") == expected


def test_the_guide_to_reviews_names_the_rules_that_can_be_accepted():
    [sentence] = re.findall(r"`--accept RULE` accepts[^.]*", doc("docs/how-to/review-held-drafts.md"))
    named = {name for name in all_rules() if f"`{name}`" in sentence}
    assert named == {name for name, rule in all_rules().items() if rule.acceptable}
