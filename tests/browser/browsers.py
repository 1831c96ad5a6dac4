"""Drives Chromium or Firefox with real input events.

Debian 12 has no geckodriver, so Firefox is spoken to in Marionette, which has WebDriver's commands.
"""
import base64
import contextlib
import json
import os
import re
import shutil
import socket
import subprocess
import tempfile
import time
import urllib.request
from pathlib import Path

KEYS = {"Tab": "\ue004", "Enter": "\ue007", "Shift": "\ue008", "Control": "\ue009",
        "Escape": "\ue00c", "Left": "\ue012", "Up": "\ue013", "Right": "\ue014", "Down": "\ue015"}
PATIENCE = 60  # Seconds.


def wait_for(condition, what):
    end = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < end, f"gave up waiting for {what}"
        time.sleep(0.05)
    return result


class Chromium:
    PATHS = {"Navigate": "url", "ExecuteAsyncScript": "execute/async", "PerformActions": "actions",
             "Back": "back", "Print": "print"}

    def __init__(self, folder, is_dark):
        flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
                 "--disable-sync", "--disable-background-networking", "--disable-component-update",
                 "--disable-dev-shm-usage", f"--user-data-dir={folder}/profile"]
        log = Path(folder, "log")
        with log.open("w") as output:
            self.process = subprocess.Popen(["chromedriver", "--port=0"], stdout=output,
                                            stderr=output, env={**os.environ, "HOME": folder})
        port = wait_for(lambda: re.search(r"successfully on port (\d+)", log.read_text()),
                        "chromedriver")[1]
        self.address = f"http://127.0.0.1:{port}/session"
        options = {"binary": shutil.which("chromium"),
                   "args": flags + ["--no-sandbox"] * (os.geteuid() == 0)}
        session = self.request("", {"capabilities": {"alwaysMatch": {
            "goog:chromeOptions": options}}})
        self.address += "/" + session["sessionId"]
        self.emulate("setEmulatedMedia", features=[
            {"name": "prefers-color-scheme", "value": "dark" if is_dark else "light"}])

    def request(self, path, body=None, method=None):
        request = urllib.request.Request(f"{self.address}/{path}".rstrip("/"), method=method,
                                         data=None if body is None else json.dumps(body).encode())
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            return json.load(opener.open(request))["value"]
        except urllib.error.HTTPError as error:
            raise AssertionError(json.load(error)["value"]["message"]) from None

    def emulate(self, command, **parameters):
        self.request("goog/cdp/execute", {"cmd": f"Emulation.{command}", "params": parameters})

    def command(self, name, **body):
        return self.request(self.PATHS[name], body)

    def resize(self, width, height):
        self.emulate("setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1,
                     mobile=False)

    def screenshot(self):
        return self.request("screenshot")

    def close(self):
        self.request("", method="DELETE")
        self.process.terminate()


