"""`pincite eval`: its figures, its thresholds, and the sample that the judge scores."""

import secrets
import shutil
import tomllib

import pytest

from pincite._core.contracts import all_contracts
from pincite._core.evaluation.thresholds import Metrics
from tests.support.paths import ROOT
from tests.support.wikis import POLICY, write_folder

EXAMPLES = ROOT / "examples"
REFUNDS = "Refunds take 30 days.^[policy.md:3] Gift cards are final.^[policy.md:4]"
YAML = ".llmwiki/eval/thresholds.yaml"


def page(body, title="Refunds", more="summary: What we refund.\n"):
    return f"---\ntitle: {title}\n{more}---\n\n{body}\n"


def figures(report):
    return {name: report[name] for name in Metrics.model_fields}


@pytest.fixture
def folder(tmp_path):
    """Three prose paragraphs, of which two are cited, by three citations of one source in two."""
    fees = "There is no restocking fee.^[policy.md]\n\nStaff are kind. See [[Refunds]] and [[index]].\n\n- A list item."
    files = {
        "sources/policy.md": POLICY,
        "sources/unused.md": "Nobody cites this.\n",
        "wiki/index.md": "# Index\n",
        "wiki/concepts/refunds.md": page(f"# Refunds\n\n{REFUNDS}"),
        "wiki/concepts/fees.md": page(fees, "Fees"),
    }
    return write_folder(tmp_path, files)


def test_the_figures(offline_cli, folder):
    ran = offline_cli("eval", folder, as_json=True)
    assert (ran.status, ran.json["uncited_sources"]) == (0, ["unused.md"])
    assert figures(ran.json) == {
        "health_score": 100,
        "citation_coverage_percent": pytest.approx(200 / 3),
        "citation_precision_percent": 100,
        "claim_level_citation_rate": 0.667,
        "source_utilization_rate": 0.5,
        "source_warnings_max": 0,
        "verified_claim_rate": 3 / ran.json["counts"]["claims"],
        "citation_support_mean": None,
        "citation_judge_error_max": None,
    }
    assert "2 of 3 paragraphs" in offline_cli("eval", folder).out


@pytest.mark.parametrize(
    ("text", "deducted"),
    [
        (page(f"{REFUNDS}\n\n- Gone.^[gone.md:1-2,4]", "New"), {"broken-citation": 4}),
        (page(f"{REFUNDS} Gone.^[gone.md:1, gone.md:4]", "New"), {"broken-citation": 8}),
        (page(f"{REFUNDS} Far.^[policy.md:10]", "New"), {"broken-citation": 4}),
        (page(f"{REFUNDS} After the last line end.^[policy.md:9]", "New"), {}),
        (page(f"{REFUNDS} Odd.^[policy.md:x] Back.^[policy.md:4-3]", "New"), {"malformed-claim-citation": 2}),
        (page(f"{REFUNDS} Both.^[gone.md:x]", "New"), {"malformed-claim-citation": 1, "broken-citation": 4}),
        (page(f"{REFUNDS} See [[Nowhere]] and [[nowhere|this]].", "New"), {"broken-wikilink": 8}),
        (page(f"{REFUNDS} Write `[[Target]]` and `^[file.md]`.", "New"), {}),
        (page(REFUNDS, "REFUNDS"), {"duplicate-concept": 8}),
        (page(REFUNDS, "New", "summary: x\ncontradictedBy: [fees, {slug: refunds}]\n"), {"contradicted-page": 2}),
        (page(REFUNDS, "New", "summary: x\ncontradictedBy: []\nconfidence: 0.5\nsources: [gone.md]\n"), {}),
        (page(REFUNDS, "New", "confidence: 0.49\n"), {"low-confidence": 1, "missing-summary": 1}),
        (page("Short.", "New", "summary: x\norphaned: true\n"), {"empty-page": 1, "orphaned-page": 1}),
        (page(f"{REFUNDS}\n\nOne.\n\nTwo.\n\nThree.", "New"), {"excess-inferred-paragraphs": 1}),
        (page(f"{REFUNDS} [[Fees]]", "New", "summary: x\nkind: comparison\n"), {"schema-cross-link-minimum": 1}),
        (page("Refunds take 45 days, as a rule of thumb, or so it is said.^[policy.md:2]", "New"), {}),
    ],
)
def test_health(offline_cli, folder, text, deducted):
    report = offline_cli("eval", write_folder(folder, {"wiki/concepts/new.md": text}), as_json=True).json
    kinds = {deduction["kind"] for deduction in report["deductions"]}
    assert {kind: sum(d["points"] for d in report["deductions"] if d["kind"] == kind) for kind in kinds} == deducted
    assert report["health_score"] == 100 - sum(deducted.values())


