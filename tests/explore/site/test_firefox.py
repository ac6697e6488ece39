"""The main path in Firefox. Playwright cannot drive a stock Firefox, so this speaks WebDriver BiDi itself."""

import csv
import itertools
import json
import re
import shutil
import subprocess
import time
from xml.etree import ElementTree

import pytest
from websockets.sync.client import connect

ENTER = "\ue007"


class Firefox:
    def __init__(self, socket):
        self._socket, self._ids = socket, itertools.count()
        self._send("session.new", capabilities={})
        self._tab = self._send("browsingContext.create", type="tab")["context"]

    def _send(self, method, **params):
        self._socket.send(json.dumps({"id": next(self._ids), "method": method, "params": params}))
        reply = json.loads(self._socket.recv(timeout=120))
        if reply["type"] == "error":
            raise RuntimeError(reply["message"])
        return reply["result"]

    def command(self, method, **params):
        return self._send(method, context=self._tab, **params)

    def _evaluate(self, code):
        """None while a page is loading or lacks what the code needs."""
        try:
            reply = self._send(
                "script.evaluate", expression=code, target={"context": self._tab}, awaitPromise=True
            )
        except RuntimeError:
            return {}
        return reply.get("result", {})

    def read(self, selector, name="textContent"):
        code = f"document.readyState == 'complete' && document.querySelector({selector!r}).{name}"
        return self._evaluate(code).get("value") or ""

    def click(self, selector):
        found = self._evaluate(f"(one => (one.scrollIntoView(), one))(document.querySelector({selector!r}))")
        origin = {"type": "element", "element": {"sharedId": found["sharedId"]}}
        actions = [{"type": "pointerMove", "x": 0, "y": 0, "origin": origin}]
        actions += [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self.command("input.performActions", actions=[{"type": "pointer", "id": "mouse", "actions": actions}])

    def type(self, text):
        actions = [{"type": kind, "value": key} for key in text for kind in ("keyDown", "keyUp")]
        self.command("input.performActions", actions=[{"type": "key", "id": "keys", "actions": actions}])


def eventually(check):
    for _ in range(600):
        if result := check():
            return result
        time.sleep(0.1)
    return None


@pytest.fixture
def firefox(tmp_path):
    path = shutil.which("firefox-esr") or shutil.which("firefox")
    if path is None:
        pytest.skip("needs Firefox on the PATH")
    settings = {"browser.download.folderList": 2, "browser.download.dir": str(tmp_path)}
    settings |= {
        "browser.download.alwaysOpenPanel": False,
        "browser.download.viewableInternally.enabledTypes": "",
    }
    (profile := tmp_path / "profile").mkdir()
    (profile / "user.js").write_text(
        "".join(f"user_pref({json.dumps(pair)[1:-1]});\n" for pair in settings.items())
    )
    command = [
        path,
        "--headless",
        "--offline",
        "--no-remote",
        "--profile",
        profile,
        "--remote-debugging-port=0",
    ]
    with (
        (log := tmp_path / "log").open("w") as file,
        subprocess.Popen(command, stdout=file, stderr=file) as process,
    ):
        try:
            address = eventually(lambda: re.search(r"(ws://\S+)\n", log.read_text()))[1]
            with connect(f"{address}/session", proxy=None) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()


def test_from_a_search_to_lines_and_a_plot_and_back(firefox, site, tmp_path):
    firefox.command("browsingContext.navigate", url=site.as_uri(), wait="complete")
    firefox.click("#search")
    firefox.type("ban" + ENTER)
    assert eventually(lambda: "Near spellings: bank" in firefox.read("#reason"))
    firefox.type("k" + ENTER)
    total = int(eventually(lambda: re.fullmatch(r"1–25 of (\d+) uses", firefox.read("#shown")))[1])
    firefox.click("#map")
    assert firefox.read("#reading mark").lower().startswith("bank")
    firefox.click("#next")
    assert eventually(lambda: firefox.read("#shown").startswith("26–50"))
    firefox.click("#lines summary")
    assert eventually(lambda: "record" in firefox.read(".wider cite"))
    firefox.click("#save-uses")
    sheet, plot = tmp_path / "bank-uses.csv", tmp_path / "bank-shares.svg"
    assert eventually(lambda: sheet.exists() and sheet.stat().st_size)
    assert len(list(csv.DictReader(sheet.read_text("utf-8-sig").splitlines()))) == total
    firefox.click("#save-plot")
    assert eventually(lambda: plot.exists() and plot.stat().st_size)
    assert "1930–1939" in ElementTree.parse(plot).getroot().itertext()
    firefox.command("browsingContext.traverseHistory", delta=-1)
    assert eventually(lambda: firefox.read("#words a")) == firefox.read("#search", "value") == "bank"