class Firefox:
    def __init__(self, folder, is_dark):
        settings = {"marionette.port": 0, "ui.systemUsesDarkTheme": int(is_dark),
                    "general.smoothScroll": False, "network.dns.disabled": True}
        Path(folder, "user.js").write_text("".join(
            f"user_pref({json.dumps(key)}, {json.dumps(value)});\n"
            for key, value in settings.items()))
        self.process = subprocess.Popen(
            ["firefox-esr", "--headless", "--marionette", "--no-remote", "--profile", folder],
            stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
            env={**os.environ, "HOME": folder})
        port = Path(folder, "MarionetteActivePort")
        wait_for(lambda: port.exists() and port.read_text(), "Firefox")
        self.stream = socket.create_connection(("127.0.0.1", int(port.read_text()))).makefile("rwb")
        self.receive()
        self.command("NewSession")

    def receive(self):
        length = b""
        while (byte := self.stream.read(1)) != b":":
            assert byte, "Firefox has gone"
            length += byte
        return json.loads(self.stream.read(int(length)))

    def command(self, name, **body):
        message = json.dumps([0, 1, name if ":" in name else f"WebDriver:{name}", body]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self.receive()
        assert not error, error["message"]
        return result.get("value") if isinstance(result, dict) else result

    def resize(self, width, height):
        self.command("SetWindowRect", width=width, height=height + 86)

    def screenshot(self):
        return self.command("TakeScreenshot", full=False)

    def close(self):
        self.command("Marionette:Quit", flags=["eForceQuit"])


def move(point, **more):
    return {"type": "pointerMove", "x": round(point[0]), "y": round(point[1]), **more}


DOWN, UP = {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}


def pointer(kind, actions, name=""):
    return {"type": "pointer", "id": kind + name, "parameters": {"pointerType": kind},
            "actions": actions}


def keyboard(actions):
    return {"type": "key", "id": "keyboard", "actions": actions}


def stroke(start, end):
    steps = [[a + (b - a) * step / 4 for a, b in zip(start, end)] for step in range(1, 5)]
    return [move(start), DOWN, *(move(step, duration=20) for step in steps), UP]


class Page:
    """Points are in the window's pixels. Each action returns once the page has drawn its effect."""

    def __init__(self, browser):
        self.browser = browser

    def open(self, path, fragment=""):
        self.browser.command("Navigate", url="about:blank")
        self.browser.command("Navigate", url=Path(path).resolve().as_uri() + fragment)
        self.run("window.errors = []; addEventListener('error', (e) => errors.push(e.message))")
        assert self.get("Boolean(window.report)"), "the page's script has failed"

    def run(self, body, *arguments):
        """Runs the body of an asynchronous function, in which `a` has the arguments."""
        value, error = self.browser.command(
            "ExecuteAsyncScript", args=list(arguments),
            script="const a = [...arguments], done = a.pop(), { timeline } = window.report ?? {};"
                   "const $ = (s) => document.querySelector(s);"
                   "const $$ = (s) => [...document.querySelectorAll(s)];"
                   f"(async () => {{ {body} }})().then((v) => done([v ?? null, window.errors?.[0]"
                   " ?? null]), (e) => done([null, String(e)]));")
        assert not error, f"{error}, at: {body}"
        return value

    def get(self, expression, *arguments):
        return self.run(f"return {expression}", *arguments)

    def texts(self, selector):
        return self.get("$$(a[0]).map((node) => node.textContent)", selector)

    def settle(self):
        self.run("for (const _ of [1, 2]) await new Promise(requestAnimationFrame)")

    def act(self, *sources):
        self.browser.command("PerformActions", actions=list(sources))
        self.settle()

    def middle_of(self, selector, text=""):
        """Scrolls to the first such element whose text or title has `text`."""
        self.run("window.aim = $$(a[0]).find((n) => (n.textContent + n.title).includes(a[1]));"
                 "aim.scrollIntoView({ block: 'center' })", selector, text)
        self.settle()
        return self.run("const b = aim.getBoundingClientRect();"
                        "return [b.left + b.width / 2, b.top + b.height / 2]")

    def hover(self, point):
        self.act(pointer("mouse", [move(point)]))

    def click(self, point, kind="mouse"):
        self.act(pointer(kind, [move(point), DOWN, UP]))

    def press(self, selector, text="", kind="mouse"):
        self.click(self.middle_of(selector, text), kind)

    def drag(self, start, end, kind="mouse"):
        self.act(pointer(kind, stroke(start, end)))

    def pinch(self, starts, ends):
        self.act(*(pointer("touch", stroke(starts[i], ends[i]), str(i)) for i in (0, 1)))

    def wheel(self, point, down):
        self.act({"type": "wheel", "id": "wheel", "actions": [
            {**move(point), "type": "scroll", "deltaX": 0, "deltaY": down}]})

    def type(self, *keys):
        """Each is a name of KEYS, or else text."""
        values = "".join(KEYS.get(key, key) for key in keys)
        self.act(keyboard([{"type": kind, "value": value}
                           for value in values for kind in ("keyDown", "keyUp")]))

    @contextlib.contextmanager
    def holding(self, key):
        self.act(keyboard([{"type": "keyDown", "value": KEYS[key]}]))
        yield
        self.act(keyboard([{"type": "keyUp", "value": KEYS[key]}]))

    def back(self):
        before = self.get("location.hash")
        self.run("history.back()")
        wait_for(lambda: self.get("location.hash") != before, "the address to change")
        self.settle()

    def save_picture(self, path):
        self.settle()
        Path(path).write_bytes(base64.b64decode(self.browser.screenshot()))

    def save_print(self, path):
        Path(path).write_bytes(base64.b64decode(self.browser.command("Print")))


@contextlib.contextmanager
def browse(name, is_dark=False, size=(1280, 1000)):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        browser = {"chromium": Chromium, "firefox": Firefox}[name](folder, is_dark)
        try:
            browser.resize(*size)
            yield Page(browser)
        finally:
            browser.close()
            browser.process.wait(PATIENCE)
