"""The pages in headless Chromium, driven over the DevTools protocol."""

import asyncio
import contextlib
import itertools
import os
import subprocess
import time

import aiohttp
import pytest

from sandbox_conformance.processes import GuardedProcess
from sandbox_conformance.reports import pages

FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update", "--remote-debugging-port=0"),
    "--host-resolver-rules=MAP * ~NOTFOUND",
]
VISIBLE = "[...document.querySelectorAll('[data-item]')].filter(e => e.checkVisibility()).map(e => e.id)"


class Tab:
    def __init__(self, runner, socket):
        self._runner, self._socket, self._ids = runner, socket, itertools.count(1)
        self.events = []

    def send(self, method, **parameters):
        number = next(self._ids)
        self._runner.run(self._socket.send_json({"id": number, "method": method, "params": parameters}))
        return self._read_until(lambda message: message.get("id") == number)["result"]

    def _read_until(self, wanted):
        while not any(map(wanted, self.events)):
            self.events.append(self._runner.run(self._socket.receive_json(timeout=120)))
        return next(filter(wanted, self.events))

    def open(self, path):
        self.events.clear()
        self.send("Page.navigate", url=path.as_uri())
        self._read_until(lambda message: message.get("method") == "Page.loadEventFired")

    def evaluate(self, expression):
        reply = self.send("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in reply
        return reply["result"].get("value")

    def search(self, words):
        self.evaluate("document.querySelector('#search').focus(); document.querySelector('#search').select()")
        self.send("Input.insertText", text=words)
        return self.evaluate(VISIBLE)

    def assert_self_contained(self, path):
        """A load or a script that the page's policy blocks shows in the log."""
        seen = [(event.get("method"), event.get("params")) for event in self.events]
        urls = {each["request"]["url"] for method, each in seen if method == "Network.requestWillBeSent"}
        assert urls - {"data:,"} == {path.as_uri()}
        assert [
            each for method, each in seen if method in ("Log.entryAdded", "Runtime.exceptionThrown")
        ] == []


@pytest.fixture(scope="module")
def tab(find_program, tmp_path_factory):
    profile = tmp_path_factory.mktemp("chromium")
    argv = [
        find_program("chromium", "chromium-browser", "google-chrome"),
        *FLAGS,
        f"--user-data-dir={profile}",
    ]
    if os.geteuid() == 0:
        argv.append("--no-sandbox")

    async def connect(stack):
        session = await stack.enter_async_context(aiohttp.ClientSession())
        port = port_file.read_text().split()[0]
        async with session.put(f"http://127.0.0.1:{port}/json/new?about:blank") as reply:
            address = (await reply.json())["webSocketDebuggerUrl"]
        return await stack.enter_async_context(session.ws_connect(address))

    with contextlib.ExitStack() as stack:
        browser = GuardedProcess([*argv, "about:blank"], env=dict(os.environ), output=subprocess.DEVNULL)
        stack.callback(browser.stop)
        port_file, deadline = profile / "DevToolsActivePort", time.monotonic() + 120
        while not (port_file.exists() and port_file.read_text()):
            assert browser.poll() is None and time.monotonic() < deadline, "Chromium did not start"
            time.sleep(0.05)
        runner, connections = stack.enter_context(asyncio.Runner()), contextlib.AsyncExitStack()
        stack.callback(lambda: runner.run(connections.aclose()))
        tab = Tab(runner, runner.run(connect(connections)))
        for domain in ("Page", "Network", "Log", "Runtime"):
            tab.send(f"{domain}.enable")
        yield tab


@pytest.fixture
def open_report(tab, tmp_path):
    def open_(report):
        path = tmp_path / "report.html"
        path.write_text(pages.render_report(report), encoding="utf-8")
        tab.open(path)
        return path

    return open_


def test_the_report_opens_with_its_verdict_and_draws_the_failure(tab, open_report, stored):
    path = open_report(stored)
    assert tab.evaluate("document.querySelector('h1').textContent") == "nonconformant"
    for selector in ("#features", ".lanes .held", ".lanes .hit", ".lanes .break circle", ".histogram rect"):
        assert tab.evaluate(f"document.querySelector('{selector}').getBoundingClientRect().width") > 0
    assert tab.search("FAILED refused") == ["scenario-label-rollback-one-of-three"]
    assert tab.search("no such words") == []
    tab.assert_self_contained(path)


def test_the_report_follows_the_colour_scheme(tab, open_report, stored):
    open_report(stored)
    colours = set()
    for scheme in ("dark", "light"):
        tab.send("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
        colours.add(tab.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(colours) == 2


def test_hostile_text_is_shown_and_does_nothing(tab, open_report, hostile):
    path = open_report(hostile)
    assert "<script>document.title='owned'</script>" in tab.evaluate("document.body.innerText")
    assert tab.evaluate("document.title") != "owned"
    tab.assert_self_contained(path)


def test_the_specification_is_searchable(tab, command, tmp_path):
    assert command("spec", "--out", tmp_path)[0] == 0
    tab.open(tmp_path / "index.html")
    everything = tab.evaluate(VISIBLE)
    assert "scenario-label-rollback-one-of-three" in tab.search("no-rollback-after-failed-label")
    found = tab.search("pull/953")
    assert "scenario-rebind-deleted-pod" in found and "scenario-lag-burst" not in found
    tab.evaluate("document.querySelector('nav a[href$=invariants]').click()")
    assert tab.evaluate(VISIBLE) == everything
    tab.assert_self_contained(tmp_path / "index.html")
