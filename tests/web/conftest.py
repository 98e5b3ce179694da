import os
import shutil

import pytest

from tests.web.site import serving

# Without these, Chromium tries to reach its maker's servers.
CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture
def site(folder, any_sandbox):
    with serving(folder, any_sandbox) as served:
        yield served


# Not for the session: Playwright keeps an event loop running in this thread, which would upset other tests.
@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import expect, sync_playwright

    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on the PATH")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=CHROMIUM_FLAGS)


@pytest.fixture
def page(browser, site):
    """The app, opened by its link. A script error, a breach of the policy or a request elsewhere fails the test."""
    faults = []
    context = browser.new_context(viewport={"width": 1280, "height": 900}, reduced_motion="reduce")
    context.set_default_timeout(60_000)
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("console", lambda message: "Security Policy" in message.text and faults.append(message.text))
    context.on("request", lambda sent: sent.url.startswith((site.origin, "data:", "blob:")) or faults.append(sent.url))
    opened = context.new_page()
    opened.goto(site.link)
    yield opened
    context.close()
    assert faults == []
