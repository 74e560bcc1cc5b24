"""Whatever rewrites a page keeps each claim with all its citations, whether the page came as Markdown or as JSON."""

import json
import random

import pytest

from tests.support.wikis import claim, read_folder, rules_of

FACTS = ["Refunds take 30 days.", "Gift cards are final.", "Shipping is free.", "Returns need a receipt."]
FEE = "The handling fee is small."
# Text that Markdown would read as something else, or as several claims, or as none.
SHAPES = [
    "{}",
    "{}",
    "{} It says so.",
    "- {}",
    "# {}",
    "1. {}",
    "{} [x] `y` <think> a | b ^[c]",
    "Note:\n\n{}",
    "{} So:",
]


def text_of(facts):
    return "\n".join(facts) + "\n"


def prepare(wiki):
    """Store the sources, and claims and an edge to cite through. Return the ids of those claims."""
    wiki.source("a.md", text_of([*FACTS, FEE]))
    wiki.source("b.md", text_of(FACTS))
    paragraphs = [
        "Shipping is free. ^[b.md:3]",
        "Shipping is free, on the whole.[^1]",
        "Refunds take about 90 days. ^[b.md:1]",
        "Gift cards are final. ^[b.md:99]",
        "Refunds take 30 days. ^[b.md:1] ^[a.md:1]",
        "[^1]: [synthesis] `b.md:3`",
    ]
    cited = wiki.page("base", "\n\n".join(paragraphs))["claims"]
    assert [each["reason"] for each in cited] == [None, "synthesis", "figure-unsupported", "range-out-of-bounds", None]
    support = {"claims": [cited[1]["claim_id"]]}
    wiki.post("/edges", {"subject": "Shipping", "predicate": "is", "object": "free", "support": support})
    return [each["claim_id"] for each in cited]


def json_page(chance, through):
    claims = [claim(FEE, "doc://a.md#L5")]
    for _ in range(chance.randint(2, 6)):
        line = chance.randrange(len(FACTS))
        ref = f"doc://{chance.choice('ab')}.md"
        quoted = {"ref": ref, "quote": FACTS[line]}
        made = claim(chance.choice(SHAPES).format(FACTS[line]), chance.choice([f"{ref}#L{line + 1}", quoted]))
        if chance.random() < 0.4:
            made["support"]["claims"] = chance.sample(through, chance.randint(1, 2))
        if chance.random() < 0.3:
            made["support"]["graph_edges"] = ["Shipping-is-free"]
        if chance.random() < 0.15:
            made["support"] = {}
        if chance.random() < 0.2:
            made["unverified"] = True
        claims += [made] * chance.choice([1, 1, 1, 2])
    chance.shuffle(claims)
    return {"title": "P", "claims": claims}


def markdown_page(chance, through):
    blocks, notes = [f"{FEE} ^[a.md:5]"], []
    for number in range(chance.randint(2, 6)):
        line = chance.randrange(len(FACTS))
        place = f"{chance.choice('ab')}.md:{line + 1}"
        note = chance.choice([None, None, f"[synthesis] `{place}`", f'{place} — "{FACTS[line]}"'])
        notes += [f"[^{number}]: {note}"] if note else []
        marker = f"[^{number}]" if note else chance.choice([f" ^[{place}]", f" ^[{place}] ^[b.md:{line + 1}]", ""])
        blocks.append(chance.choice(["{}", "- {}", "It is so. {}"]).format(FACTS[line]) + marker)
    chance.shuffle(blocks)
    return "\n\n".join(["# P", *blocks, *notes]) + "\n"


def meaning(page):
    """Return all that a claim says and rests on, less the versions and offsets that a repin moves."""
    return [
        (
            each["text"],
            each["status"],
            each["reason"],
            [
                (cited["source_id"], cited["quote"], cited["status"], cited["via_claim"], cited["edge_path"])
                for cited in each["citations"]
            ],
        )
        for each in page["claims"]
    ]


def repin(wiki, confirm=True):
    items = wiki.post("/repins", {"page": "p"}, 200, dry_run=True)["items"]
    report = wiki.post("/repins", {"page": "p", "accept": [item["id"] for item in items if confirm]}, 200)
    assert report["notices"] == []
    return report["items"]


def with_the_new_fee(claims):
    return json.loads(json.dumps(claims).replace(f'"a.md", "{FEE}"', f'"a.md", "{FEE[:-1]} for now."'))


