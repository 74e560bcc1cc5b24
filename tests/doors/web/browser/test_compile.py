"""Following a run of `compile`, in a browser."""

import threading

from tests.doors.test_compile import work
from tests.doors.web.browser.test_screens import expect
from tests.doors.web.browser.test_webhooks import assert_accessible
from tests.store.compiling.shop import stock


def test_an_editor_follows_a_run_to_its_report_and_keeps_the_focus(wiki, writer, open_tab):
    may_reply = threading.Event()
    writer.fault = lambda call: may_reply.wait(60) and None
    stock(wiki)
    tab = open_tab(bypass_csp=True, viewport={"width": 375, "height": 700})
    tab.get_by_role("link", name="compile pages").click()
    tab.get_by_role("button", name="Start").click()
    stop = tab.get_by_role("button", name="Stop")
    stop.focus()

    worker = threading.Thread(target=work, args=(wiki,))
    worker.start()
    expect(tab.locator("#meter")).to_contain_text("0 of 2")
    expect(stop).to_be_focused()
    assert_accessible(tab)
    may_reply.set()
    worker.join()
    expect(tab.locator("#standing")).to_contain_text("3 pages landed")
    expect(tab.locator("#standing")).to_be_focused()
    assert_accessible(tab)
    tab.get_by_role("link", name="refunds").click()
    expect(tab.locator(".tally")).to_contain_text("compiled with rote")