def test_a_missing_source_lowers_precision_and_verifies_nothing(offline_cli, tmp_path):
    body = "Refunds take 30 days.^[policy.md:3, gone.md] Gift cards are final.^[policy.md:3,4]" + " [[x]]" * 30
    files = {"sources/policy.md": POLICY, "sources/scan.md": b"\xff\xfe\0", "pages/a.md": page(body)}
    report = offline_cli("eval", write_folder(tmp_path, files), as_json=True).json
    assert (report["citation_precision_percent"], report["counts"]["verified_claims"]) == (75, 1)
    assert (report["health_score"], report["source_warnings_max"]) == (0, 1)


def test_line_ends_and_a_bom_change_nothing(offline_cli, folder):
    before = offline_cli("eval", folder, as_json=True).json
    for path in folder.rglob("*.md"):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert offline_cli("eval", folder, as_json=True).json == before


def test_a_folder_and_its_import_agree(cli, folder):
    more = page(f"{REFUNDS} Far.^[policy.md:40] See [[Nowhere]] and `^[unused.md]`.", "New", "contradictedBy: [fees]\n")
    write_folder(folder, {"wiki/concepts/new.md": more, "pincite.toml": "[eval]\nhealth_score = 95\n"})
    name = f"w{secrets.token_hex(4)}"
    assert cli("import", folder, "--wiki", name).status == 0
    stored = cli("eval", "--wiki", name, as_json=True)
    assert (stored.status, stored.json["health_score"]) == (1, 89)
    assert stored.json == cli("eval", folder, as_json=True).json


@pytest.mark.parametrize("example", [EXAMPLES / name for name in sorted(all_contracts())], ids=lambda path: path.name)
def test_they_agree_under_every_contract(cli, example, tmp_path):
    folder, name = shutil.copytree(example, tmp_path / "wiki"), f"w{secrets.token_hex(4)}"
    assert cli("import", folder, "--wiki", name).status == 0
    report = cli("eval", folder, as_json=True).json
    assert (report, report["citation_precision_percent"]) == (cli("eval", "--wiki", name, as_json=True).json, 100)


def test_an_export_keeps_the_thresholds_when_the_policy_has_changed(cli, wiki, folder, tmp_path_factory):
    write_folder(folder, {"pincite.toml": "[eval]\nhealth_score = 95\n"})
    cli("import", folder, "--wiki", wiki.name)
    wiki.call("PUT", "", 200, json={"policy": {"strict": True}})
    cli("export", wiki.name, out := tmp_path_factory.mktemp("out"))
    written = tomllib.loads((out / "pincite.toml").read_text())
    assert (written["eval"], written["policy"]) == ({"health_score": 95}, {"strict": True})


def test_a_link_to_a_held_page_is_not_broken(cli, make_wiki):
    wiki = make_wiki(policy={"hold": ["low-confidence"]})
    wiki.source("policy.md", POLICY)
    wiki.page("fees", page(REFUNDS, "Fees", "confidence: 0.1\n"), 202)
    wiki.page("refunds", page(f"{REFUNDS} See [[Fees]]."))
    report = cli("eval", "--wiki", wiki.name, as_json=True).json
    assert (report["health_score"], report["counts"]["pages"], len(report["notices"])) == (100, 1, 1)


def test_a_stored_wiki_is_measured_as_it_is_now(cli, wiki):
    wiki.source("policy.md", POLICY)
    wiki.page("refunds", page(REFUNDS))
    wiki.source("policy.md", POLICY.replace("30", "14"))
    report = cli("eval", "--wiki", wiki.name, as_json=True).json
    assert (report["verified_claim_rate"], [d["kind"] for d in report["deductions"]]) == (0.5, ["stale-page"])