@pytest.mark.parametrize("make_page", [markdown_page, json_page])
@pytest.mark.parametrize("seed", [*range(4), 11, 30, 62, 64])
def test_every_rewrite_keeps_each_claim_with_all_its_citations(wiki, make_wiki, cli, tmp_path, make_page, seed):
    page = make_page(random.Random(seed), prepare(wiki))
    landed = wiki.page("p", page)
    expected = json.loads(json.dumps(meaning(landed)))

    def now(of=wiki):
        return json.loads(json.dumps(meaning(of.get("/pages/p"))))

    # What it cited through may go, and a re-audit and a save of its Markdown still find it the same.
    wiki.call("DELETE", "/pages/base", 204)
    wiki.call("DELETE", "/edges/Shipping-is-free", 204)
    audited = cli("lint", "--wiki", wiki.name, as_json=True).json["findings"]
    assert {(f["rule"], f["claim"]) for f in audited} == {(f["rule"], f["claim"]) for f in landed["findings"]}
    saved = wiki.page("p", landed["markdown"])
    assert (saved["revision"], saved["notices"]) == (1, landed["notices"])

    wiki.source("a.md", text_of(["New terms.", *FACTS, f"{FEE[:-1]} for now."]))
    assert "confirmed" in [item["state"] for item in repin(wiki)]
    expected = with_the_new_fee(expected)
    assert now() == expected

    wiki.call("PUT", "", 200, json={"policy": {"hold": ["all"]}})
    held = wiki.post("/merges", {"slug": "p", "contributions": ["## More\n\nNew terms. ^[a.md:1]"]}, 202)
    wiki.post(f"/reviews/{held['id']}/approve", {}, 200)
    expected.append(["New terms.", "verified", None, [["a.md", "New terms.", "verified", None, None]]])
    assert now() == expected

    assert cli("export", wiki.name, tmp_path).status == 0
    assert cli("lint", tmp_path).status == 0
    copy = make_wiki(policy={"hold": ["all"]})
    assert cli("import", tmp_path, "--wiki", copy.name, as_json=True).json["held"] == ["p"]
    copy.post(f"/reviews/{copy.get('/reviews')['items'][0]['id']}/approve", {}, 200)
    assert now(copy) == expected

    # The folder is repinned by itself, and imported over the page that it came from.
    (tmp_path / "sources/a.md").write_text(text_of(["Newer terms.", "New terms.", *FACTS, f"{FEE[:-1]} for now."]))
    assert cli("repin", tmp_path).status == 0
    for target in (wiki, copy):
        target.call("PUT", "", 200, json={"policy": {}})
        assert cli("import", tmp_path, "--wiki", target.name, "--overwrite").status == 0
        assert now(target) == expected
    assert cli("verify", wiki.name).status == cli("verify", copy.name).status == 0


@pytest.fixture
def through_a_synthesis(wiki):
    wiki.source("a.md", "Refunds take 30 days.")
    wiki.source("b.md", "Shipping is free.")
    [cited] = wiki.page("q", "Shipping is free.[^1]\n\n[^1]: [synthesis] `b.md:1`")["claims"]
    both = claim("Refunds take 30 days and shipping is free.", "doc://a.md#L1", claims=[cited["claim_id"]])
    return wiki.page("p", {"title": "P", "claims": [both, claim("Refunds take 30 days.", "doc://a.md#L1")]})


def as_an_earlier_release_stored_it(wiki):
    with wiki.sql(as_owner=True) as (connection, wiki_id):
        connection.execute("SET session_replication_role = replica")
        unset = "from_json = NULL, declared_unverified = NULL, inherited_reason = NULL"
        connection.execute(f"UPDATE claims SET {unset} WHERE wiki_id = %s", [wiki_id])


@pytest.mark.parametrize("stored_earlier", [False, True])
def test_a_repinned_page_is_still_reached_by_a_retraction(wiki, through_a_synthesis, stored_earlier):
    if stored_earlier:
        as_an_earlier_release_stored_it(wiki)
    wiki.source("a.md", "Refunds take 30 days at most.")
    repin(wiki)
    assert wiki.statuses("p") == ["unverified", "verified"]
    assert wiki.retract("b.md")["pages"] == ["p", "q"]
    assert [hit["text"] for hit in wiki.search("shipping")] == []


def test_an_earlier_releases_rows_say_which_claims_were_declared_unverified(wiki, cli):
    wiki.source("a.md", "Refunds take 30 days.")
    declared = claim("Refunds take 30 days.", "doc://a.md#L1") | {"unverified": True}
    landed = wiki.page("p", {"title": "P", "claims": [declared, claim("Ask us."), claim("Hm.") | {"unverified": True}]})
    as_an_earlier_release_stored_it(wiki)
    assert [f["claim"] for f in cli("lint", "--wiki", wiki.name, as_json=True).json["findings"]] == [1]
    assert meaning(wiki.page("p", landed["markdown"] + "\n")) == meaning(landed)


