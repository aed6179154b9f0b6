"""Visitors of the console. With SCREENSHOTS=folder, each page that is audited is saved there."""

import os

import pytest

from infra.harness.console import Visitor, chromium, find_chromium
from tests.console.tab import Tab


@pytest.fixture
def visit(operator):
    """Signs in by plain HTTP, with the operator's own key unless another is given."""

    def sign_in(key=operator.key, url=operator.deployment.url):
        visitor = Visitor(url, key, operator.name)
        operator.callback(visitor.close)
        return visitor

    return sign_in


@pytest.fixture(scope="module")
def browser():
    """Not for the session, as its event loop would stop other modules from running their own."""
    if not (find_chromium() or os.environ.get("CI")):
        pytest.skip("Chromium is not installed")
    with chromium() as launched:
        yield launched


@pytest.fixture
def open_tab(browser, operator):
    """Signs in. The test fails if the browser logs an error, or loads anything from elsewhere."""
    tabs = []

    def open_it(key=operator.key, **options):
        tabs.append(Tab(browser, operator, key, **options))
        return tabs[-1]

    yield open_it
    for tab in tabs:
        tab.page.context.close()
    assert [fault for tab in tabs for fault in tab.faults] == []


@pytest.fixture
def tab(open_tab):
    return open_tab()
