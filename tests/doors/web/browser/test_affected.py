"""Emptying the queue of affected answers, and opening a pack, in a browser."""

import zipfile

from tests.support.wikis import POLICY, claim


def test_answers_are_marked_together_and_the_pack_says_so(wiki, open_tab, browser, tmp_path):
    wiki.source("policy.md", POLICY)
    for user in ("u-1", "u-2", "u-3"):
        wiki.answer(claim("Refunds take 30 days.", "doc://policy.md#L3"), question=f"Is {user} refunded?", user=user)
    wiki.retract("policy.md")
    tab = open_tab()

    def mark(button, note):
        tab.get_by_label("Note").fill(note)
        with tab.expect_navigation():
            tab.get_by_role("button", name=button).click()

    tab.goto("affected")
    tab.get_by_label("Tick all on this page").check()
    mark("Mark as handled", "Told by e-mail.")
    assert tab.get_by_role("status").inner_text() == "3 answers marked as handled."
    assert tab.get_by_text("No answer waits").is_visible()
    tab.goto("affected?state=handled")
    tab.get_by_label("Tick Is u-2 refunded?").check()
    mark("Reopen", "It bounced.")
    assert tab.locator("tbody tr").count() == 2

    tab.goto("sources/policy.md")
    tab.get_by_label("First day").fill("2020-01-01")
    with tab.expect_download() as download:
        tab.get_by_role("button", name="Download the pack").click()
    assert download.value.suggested_filename == "pack-policy.md.zip"
    zipfile.ZipFile(download.value.path()).extractall(tmp_path)
    with browser.new_context() as context:
        index, requests = context.new_page(), []
        index.on("request", lambda request: requests.append(request.url))
        index.goto((tmp_path / "index.html").as_uri())
        text = index.inner_text("body")
    assert ("From 2020-01-01" in text, "3, of which 2 handled" in text, len(requests)) == (True, True, 1)