def test_a_citation_through_a_claim_is_repinned_and_proves_no_more_for_it(wiki, through_a_synthesis):
    before = through_a_synthesis["claims"][0]
    wiki.source("b.md", "Shipping is free here.")
    assert [item["state"] for item in repin(wiki)] == ["confirmed"]
    after = wiki.get("/pages/p")["claims"][0]
    assert (after["claim_id"], after["reason"]) == (before["claim_id"], "synthesis")
    assert after["citations"][1]["quote"] == "Shipping is free here."
    assert after["citations"][1]["via_claim"] == before["citations"][1]["via_claim"]


def test_a_finding_that_a_reviewer_accepted_stays_accepted(wiki, cli):
    wiki.call("PUT", "", 200, json={"policy": {"hold": ["provenance-violating"]}})
    wiki.source("a.md", "Refunds take 30 days.\nGift cards are final.\n")
    claims = [claim("Refunds take 45 days.", "doc://a.md#L1"), claim("Gift cards are final.", "doc://a.md#L2")]
    held = wiki.page("p", {"title": "P", "claims": claims}, 202)
    wiki.post(f"/reviews/{held['id']}/approve", {"accept": ["figure-unsupported"], "reason": "In winter."}, 200)
    assert cli("lint", "--wiki", wiki.name).status == 0
    wiki.source("a.md", "Refunds take 30 days.\nGift cards are always final.\n")
    repin(wiki)
    assert [each["reason"] for each in wiki.get("/pages/p")["claims"]] == ["overridden", None]


def test_editing_a_claims_paragraph_makes_it_markdown_and_says_so(wiki, through_a_synthesis):
    edited = wiki.page("p", through_a_synthesis["markdown"].replace(" and shipping is free", " in all"))
    assert [cited["source_id"] for cited in edited["claims"][0]["citations"]] == ["a.md"]
    assert any("sent as JSON" in notice for notice in edited["notices"])


def test_a_citation_that_the_markdown_does_not_show_still_refuses_a_save(wiki, through_a_synthesis):
    wiki.retract("b.md")
    [finding] = wiki.page("p", through_a_synthesis["markdown"] + "\n## More\n", 422)["findings"]
    assert (finding["rule"], finding["line"]) == ("source-retracted", 5)


def test_a_paragraph_that_is_commented_out_is_no_claim(wiki, through_a_synthesis):
    markdown = through_a_synthesis["markdown"].replace(
        "\nRefunds take 30 days and", "\n<!--\n\nRefunds take 30 days and"
    )
    edited = wiki.page("p", markdown.replace("\nRefunds take 30 days. ^", "\n-->\n\nRefunds take 30 days. ^"))
    assert [each["text"] for each in edited["claims"]] == ["Refunds take 30 days."]


def test_a_lock_has_format_2_only_if_it_has_json_claims_and_they_follow_a_rename(
    wiki, through_a_synthesis, cli, tmp_path
):
    cli("export", wiki.name, tmp_path / "with")
    assert json.loads(read_folder(tmp_path / "with")["pincite.lock"])["format"] == 2
    [path] = (tmp_path / "with").rglob("p.md")
    path.rename(path.with_name("renamed.md"))
    assert cli("repin", tmp_path / "with").status == 0
    assert cli("import", tmp_path / "with", "--wiki", wiki.name).status == 0
    assert meaning(wiki.get("/pages/renamed")) == meaning(through_a_synthesis)

    for slug in ("p", "renamed"):
        wiki.call("DELETE", f"/pages/{slug}", 204)
    cli("export", wiki.name, tmp_path / "without")
    assert json.loads(read_folder(tmp_path / "without")["pincite.lock"])["format"] == 1


def test_a_bare_number_is_a_claim_and_no_list(wiki):
    wiki.source("a.md", "The shop opened in 1984.")
    landed = wiki.page("p", {"title": "P", "claims": [claim("1984.", "doc://a.md#L1")]})
    assert meaning(wiki.page("p", landed["markdown"] + "\n")) == meaning(landed)
    assert rules_of(landed["findings"]) == []


def hidden_and_plain(page):
    """Return the first claim of `through_a_synthesis` as JSON, and another that its Markdown shows alike."""
    first = page["claims"][0]
    through = first["citations"][1]["via_claim"]
    return claim(first["text"], "doc://a.md#L1", claims=[through]), claim(first["text"], "doc://a.md#L1")


def sources_of(page):
    return [[cited["source_id"] for cited in each["citations"]] for each in page["claims"]]


