"""An admin's webhooks, in a browser."""

from tests.doors.web.browser.test_screens import axe, expect
from tests.support.receivers import _receiver, deliver  # noqa: F401


def assert_accessible(tab):
    assert [rule["id"] for rule in axe.Axe().run(tab).response["violations"]] == []


def test_an_admin_adds_a_webhook_sends_again_and_removes_it(wiki, receiver, open_tab):
    tab = open_tab(bypass_csp=True)
    tab.get_by_role("link", name="Webhooks").click()
    tab.get_by_label("URL").fill(receiver.url + "/")
    tab.get_by_label("source.retracted").check()
    tab.get_by_role("button", name="Add").click()
    expect(tab.locator("#secret")).to_contain_text("whsec_")
    assert_accessible(tab)
    tab.reload()
    expect(tab.locator("#secret")).to_have_count(0)

    wiki.source("a.md", "A text.")
    wiki.retract("a.md")
    receiver.replies = [(503, {})]
    deliver(wiki)
    tab.get_by_role("link", name=receiver.url).click()
    with tab.expect_navigation():
        tab.get_by_role("button", name="Send again").click()
    deliver(wiki)
    tab.reload()
    expect(tab.locator("tbody tr")).to_contain_text(["Delivered", "answered 503"])
    assert_accessible(tab)
    tab.get_by_text("Remove this webhook").click()
    tab.get_by_role("button", name="Remove").click()
    expect(tab.get_by_text("No webhooks yet")).to_be_visible()
