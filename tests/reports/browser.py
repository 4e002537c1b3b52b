"""Headless Chromium, driven over the DevTools protocol with real keys and clicks."""

import asyncio
import contextlib
import itertools
import json
import os
import subprocess
import time

import aiohttp
import pytest

from sandbox_conformance.processes import GuardedProcess

FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update", "--remote-debugging-port=0"),
    "--host-resolver-rules=MAP * ~NOTFOUND",
]
VISIBLE = "[...document.querySelectorAll('[data-item]')].filter(e => e.checkVisibility()).map(e => e.id)"
KEY_CODES = {"Tab": 9, "Enter": 13, "Escape": 27, "ArrowRight": 39, "ArrowDown": 40, "/": 191}


class Tab:
    def __init__(self, runner, socket):
        self._runner, self._socket, self._ids = runner, socket, itertools.count(1)
        self.events = []

    def send(self, method, **parameters):
        number = next(self._ids)
        self._runner.run(self._socket.send_json({"id": number, "method": method, "params": parameters}))
        return self._read_until(lambda message: message.get("id") == number).get("result", {})

    def _read_until(self, wanted):
        while not any(map(wanted, self.events)):
            self.events.append(self._runner.run(self._socket.receive_json(timeout=120)))
        return next(filter(wanted, self.events))

    def resize(self, width):
        self.send(
            "Emulation.setDeviceMetricsOverride", width=width, height=800, deviceScaleFactor=1, mobile=False
        )

    def open(self, path, fragment=""):
        self.load(lambda: self.send("Page.navigate", url="about:blank"))
        self.load(lambda: self.send("Page.navigate", url=path.as_uri() + fragment))

    def load(self, action):
        self.events.clear()
        action()
        self._read_until(lambda message: message.get("method") == "Page.loadEventFired")

    def evaluate(self, expression):
        options = {"returnByValue": True, "awaitPromise": True, "userGesture": True}
        reply = self.send("Runtime.evaluate", expression=expression, **options)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def of(self, selector, expression):
        """That property of the first element that fits."""
        return self.evaluate(f"document.querySelector({json.dumps(selector)}).{expression}")

    def of_all(self, selector, expression):
        return self.evaluate(
            f"[...document.querySelectorAll({json.dumps(selector)})].map(e => e.{expression})"
        )

    def wait_for(self, expression):
        """Across a change of page, during which an evaluation may be cut off."""
        deadline = time.monotonic() + 60
        while not self.send("Runtime.evaluate", expression=expression).get("result", {}).get("value"):
            assert time.monotonic() < deadline, expression

    def settle(self):
        self.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")

    def click(self, selector):
        """With the mouse, so that whatever covers the element takes the click."""
        self.of(selector, "scrollIntoView({block: 'nearest'})")
        box = self.of(selector, "getClientRects()[0].toJSON()")
        place = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        for kind in ("mousePressed", "mouseReleased"):
            self.send("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **place)

    def press(self, key):
        text = {"Enter": "\r", "/": "/"}.get(key, "")
        for kind in ("keyDown", "keyUp"):
            self.send(
                "Input.dispatchKeyEvent", type=kind, key=key, text=text, windowsVirtualKeyCode=KEY_CODES[key]
            )

    def back(self):
        self.evaluate("new Promise(done => { addEventListener('popstate', () => done()); history.back() })")

    def search(self, words):
        self.evaluate("document.activeElement.blur()")
        self.press("/")
        self.send("Input.insertText", text=words)
        return self.visible()

    def visible(self):
        return self.evaluate(VISIBLE)

    def is_on_screen(self, selector):
        """Whether a reader sees its top left corner, with nothing over it."""
        box = self.of(selector, "getBoundingClientRect().toJSON()")
        return self.of(selector, f"contains(document.elementFromPoint({box['x'] + 5}, {box['y'] + 5}))")

    def assert_self_contained(self, path):
        """A load or a script that the page's policy blocks shows in the log."""
        seen = [(event.get("method"), event.get("params")) for event in self.events]
        urls = {each["request"]["url"] for method, each in seen if method == "Network.requestWillBeSent"}
        assert urls - {"data:,"} == {path.as_uri()}
        assert [
            each for method, each in seen if method in ("Log.entryAdded", "Runtime.exceptionThrown")
        ] == []


@pytest.fixture(scope="module")
def browser(find_program, tmp_path_factory):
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
        return await stack.enter_async_context(session.ws_connect(address, max_msg_size=0))

    with contextlib.ExitStack() as stack:
        process = GuardedProcess([*argv, "about:blank"], env=dict(os.environ), output=subprocess.DEVNULL)
        stack.callback(process.stop)
        port_file, deadline = profile / "DevToolsActivePort", time.monotonic() + 120
        while not (port_file.exists() and port_file.read_text()):
            assert process.poll() is None and time.monotonic() < deadline, "Chromium did not start"
            time.sleep(0.05)
        runner, connections = stack.enter_context(asyncio.Runner()), contextlib.AsyncExitStack()
        stack.callback(lambda: runner.run(connections.aclose()))
        tab = Tab(runner, runner.run(connect(connections)))
        for domain in ("Page", "Network", "Log", "Runtime"):
            tab.send(f"{domain}.enable")
        tab.send("Emulation.setFocusEmulationEnabled", enabled=True)
        tab.send("Browser.grantPermissions", permissions=["clipboardReadWrite", "clipboardSanitizedWrite"])
        yield tab