def test_an_import_does_not_undo_an_edit_that_the_markdown_does_not_show(wiki, through_a_synthesis, cli, tmp_path):
    hidden, plain = hidden_and_plain(through_a_synthesis)
    wiki.page("p", {"title": "P", "claims": [plain]})
    cli("export", wiki.name, tmp_path)
    assert cli("import", tmp_path, "--wiki", wiki.name).status == 0
    wiki.page("p", {"title": "P", "claims": [hidden]})
    for _ in range(2):
        assert "page-conflict" in rules_of(cli("import", tmp_path, "--wiki", wiki.name, as_json=True).json["findings"])
    assert sources_of(wiki.get("/pages/p")) == [["a.md", "b.md"]]
    assert "sent as JSON" in str(cli("import", tmp_path, "--wiki", wiki.name, "--overwrite", as_json=True).json)
    assert sources_of(wiki.get("/pages/p")) == [["a.md"]]


def test_wrapping_a_paragraph_is_no_edit(wiki, through_a_synthesis):
    wrapped = through_a_synthesis["markdown"].replace(" ^[", "\n^[").replace(" and ", "\n  and ")
    saved = wiki.page("p", wrapped)
    assert (meaning(saved), saved["notices"]) == (meaning(through_a_synthesis), [])
    wiki.source("a.md", "Refunds take 30 days at most.")
    repin(wiki)
    assert sources_of(wiki.get("/pages/p")) == sources_of(through_a_synthesis)


def test_an_edit_in_a_folder_is_reported_by_lint_import_and_repin(wiki, make_wiki, through_a_synthesis, cli, tmp_path):
    cli("export", wiki.name, tmp_path)
    [path] = tmp_path.rglob("p.md")
    path.write_text(path.read_text().replace(" and shipping", " and postage"))
    for command in (["lint", tmp_path], ["import", tmp_path, "--wiki", make_wiki().name], ["repin", tmp_path]):
        notices = cli(*command, as_json=True).json["notices"]
        assert [notice[:2] for notice in notices if "sent as JSON" in notice] == ["p:"], command[0]


def test_of_two_claims_that_look_alike_the_one_with_more_to_lose_stays(wiki, through_a_synthesis):
    hidden, plain = hidden_and_plain(through_a_synthesis)
    markdown = wiki.page("p", {"title": "P", "claims": [plain, hidden]})["markdown"]
    assert sources_of(wiki.page("p", markdown.rpartition("\n\n")[0])) == [["a.md", "b.md"]]


@pytest.mark.parametrize("hold", [[], ["all"]])
def test_writing_an_exported_file_takes_its_claims_from_the_lock(wiki, through_a_synthesis, cli, tmp_path, hold):
    cli("export", wiki.name, tmp_path)
    wiki.call("PUT", "", 200, json={"policy": {"hold": hold}})
    cli("write", wiki.name, *tmp_path.rglob("p.md"), "--slug", "copy")
    for held in wiki.get("/reviews")["items"]:
        wiki.post(f"/reviews/{held['id']}/approve", {}, 200)
    assert meaning(wiki.get("/pages/copy")) == meaning(through_a_synthesis)


def test_a_contribution_may_repeat_the_page(wiki, through_a_synthesis):
    longer = through_a_synthesis["markdown"] + "\nShipping is free. ^[b.md:1]\n"
    merged = wiki.post("/merges", {"slug": "p", "contributions": [longer]}, 200)
    assert sources_of(merged) == [["a.md", "b.md"], ["a.md"], ["b.md"]]


def test_a_marker_below_an_uncited_claim_cites_it(wiki):
    wiki.source("a.md", "Refunds take 30 days.")
    declared = claim("Refunds take 30 days.") | {"unverified": True}
    landed = wiki.page("p", {"title": "P", "sources": ["a.md"], "claims": [declared]})
    saved = wiki.page("p", landed["markdown"] + "\n^[a.md:1]\n")
    assert (sources_of(saved), saved["status"]) == ([["a.md"]], "verified")
    assert "sent as JSON" in saved["notices"][0]


@pytest.mark.parametrize("stored_earlier", [False, True])
@pytest.mark.parametrize(
    ("cited", "reason"), [("Shipping is free.", None), ("About 9 are free.", "figure-unsupported")]
)
def test_a_mended_claim_loses_its_own_reason_and_keeps_an_inherited_one(wiki, stored_earlier, cited, reason):
    wiki.call("PUT", "", 200, json={"policy": {"severity": {"figure-unsupported": "warning"}}})
    wiki.source("a.md", "Refunds take 30 days.")
    wiki.source("b.md", "Shipping is free.")
    [through] = wiki.page("q", f"{cited} ^[b.md:1]")["claims"]
    both = claim("Refunds take 45 days and shipping is free.", "doc://a.md#L1", claims=[through["claim_id"]])
    assert wiki.page("p", {"title": "P", "claims": [both]})["claims"][0]["reason"] == "figure-unsupported"
    if stored_earlier:
        as_an_earlier_release_stored_it(wiki)
    wiki.source("a.md", "Refunds take 45 days.")
    repin(wiki)
    assert wiki.get("/pages/p")["claims"][0]["reason"] == reason
