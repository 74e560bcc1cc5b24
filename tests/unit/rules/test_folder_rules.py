"""The container, figures published elsewhere, and lint in CI."""

import json
import shlex

import pytest
import yaml

from pincite._core.language.figures import figures
from tests.support.paths import ROOT
from tests.support.wikis import rules_of, write_folder


def wiki_files(*names):
    size = len(names)
    return {
        "sources/a.md": "Parks cost 1200.\n",
        "index.md": f"**Start here.** 1 topic hub, {size} content pages.\n\n"
        f"[Libs](hubs/libs.md) -- prints 20 pages (a, b) ({size} pages; more soon)\n\nIt scans 9 pages a minute.\n"
        "Each page links 2 hubs at most. Split a hub at 20 content pages.\n- 30 pages of it are scans.\n",
        "hubs/libs.md": "# Libs\n\n"
        + "".join(f"[{name}](../pages/{name}.md) -- see [[{names[0]}]]\n" for name in names),
    } | {f"pages/{name}.md": "---\nhubs: [libs]\n---\nParks cost money. ^[a.md:1]\n" for name in names}


def test_moving_a_page_reports_every_count_left_behind(cli, wiki, tmp_path):
    old, new = write_folder(tmp_path / "old", wiki_files("a", "b")), write_folder(tmp_path / "new", wiki_files("c"))
    assert [cli("lint", folder, as_json=True).json["findings"] for folder in (old, new)] == [[], []]
    (old / "pages/b.md").rename(new / "pages/b.md")
    left, arrived = (cli("lint", folder, as_json=True).json["findings"] for folder in (old, new))
    assert [(f["page"], f["line"], f["suggestion"]) for f in left] == [
        ("hubs/libs", 4, None),
        ("index", 1, "1"),
        ("index", 3, "1"),
    ]
    assert [(f["page"], f["line"]) for f in arrived] == [("index", 1), ("b", 2)]
    imported = cli("import", new, "--wiki", wiki.name, as_json=True)
    assert (imported.status, imported.json["refused"], imported.json["findings"]) == (1, [], arrived)


@pytest.mark.parametrize(
    "line", ["## [L](hubs/libs.md) (5 pages)", "- All: [L](hubs/libs.md) (5 pages)", "| [L](hubs/libs.md) | 5 pages |"]
)
def test_other_spellings_of_a_hubs_count(offline_cli, tmp_path, line):
    write_folder(tmp_path, wiki_files("a") | {"index.md": line})
    assert [finding["suggestion"] for finding in offline_cli("lint", tmp_path, as_json=True).json["findings"]] == ["1"]


def test_llmwikis_own_total(offline_cli, tmp_path):
    files = {
        "sources/a.md": "A.",
        "wiki/concepts/a.md": "A. ^[a.md]",
        "wiki/index.md": "_2 pages | Generated 2026-04-06_",
    }
    assert rules_of(offline_cli("lint", write_folder(tmp_path, files), as_json=True).json["findings"]) == [
        "index-count"
    ]


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("1,200", "1200.0", True),
        ("$1.2m", "1.2 million", True),
        ("12%", "12 percent", True),
        ("12%", "12", False),
        ("-3", "3", False),
    ],
)
def test_figures_compare_by_value(one, other, same):
    assert ([f.value for f in figures(one)] == [f.value for f in figures(other)]) == same


class TestManifest:
    SOURCE = "The 14 parks cost $1200, up 12%."
    PAGE = (
        "# Parks\n\n## Cost\n\nParks cost $1200, up 12 percent. ^[a.md:1]\n\n## Size\n\nThere are 14 parks. ^[a.md:1]\n"
    )
    REPORT = (
        "# 1. Report for 2026\n\n1. Parks cost $1,200 (12%), as Table 2 and [Q3](https://example.com/9) show.[^4]\n"
    )

    def lint(self, cli, root, wiki="parks", report=REPORT, **changes):
        entry = {"wiki": wiki, "wiki_page": "parks", "section": "Cost"}
        claims = [entry | {"figure": 1200}, entry | {"figure": "12%"} | changes]
        manifest = {"deliverable": "report.md", "claims": claims, "allowed_non_figures": ["2026", "Table 2"]}
        write_folder(root, {"provenance.json": "\ufeff" + json.dumps(manifest), "report.md": report})
        ran = cli("lint", "--manifest", root / "provenance.json", as_json=True)
        assert ran.status == bool(ran.json["findings"])
        return rules_of(ran.json["findings"])

    def test_a_folder(self, offline_cli, tmp_path):
        write_folder(tmp_path / "parks", {"sources/a.md": self.SOURCE, "pages/parks.md": self.PAGE})
        assert self.lint(offline_cli, tmp_path) == []
        assert self.lint(offline_cli, tmp_path, report=self.REPORT + "There are 2 more.") == ["figure-unlisted"]
        assert self.lint(offline_cli, tmp_path, report="In mid-2019, eight cost $1,200.") == []
        for report in ("It cost $1,200 million.", "It rose 1,200 percent."):
            assert self.lint(offline_cli, tmp_path, report=report) == ["figure-unlisted"]
        assert self.lint(offline_cli, tmp_path, report="It cost €1,200.", figure="€1,200") == ["figure-moved"]
        for changes in ({"section": "Size"}, {"section": "Gone"}, {"wiki_page": "gone"}):
            assert self.lint(offline_cli, tmp_path, **changes) == ["figure-moved"]
        offline_cli("repin", tmp_path / "parks")
        write_folder(tmp_path / "parks", {"sources/a.md": "Parks cost $900."})
        assert self.lint(offline_cli, tmp_path) == ["citation-stale"] * 2

    def test_a_stored_wiki(self, cli, wiki, tmp_path):
        wiki.source("a.md", self.SOURCE)
        wiki.page("parks", self.PAGE)
        assert self.lint(cli, tmp_path, wiki.name) == []
        wiki.retract("a.md")
        assert self.lint(cli, tmp_path, wiki.name) == ["source-retracted"] * 2
        assert self.lint(cli, tmp_path, "nowhere") == ["figure-moved"] * 2


def test_github_annotations_keep_users_text_as_text(offline_cli, tmp_path, monkeypatch):
    monkeypatch.chdir(write_folder(tmp_path, {"w/pages/a,b.md": "One. ^[100%.md:\n::x]\n"}))
    [line] = offline_cli("lint", "w", "--format", "github").out.splitlines()
    assert line.startswith("::error file=w/pages/a%2Cb.md,line=1,col=6,title=citation-malformed::")


def test_the_pre_commit_hook_lints_the_repository(offline_cli, tmp_path, monkeypatch):
    [hook] = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    monkeypatch.chdir(write_folder(tmp_path, {"pages/p.md": "One. ^[gone.md]"}))
    assert offline_cli(*shlex.split(hook["entry"])[1:], *hook["args"]).status == 1
