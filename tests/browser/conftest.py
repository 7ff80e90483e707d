"""A real browser and JupyterLab. A script error or a request to another host fails a test."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import quote, urlsplit

import pytest

from mcvlib.app.series.course import lab_command

PATIENCE = 120  # seconds, for a machine that runs other tests meanwhile
NO_GPU = ["--disable-gpu"]  # An emulated graphics card is far slower than none.


@pytest.fixture(scope="module")
def browser():
    """Chromium. Playwright holds the event loop while it runs, so it must not outlive a module."""
    api = pytest.importorskip("playwright.sync_api", reason="needs playwright, from mcvlib[test]")
    names = "chromium", "chromium-browser", "google-chrome"
    if not (program := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("needs Chromium on PATH (on Debian: apt-get install chromium)")
    api.expect.set_options(timeout=PATIENCE * 1000 / 4)
    with api.sync_playwright() as playwright:
        yield (launched := playwright.chromium.launch(executable_path=program, args=NO_GPU))
        launched.close()


@pytest.fixture
def visit(browser):
    """Opens a file or a loopback address, and gives the page. Its `faults` must end up empty."""
    contexts, faults = [], []

    def is_remote(url):
        return urlsplit(url).hostname not in (None, "127.0.0.1")

    def refuse(route):
        faults.append(f"requested {route.request.url}")
        route.abort()

    def opened(target, width=1280, height=900, touch=False):
        size = {"width": width, "height": height}
        contexts.append(browser.new_context(viewport=size, has_touch=touch, is_mobile=touch))
        contexts[-1].set_default_timeout(PATIENCE * 1000)
        contexts[-1].route(is_remote, refuse)
        page = contexts[-1].new_page()
        page.faults = faults
        page.on("pageerror", lambda error: faults.append(error.stack or error.message))
        page.goto(target.resolve().as_uri() if isinstance(target, Path) else target)
        return page

    yield opened
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def lab(visit, tmp_path_factory):
    """Opens a notebook in a JupyterLab that serves its folder, or a folder as `mcv lab` does."""
    pytest.importorskip("jupyterlab", reason="needs JupyterLab, from mcvlib[test]")
    servers = []

    def opened(notebook, **options):
        home, token = tmp_path_factory.mktemp("jupyter"), secrets.token_hex()
        (home / "labconfig").mkdir()
        quiet = {"disabledExtensions": {"@jupyterlab/apputils-extension:announcements": True}}
        (home / "labconfig" / "page_config.json").write_text(json.dumps(quiet))
        folders = {f"JUPYTER_{kind}_DIR": str(home) for kind in ("CONFIG", "DATA", "RUNTIME")}
        command = [
            *(lab_command(notebook) if notebook.is_dir() else [sys.executable, "-m", "jupyterlab"]),
            *("--no-browser", "--allow-root"),
            *("--ip=127.0.0.1", "--port=0", f"--IdentityProvider.token={token}"),
            "--LabApp.extension_manager=readonly",  # The other kind would ask PyPI.
            "--LabApp.expose_app_in_browser=True",
        ]
        environment = os.environ | folders | {"IPYTHONDIR": str(home)}
        environment.pop("MPLBACKEND", None)
        with (home / "log").open("w") as log:
            server = subprocess.Popen(command, cwd=notebook.parent, env=environment, stderr=log)
        servers.append(server)
        deadline = time.monotonic() + PATIENCE
        while "is running at" not in (said := (home / "log").read_text()):
            assert server.poll() is None, said
            assert time.monotonic() < deadline, said
            time.sleep(0.1)
        port = json.loads(next(home.glob("jpserver-*.json")).read_text())["port"]
        if notebook.is_dir():
            return visit(f"http://127.0.0.1:{port}/?token={token}", **options)
        address = f"http://127.0.0.1:{port}/lab/tree/{quote(notebook.name)}?token={token}"
        page = visit(address, **options)
        page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus === 'idle'"
        )
        page.locator("#jupyterlab-splash").wait_for(state="detached")
        return page

    yield opened
    for server in servers:
        server.terminate()
        server.wait(PATIENCE)
