"""Signing in through a real provider, the certified `oidc-provider`, and the screens for tokens. Needs npm."""

import shutil
import socket
import subprocess
import threading
from pathlib import Path

import pytest
import uvicorn

from pincite._app.server import create_app
from tests.doors.web.browser.test_screens import VIOLATIONS
from tests.support.identity import CLIENT_ID, CLIENT_SECRET

expect = pytest.importorskip("playwright.sync_api").expect
axe = pytest.importorskip("axe_playwright_python.sync_playwright")
INSTALL = ["npm", "install", "--prefix", ".", "--no-audit", "--no-fund", "--ignore-scripts", "oidc-provider@9.16.1"]


@pytest.fixture
def listener(store, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        monkeypatch.setattr(store, "base_url", f"http://127.0.0.1:{listener.getsockname()[1]}")
        yield listener


@pytest.fixture
def issuer(store, listener, tmp_path):
    if not shutil.which("npm"):
        pytest.skip("there is no npm on PATH")
    subprocess.run(INSTALL, cwd=tmp_path, check=True, timeout=300)
    script = shutil.copy(Path(__file__).with_name("provider.mjs"), tmp_path)
    command = ["node", script, f"{store.base_url}/sign-in/callback", CLIENT_ID, CLIENT_SECRET]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield next(line.strip() for line in process.stdout if line.startswith("http://"))
        finally:
            process.terminate()


@pytest.fixture
def tab(browser, wiki, listener, issuer, monkeypatch):
    settings = {"ISSUER": issuer, "CLIENT_ID": CLIENT_ID, "CLIENT_SECRET": CLIENT_SECRET}
    for name, value in (settings | {"ROLES": f"admin@{wiki.name}=staff"}).items():
        monkeypatch.setenv(f"PINCITE_OIDC_{name}", value)
    monkeypatch.setenv("no_proxy", "localhost")
    server = uvicorn.Server(uvicorn.Config(create_app(wiki.store), log_config=None))
    thread = threading.Thread(target=server.run, args=([listener],))
    thread.start()
    with browser.new_context(base_url=wiki.store.base_url) as context:
        context.add_init_script(axe.Axe().axe_script)
        yield context.new_page()
    server.should_exit = True
    thread.join()


def check_screen(tab):
    for width, scheme in ((1280, "light"), (360, "dark")):
        tab.set_viewport_size({"width": width, "height": 800})
        tab.emulate_media(color_scheme=scheme)
        assert tab.evaluate(VIOLATIONS) == []
        assert tab.evaluate("() => document.documentElement.scrollWidth") <= width


def test_a_person_signs_in_at_a_real_provider_and_manages_tokens(wiki, tab):
    def sign_in(link, account):
        tab.get_by_role("link", name=link).click()
        tab.get_by_label("Account").fill(account)
        tab.get_by_role("button", name="Go on").click()

    # By another name than the public address's, whose cookies are apart.
    wanted = f"{wiki.store.base_url}/w/{wiki.name}/pages?q=a+b"
    tab.goto(wanted.replace("127.0.0.1", "localhost"))
    check_screen(tab)
    sign_in("Sign in with your account", "")
    expect(tab.get_by_role("alert")).to_contain_text("access_denied")
    sign_in("Sign in with your account", "guests")
    expect(tab.get_by_role("alert")).to_contain_text("Your groups: guests.")
    check_screen(tab)
    sign_in("Use another account", "staff")
    expect(tab).to_have_url(wanted)
    expect(tab.locator(".who")).to_contain_text("(One of staff <staff@example.com>)")
    check_screen(tab)

    tab.get_by_role("link", name="Tokens").click()
    tab.get_by_label("Name").fill("helpdesk")
    check_screen(tab)
    tab.get_by_role("button", name="Create").click()
    bearer = {"Authorization": f"Bearer {tab.locator('#token').inner_text()}"}
    assert wiki.client.get(wiki.url, headers=bearer).status_code == 200
    check_screen(tab)
    tab.reload()
    expect(tab.locator("h1")).to_have_text("That form has been sent already")
    tab.get_by_role("link", name="Tokens").click()
    expect(tab.get_by_role("link", name="helpdesk")).to_be_visible()
    check_screen(tab)
    tab.get_by_role("link", name="helpdesk").click()
    expect(tab.locator("h1")).to_have_text("helpdesk")
    check_screen(tab)
    tab.get_by_role("button", name="Revoke").click()
    expect(tab.locator(".badge")).to_have_text("Revoked")
    assert wiki.client.get(wiki.url, headers=bearer).status_code == 401
    tab.get_by_role("button", name="Sign out").click()
    expect(tab.locator("h1")).to_have_text("Sign in")
