"""JupyterLab on the loopback address, and a real Chromium to use it with.

The tests and the benchmark of notebooks share it.
"""

import base64
import inspect
import io
import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import nbformat
import numpy as np
import psutil
from PIL import Image
from playwright.sync_api import sync_playwright

from viewer.base.arrays import Array

Place = tuple[float, float]

_TIMEOUT = 120  # seconds; a first compile on a busy machine takes many
_OFFLINE = (
    "--disable-gpu",
    "--disable-quic",
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI",
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
)
_UNUSED_EXTENSIONS = """
    audio cell-toolbar celltags completer console csvviewer debugger documentsearch extensionmanager
    fileeditor help htmlviewer imageviewer inspector logconsole lsp markdownviewer mathjax mermaid
    metadataform pdf pluginmanager running settingeditor terminal toc tooltip vega5 video workspaces
"""
_READ_PICTURE = """picture => {
    const {width, height} = picture.getBoundingClientRect();
    const copy = Object.assign(document.createElement("canvas"), {width, height});
    copy.getContext("2d").drawImage(picture, 0, 0, width, height);
    return copy.toDataURL();
}"""
# jsonschema would spend a second building this checker of addresses, which nothing here uses.
_SERVE = "import sys; sys.modules['rfc3987_syntax'] = None; import jupyterlab.labapp as a; a.main()"


def until(condition: Callable[[], Any]) -> Any:
    deadline = time.monotonic() + _TIMEOUT
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Never true: {inspect.getsource(condition).strip()}"
        time.sleep(0.25)
    return result


def jupyter_environment(folder: Path) -> dict[str, str]:
    """Keeps Jupyter out of the developer's own settings and history."""
    names = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    return {name: str(folder / f".{name.lower()}") for name in names}


def _switch_off_extras(config: Path) -> None:
    """They would ask for news, and look for language servers and for Node, or only take time."""
    (config / "labconfig").mkdir(parents=True)
    off = {"@jupyterlab/apputils-extension:announcements": True}
    off |= {f"@jupyterlab/{name}-extension": True for name in _UNUSED_EXTENSIONS.split()}
    page = {"disabledExtensions": off, "buildCheck": False}
    (config / "labconfig/page_config.json").write_text(json.dumps(page))
    server = {"ServerApp": {"jpserver_extensions": {"jupyter_lsp": False}}}
    (config / "jupyter_server_config.json").write_text(json.dumps(server))


class Lab:
    """Open inside a `with` block. Notebooks are kept in `folder`."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._token, self._undo = folder, secrets.token_hex(16), ExitStack()

    def __enter__(self) -> "Lab":
        with self._undo as undo:
            environment = os.environ | jupyter_environment(self.folder)
            _switch_off_extras(Path(environment["JUPYTER_CONFIG_DIR"]))
            options = (
                "--no-browser --allow-root --expose-app-in-browser --ip=127.0.0.1 --port=0 "
                "--LabApp.news_url= --LabApp.extension_manager=readonly --log-level=ERROR "
                "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"
            )
            self.server = psutil.Popen(
                [sys.executable, "-c", _SERVE, *options.split()],
                cwd=self.folder,
                env=environment | {"JUPYTER_TOKEN": self._token},
                stdin=subprocess.DEVNULL,
            )
            undo.callback(self._stop_server)
            chromium = shutil.which("chromium") or shutil.which("chromium-browser")
            assert chromium, "These tests need Chromium. Run scripts/test, which installs it."
            launcher = undo.enter_context(sync_playwright()).chromium
            browser = launcher.launch(executable_path=chromium, args=_OFFLINE)
            undo.callback(browser.close)
            self.page = browser.new_page(
                viewport={"width": 1200, "height": 900}, reduced_motion="reduce"
            )
            self.page.set_default_timeout(1000 * _TIMEOUT)
            self._address = until(self._announced_address)
            self._undo = undo.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._undo.close()

    def _announced_address(self) -> str | None:
        for path in self.folder.glob(".jupyter_runtime_dir/jpserver-*.json"):
            with suppress(ValueError):  # it is still being written
                return f"http://127.0.0.1:{json.loads(path.read_text())['port']}"
        return None

    def _stop_server(self) -> None:
        everyone = [self.server, *self.server.children(recursive=True)]
        self.server.terminate()
        for process in psutil.wait_procs(everyone, 10)[1]:
            process.kill()

    def open(self, name: str, *sources: str, kernel: str = "python3") -> None:
        """A new notebook of these cells, alone on the page."""
        about = {"kernelspec": {"name": kernel, "display_name": kernel}}
        cells = [nbformat.v4.new_code_cell(each) for each in sources]
        self.path = self.folder / name
        nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=about), self.path)
        self.page.goto(f"{self._address}/doc/tree/{name}?token={self._token}&reset")
        self.page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus == 'idle'"
        )

    def run(self, index: int) -> None:
        """Start a cell, and do not wait for it."""
        self.page.evaluate(
            f"jupyterapp.shell.currentWidget.content.activeCellIndex = {index};"
            "void jupyterapp.commands.execute('notebook:run-cell')"
        )

    def cell(self, index: int) -> Any:
        return self.page.locator(".jp-CodeCell").nth(index)

    def is_running(self, index: int) -> bool:
        return "*" in self.cell(index).locator(".jp-InputPrompt").inner_text()

    def printed(self, index: int) -> str:
        """Run a cell to its end, and return its output."""
        count = self.cell(index).locator(".jp-InputPrompt")
        before = count.inner_text()
        self.run(index)
        until(lambda: count.inner_text() != before and not self.is_running(index))
        return self.cell(index).locator(".jp-OutputArea").inner_text().strip()

    def canvas(self, index: int) -> "Canvas":
        return Canvas(self.page, self.cell(index).locator("img.renderview-view"))

    def saved(self) -> Any:
        self.page.evaluate("jupyterapp.shell.currentWidget.context.save()")
        return nbformat.read(self.path, 4)


class Canvas:
    """A live picture. Places are shares of its width and height, from the top left."""

    def __init__(self, page: Any, element: Any) -> None:
        self.page, self.element = page, element
        element.scroll_into_view_if_needed()

    def pixels(self) -> Array:
        """As the browser has decoded them. A screenshot would take several times as long."""
        encoded = self.element.evaluate(_READ_PICTURE).partition(",")[2]
        return np.asarray(Image.open(io.BytesIO(base64.b64decode(encoded))).convert("RGB"))

    def point(self, x: float, y: float, steps: int = 1) -> None:
        box = self.element.bounding_box()
        across, down = box["x"] + x * box["width"], box["y"] + y * box["height"]
        self.page.mouse.move(across, down, steps=steps)

    def drag(self, start: Place, end: Place) -> None:
        self.point(*start)
        self.page.mouse.down()
        self.point(*end, steps=4)
        self.page.mouse.up()

    def click(self, x: float, y: float) -> None:
        self.drag((x, y), (x, y))
