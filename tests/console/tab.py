"""One tab of Chromium, worked by what a person sees."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from infra.harness.console import sign_in
from infra.stack.process import DEADLINE_SECONDS

DESK, TABLET = {"width": 1440, "height": 900}, {"width": 768, "height": 1024}

# It would end the attribute, the text, the title or the script that it is put in.
HOSTILE = """"'></title><img src=x onerror=alert(1)>{{7*7}}"""

_FINDINGS = """async options => {
    const found = await axe.run({resultTypes: ["violations"], preload: false, ...options});
    return found.violations.map(rule => `${rule.impact} ${rule.id}: ${rule.nodes[0].html}`);
}"""

expect.set_options(timeout=1_000 * DEADLINE_SECONDS)


class Tab:
    def __init__(self, browser, operator, key, **options):
        self.url, self.faults = operator.deployment.url, []
        self.base = f"{self.url}/console/tenants/{operator.name}"
        self.page = page = browser.new_context(**{"viewport": DESK, **options}).new_page()
        page.on("console", self._note_message)
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("dialog", lambda dialog: (self.faults.append("a script ran"), dialog.dismiss()))
        page.on("request", self._note_request)
        sign_in(page, self.url, key)

    def _note_message(self, message):
        if message.type in ("error", "warning"):
            self.faults.append(message.text)

    def _note_request(self, request):
        if not request.url.startswith(f"{self.url}/console"):
            self.faults.append(f"loaded {request.url}")

    @property
    def top(self):
        """The open dialog, or else the page."""
        dialog = self.page.locator("dialog[open]")
        return dialog if dialog.count() else self.page.locator("body")

    def go(self, path):
        self.page.goto(f"{self.base}/{path}")

    def follow(self, name):
        with self.page.expect_navigation():
            self.page.get_by_role("link", name=name, exact=True).last.click()

    def press(self, name):
        self.top.get_by_role("button", name=name, exact=True).click()

    def field(self, name):
        return self.top.locator(f"[name={name}]:visible")

    def fill(self, **values):
        for name, value in values.items():
            if isinstance(value, Path):
                self.field(name).set_input_files(value)
            else:
                self.field(name).fill(str(value))

    def submit(self, name):
        """Presses a form's button, and waits for the page that follows."""
        body = self.page.query_selector("body")
        self.press(name)
        gone = "body => !body.isConnected || body.querySelector('form [role=alert]')"
        self.page.wait_for_function(gone, arg=body)
        assert self.page.locator("form [role=alert]").all_inner_texts() == []

    def confirm(self, opener, button):
        self.press(opener)
        self.submit(button)

    def refused(self, name):
        """The message in the form. Chromium logs a refusal's status, and nothing else may be."""
        with self.page.expect_console_message(lambda message: "status of 4" in message.text):
            self.press(name)
        assert len(self.faults) == 1
        self.faults.clear()
        return self.top.get_by_role("alert").inner_text()

    def download(self, name):
        with self.page.expect_download() as started:
            self.page.get_by_text(name, exact=True).click()
        return Path(started.value.path()).read_bytes()

    def shows(self, *texts):
        for text in texts:
            expect(self.page.locator("main")).to_contain_text(text)

    def rows(self, table):
        rows = self.page.get_by_role("region", name=table, exact=True).locator("tbody tr")
        return rows.evaluate_all("rows => rows.map(row => [...row.cells].map(c => c.innerText))")

    def audit(self, name):
        """No finding by axe-core, of any weight, in light, and none for contrast in dark."""
        page = self.page
        if not page.evaluate("'axe' in window"):
            page.evaluate(Axe().axe_script)
        assert page.evaluate(_FINDINGS, {}) == [], name
        self._save(name)
        page.emulate_media(color_scheme="dark")
        page.set_viewport_size(TABLET)
        assert page.evaluate(_FINDINGS, {"runOnly": ["color-contrast"]}) == [], name
        assert page.evaluate("document.documentElement.scrollWidth") <= TABLET["width"], name
        self._save(f"{name}-dark-tablet")
        page.emulate_media(color_scheme="light")
        page.set_viewport_size(DESK)
        page.evaluate(
            "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
        )

    def _save(self, name):
        if folder := os.environ.get("SCREENSHOTS"):
            self.page.screenshot(path=f"{folder}/{name}.png", full_page=True)


def command(veilway, operator, *arguments, **options):
    """The command line needs a thread whose event loop is not the browser's."""
    remote = ["--url", operator.deployment.url, "--key", operator.key]
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(veilway, *arguments, *remote, **options).result()
