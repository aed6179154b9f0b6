"""A visitor of the console, by plain HTTP or in Chromium."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import httpx
from playwright.sync_api import Browser, Page, sync_playwright

from infra.stack.process import DEADLINE_SECONDS, wait_until

# The first is Chromium without its windows, which take half of its time.
_PROGRAMS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


class Visitor(httpx.Client):
    """Signed in. A path is taken to be below the tenant's pages, unless it starts with a slash."""

    def __init__(self, url: str, key: str, tenant: str = "") -> None:
        super().__init__(timeout=DEADLINE_SECONDS)
        self.url, self.tenant = url, tenant
        assert self.post(f"{url}/console/sign-in", data={"key": key}).is_redirect
        first = self.get(f"{url}/console/", follow_redirects=True).text
        self.token = re.findall(r'name="token" value="(\w+)"', first)[0]

    def address(self, path: str) -> str:
        return self.url + (path if path[0] == "/" else f"/console/tenants/{self.tenant}/{path}")

    def open(self, path: str) -> httpx.Response:
        return self.get(self.address(path))

    def submit(self, path: str, files: Any = None, **fields: object) -> httpx.Response:
        return self.post(self.address(path), data={"token": self.token, **fields}, files=files)

    def upload(self, venue: str, name: str, content: bytes, **fields: object) -> str:
        """Starts an import, and returns its draft's path."""
        reply = self.submit("imports", {"survey": (name, content)}, venue=venue, **fields)
        assert reply.is_redirect, reply.text
        return reply.headers["Location"]

    def report(self, draft: str) -> str:
        """The draft's page, once the import has ended."""
        wait_until(lambda: "<until-done" not in self.open(draft).text, "the import")
        return self.open(draft).text


def find_chromium() -> str | None:
    return next(filter(None, map(shutil.which, _PROGRAMS)), None)


@contextmanager
def chromium() -> Iterator[Browser]:
    """While it is open, this thread has an event loop running."""
    if not (program := find_chromium()):
        raise RuntimeError("Missing: Chromium (Debian: apt install chromium)")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_QUIET)


def sign_in(page: Page, url: str, key: str) -> None:
    page.set_default_timeout(1_000 * DEADLINE_SECONDS)
    page.goto(f"{url}/console")
    page.get_by_label("Key").fill(key)
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Sign out").wait_for()
