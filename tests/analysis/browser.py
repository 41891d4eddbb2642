"""Drives headless Chromium over its DevTools pipe, so that no port is opened."""

import base64
import json
import os
import pathlib
import select
import shutil
import subprocess
import tempfile

PATIENCE_SECONDS = 60
FLAGS = [
    "--headless", "--remote-debugging-pipe", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
    "--disable-background-networking", "--disable-component-update", "--disable-dev-shm-usage",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--disable-features=BackForwardCache",  # Back then loads the page again, as it does after a while in any browser
]
KEY_CODES = {"Tab": 9, "Enter": 13, " ": 32, "ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40}


def find_chromium():
    """The browser named by $CHROMIUM, or the first on PATH, or None."""
    names = [os.environ.get("CHROMIUM"), "chromium", "chromium-browser", "google-chrome"]
    return next(filter(None, (shutil.which(name) for name in names if name)), None)


class Browser:
    """One tab. `errors` and `requests` hold what the last page that was opened logged and asked for."""

    def __init__(self):
        self._profile = tempfile.mkdtemp(prefix="plenum-browser-")
        flags = FLAGS + [f"--user-data-dir={self._profile}"] + (["--no-sandbox"] if os.geteuid() == 0 else [])
        # Chromium takes commands on descriptor 3 and answers on 4.
        self._process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null', "sh", find_chromium(), *flags],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, bufsize=0)
        self._unread = b""
        self._sent = 0
        self._session = {}
        self._loaded = False
        self.errors = []
        self.requests = []
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self._session = self.call("Target.attachToTarget", targetId=target, flatten=True)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")
        self.resize(1200)

    def close(self):
        self._process.terminate()
        self._process.communicate()
        shutil.rmtree(self._profile, ignore_errors=True)

    def resize(self, width):
        self.width = width
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=900, deviceScaleFactor=1, mobile=False)

    def open(self, path):
        self.errors, self.requests = [], []
        self._load("Page.navigate", url=pathlib.Path(path).resolve().as_uri())

    def leave_and_return(self):
        """Goes to another page, and then Back."""
        here = self.call("Page.getNavigationHistory")
        self._load("Page.navigate", url="about:blank")
        self.requests = []
        self._load("Page.navigateToHistoryEntry", entryId=here["entries"][here["currentIndex"]]["id"])

    def press(self, *keys):
        """Each is a key's name in the DOM, after "Shift+" if that is held."""
        for key in keys:
            name = key.removeprefix("Shift+")
            event = {"key": name, "modifiers": 8 * (name != key), "windowsVirtualKeyCode": KEY_CODES.get(name, 0)}
            self.call("Input.dispatchKeyEvent", type="keyDown", text={"Enter": "\r", " ": " "}.get(name, ""), **event)
            self.call("Input.dispatchKeyEvent", type="keyUp", **event)

    def evaluate(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        if "exceptionDetails" in answer:
            raise AssertionError(answer["exceptionDetails"])
        return answer["result"].get("value")

    def screenshot(self, path, top, height):
        clip = {"x": 0, "y": top, "width": self.width, "height": height, "scale": 1}
        picture = self.call("Page.captureScreenshot", clip=clip, captureBeyondViewport=True)
        pathlib.Path(path).write_bytes(base64.b64decode(picture["data"]))

    def call(self, method, **params):
        self._sent += 1
        command = {"id": self._sent, "method": method, "params": params, **self._session}
        self._process.stdin.write(json.dumps(command).encode() + b"\0")
        while (message := self._receive()).get("id") != self._sent:
            pass
        if "error" in message:
            raise AssertionError(f"{method}: {message['error']}")
        return message["result"]

    def _load(self, method, **params):
        self._loaded = False
        self.call(method, **params)
        while not self._loaded:
            self._receive()

    def _receive(self):
        while b"\0" not in self._unread:
            ready = select.select([self._process.stdout], [], [], PATIENCE_SECONDS)[0]
            piece = self._process.stdout.read(1 << 20) if ready else b""
            if not piece:
                raise AssertionError("Chromium has ended or does not answer")
            self._unread += piece
        text, self._unread = self._unread.split(b"\0", 1)
        message = json.loads(text)
        method, params = message.get("method"), message.get("params")
        if method == "Page.loadEventFired":
            self._loaded = True
        elif method == "Network.requestWillBeSent":
            if not params["request"]["url"].startswith("data:"):
                self.requests.append(params["request"]["url"])
        elif method in ("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded"):
            self.errors.append(params.get("exceptionDetails", {}).get("exception", {}).get("description", params))
        return message