@pytest.mark.parametrize(
    ("files", "status"),
    [
        ({"pincite.toml": "[eval]\ncitation_coverage_percent = 67\n"}, 1),
        ({"pincite.toml": "[eval]\ncitation_coverage_percent = 66\nhealth_score = 100\nsource_warnings_max = 0\n"}, 0),
        ({YAML: "\ufeff# CI\r\nsource_utilization_rate: 0.6\r\n"}, 1),
        ({YAML: "source_utilization_rate: 0.6\n", "pincite.toml": "[eval]\nsource_utilization_rate = 0.5\n"}, 0),
        ({YAML: "claim_level_citation_rate: 0.7\n", "pincite.toml": "[eval]\nhealth_score = 1\n"}, 1),
        ({YAML: "source_warnings_max: 0\n", "sources/scan.md": b"\xff"}, 1),
        ({YAML: "# none yet\n"}, 0),
    ],
)
def test_thresholds_decide_the_status(offline_cli, folder, files, status):
    ran = offline_cli("eval", write_folder(folder, files))
    assert (ran.status, "failed: " in ran.out) == (status, bool(status))


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"pincite.toml": "[eval]\nhelth_score = 90\n"}, "Did you mean health_score?"),
        ({YAML: "citation_coverage: 90\n"}, "Did you mean citation_coverage_percent?"),
        ({YAML: "source_utilization_rate: 80\n"}, "less than or equal to 1"),
        ({YAML: "health_score: 90%\n"}, "valid number"),
        ({YAML: "health_score: nan\n"}, "health_score"),
        ({YAML: "health_score:\n"}, "valid number"),
        ({YAML: "health_score: 90\nhealth_score: 9\n"}, "twice"),
        ({YAML: "health_score = 90\n"}, "one threshold a line"),
        ({YAML: "health_score: " + "[" * 5000}, "not valid"),
        ({"pincite.toml": "[eval]\nhealth_score = true\n"}, "must be a number"),
    ],
)
def test_a_threshold_that_cannot_be_read_is_an_error(offline_cli, folder, files, said):
    ran = offline_cli("eval", write_folder(folder, files))
    assert (ran.status, said in ran.err) == (2, True), ran.err


def test_a_named_file_replaces_the_wikis_thresholds(offline_cli, folder):
    write_folder(folder, {YAML: "citation_coverage_percent: 99\n", "ci.toml": "health_score = 50\n"})
    report = offline_cli("eval", folder, "--thresholds", folder / "ci.toml", as_json=True).json
    assert [(outcome["name"], outcome["status"]) for outcome in report["thresholds"]] == [("health_score", "passed")]
    assert offline_cli("eval", folder, "--thresholds", folder / "absent.yaml").status == 2


def test_a_threshold_is_never_passed_unmeasured(offline_cli, folder, monkeypatch):
    write_folder(folder, {YAML: "citation_support_mean: 1.5\n"})
    fast = offline_cli("eval", folder, as_json=True)
    assert (fast.status, fast.json["thresholds"][0]["status"]) == (0, "skipped")
    assert "citation_support_mean was not checked" in fast.err
    monkeypatch.setenv("PINCITE_JUDGE", "none")
    full = offline_cli("eval", folder, "--suite", "full")
    assert (full.status, "PINCITE_JUDGE" in full.err) == (2, True)


def test_a_failing_judge_fails_the_run(offline_cli, folder, judge_endpoint):
    judge_endpoint.status = 401
    assert offline_cli("eval", folder, "--suite", "full").status == 2
    write_folder(folder, {YAML: "citation_support_mean: 0\ncitation_judge_error_max: 2\n"})
    ran = offline_cli("eval", folder, "--suite", "full", as_json=True)
    assert (ran.status, [outcome["status"] for outcome in ran.json["thresholds"]]) == (1, ["failed", "failed"])


@pytest.mark.parametrize("stored", [False, True])
def test_a_second_run_judges_only_new_pairs(cli, tmp_path, judge_endpoint, stored):
    facts = [f"Shelf {number} holds spoons." for number in range(60)]
    write_folder(tmp_path, {"sources/shelves.md": "\n".join(facts)})
    name = f"w{secrets.token_hex(4)}"

    def run(numbers, *options):
        write_folder(tmp_path, {f"pages/p{n}.md": page(f"{facts[n]}^[shelves.md:{n + 1}]", n) for n in numbers})
        if stored:
            with pytest.MonkeyPatch.context() as patch:
                patch.delenv("PINCITE_JUDGE")
                patch.delenv("PINCITE_JUDGE_URL")
                assert cli("import", tmp_path, "--wiki", name).status == 0
        judge_endpoint.asked.clear()
        what = ["--wiki", name] if stored else [tmp_path]
        report = cli("eval", *what, "--suite", "full", "--sample", 10, *options, as_json=True).json
        assert report["citation_support_mean"] == 2
        return {j["claim"] for j in report["support"]["judgements"]}, {asked["claim"] for asked in judge_endpoint.asked}

    first, asked = run(range(30))
    assert (len(first), asked) == (10, first)
    assert run([]) == (first, set())
    second, asked = run(range(30, 60))
    assert asked == second - first
    assert set() < asked <= set(facts[30:])
    assert run([], "--seed", 1)[0] != second


def test_a_spoilt_cache_is_made_again(offline_cli, folder, judge_endpoint):
    write_folder(folder, {".pincite-verdicts.json": '{"x": {"y": 7}}'})
    first, second = (offline_cli("eval", folder, "--suite", "full", as_json=True).json for _ in range(2))
    assert (len(first["notices"]), first["support"]["new"]) == (1, 3)
    assert (second["notices"], second["support"]["cached"]) == ([], 3)
