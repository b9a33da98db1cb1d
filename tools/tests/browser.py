"""One headless Chromium, driven through its DevTools pipe with real mouse, touch and key events."""

import base64
import fcntl
import json
import os
import shutil
import signal
import tempfile

FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update", "--disable-extensions"),
    *("--remote-debugging-pipe", "--disable-smooth-scrolling", "--force-color-profile=srgb"),
    # Without this cache, Back loads the page anew and restores its menus.
    "--disable-features=BackForwardCache",
    *["--no-sandbox"] * (os.geteuid() == 0),
]
DESKTOP = {"width": 1280, "height": 900, "deviceScaleFactor": 1, "mobile": False}
PHONE = {"width": 390, "height": 844, "deviceScaleFactor": 2, "mobile": True}
KEY_CODES = {"Tab": 9, "Enter": 13, " ": 32, "End": 35, "Home": 36, "ArrowLeft": 37, "ArrowUp": 38}
KEY_CODES |= {"ArrowRight": 39, "ArrowDown": 40}
CTRL, SHIFT = 2, 8


class Browser:
    def __init__(self):
        program = shutil.which("chromium")
        assert program, "these tests need chromium"
        self.profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        (its_input, commands), (answers, its_output) = os.pipe(), os.pipe()
        # Chromium wants the pipes as 3 and 4, so they first move out of the way of those.
        ends = [fcntl.fcntl(end, fcntl.F_DUPFD_CLOEXEC, 5) for end in (its_input, its_output)]
        actions = [(os.POSIX_SPAWN_DUP2, end, 3 + n) for n, end in enumerate(ends)]
        actions += [(os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0)]
        words = [program, *FLAGS, f"--user-data-dir={self.profile.name}", "about:blank"]
        self.process = os.posix_spawn(program, words, os.environ, file_actions=actions, setpgroup=0)
        for end in its_input, its_output, *ends:
            os.close(end)
        self.commands, self.answers = commands, answers
        self.unread, self.count, self.session = b"", 0, {}
        self.errors, self.loaded = [], False
        target = self.send("Target.createTarget", url="about:blank")
        self.session = self.send("Target.attachToTarget", **target, flatten=True)
        self.send("Page.enable")
        self.send("Runtime.enable")

    def close(self):
        os.killpg(self.process, signal.SIGKILL)
        os.waitpid(self.process, 0)
        os.close(self.commands)
        os.close(self.answers)
        self.profile.cleanup()

    def receive(self):
        while b"\0" not in self.unread:
            more = os.read(self.answers, 1 << 20)
            assert more, "chromium has ended"
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        self.loaded |= message.get("method") == "Page.loadEventFired"
        if message.get("method") == "Runtime.exceptionThrown":
            self.errors.append(message["params"]["exceptionDetails"])
        return message

    def send(self, method, **params):
        self.count += 1
        command = {"id": self.count, "method": method, "params": params, **self.session}
        os.write(self.commands, json.dumps(command).encode() + b"\0")
        while (message := self.receive()).get("id") != self.count:
            pass
        assert "error" not in message, message
        return message["result"]

    def value(self, expression):
        done = self.send(
            "Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True
        )
        assert "exceptionDetails" not in done, done
        return done["result"].get("value")

    def settle(self):
        self.value(
            "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
        )

    def load(self, method, **params):
        self.loaded = False
        self.send(method, **params)
        while not self.loaded:
            self.receive()
        self.settle()

    def open(self, url, screen=DESKTOP):
        self.send("Emulation.setDeviceMetricsOverride", **screen)
        self.send("Emulation.setTouchEmulationEnabled", enabled=screen["mobile"])
        self.load("Page.navigate", url=url)

    def back(self):
        history = self.send("Page.getNavigationHistory")
        entry = history["entries"][history["currentIndex"] - 1]
        self.load("Page.navigateToHistoryEntry", entryId=entry["id"])

    def each(self, selector, expression="e.innerText"):
        """The expression for each element `e` that is shown."""
        found = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.value(f"{found}.filter((e) => e.checkVisibility()).map((e) => {expression})")

    def text(self, selector):
        return "\n".join(self.each(selector))

    def box(self, selector):
        return self.each(selector, "e.getBoundingClientRect().toJSON()")[0]

    def place(self, selector, across=0.5, down=0.5):
        """Scrolls to an element, and gives the point at these shares of its size."""
        self.value(
            f"document.querySelector({json.dumps(selector)}).scrollIntoView({{block: 'nearest'}})"
        )
        self.settle()
        box = self.box(selector)
        return box["x"] + across * box["width"], box["y"] + down * box["height"]

    def mouse(self, kind, at, **more):
        self.send("Input.dispatchMouseEvent", type=f"mouse{kind}", x=at[0], y=at[1], **more)

    def drag(self, start, end):
        self.mouse("Moved", start)
        self.mouse("Pressed", start, button="left", clickCount=1)
        self.mouse("Moved", end, button="left")
        self.mouse("Released", end, button="left", clickCount=1)

    def click(self, selector, *shares):
        at = self.place(selector, *shares)
        self.drag(at, at)

    def touch(self, *path, ending="touchEnd"):
        for n, (x, y) in enumerate(path):
            kind = "touchMove" if n else "touchStart"
            self.send("Input.dispatchTouchEvent", type=kind, touchPoints=[{"x": x, "y": y}])
        self.send("Input.dispatchTouchEvent", type=ending, touchPoints=[])
        self.settle()

    def press(self, *keys, modifiers=0):
        for key in keys:
            text = "\r" if key == "Enter" else key if len(key) == 1 else ""
            event = {"key": key, "modifiers": modifiers}
            event["windowsVirtualKeyCode"] = KEY_CODES.get(key, 0)
            self.send("Input.dispatchKeyEvent", type="keyDown", text=text, **event)
            self.send("Input.dispatchKeyEvent", type="keyUp", **event)

    def screenshot(self, **more):
        return base64.b64decode(self.send("Page.captureScreenshot", **more)["data"])
