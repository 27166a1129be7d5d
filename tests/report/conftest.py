import shutil

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

from vidlens.video.find import find_videos
from vidlens.video.write import encode_video


@pytest.fixture
def clips(tmp_path):
    """Twelve short videos, by name; the first has markup in its name."""
    folder = tmp_path / "clips"
    folder.mkdir()
    for index in range(12):
        pixels = np.random.default_rng(index).integers(0, 255, (4, 16, 16, 3), np.uint8)
        name = f"clip{index:02}" if index else '"><img src=x onerror=alert(1)>'
        (folder / f"{name}.mkv").write_bytes(encode_video(pixels, 4, lossless=True))
    return {video.name: video for video in find_videos([folder])}


@pytest.fixture(scope="package")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not chromium:
        pytest.skip("no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture(scope="package")
def tab(browser):
    """Offline, and shared, since starting one costs more than most tests. With its requests and faults."""
    page, requests, faults = browser.new_context(offline=True).new_page(), [], []
    # A request for a video may be reported after its page is gone, so `opened` checks the player by itself.
    page.on("request", lambda request: request.resource_type == "media" or requests.append(request.url))
    for kind in ("console", "pageerror", "dialog"):
        page.on(kind, lambda event: faults.append(event))
    return page, requests, faults


@pytest.fixture
def opened(tab):
    """Open a report, with an empty storage at first. It must load no other file and log nothing."""
    page, requests, faults = tab
    faults.clear()
    page.set_viewport_size({"width": 800, "height": 600})

    def open_report(path):
        requests.clear()
        page.goto(path.absolute().as_uri())
        page.evaluate("Promise.all([...document.images].map(i => (i.loading = 'eager', i.decode())))")
        assert [url for url in requests if not url.startswith(("data:", "blob:"))] == [page.url]
        assert page.locator("video[src]:not([src^=blob])").count() == 0
        return page

    yield open_report
    page.evaluate("localStorage.clear(), window.player?.pause()")
    assert not faults


@pytest.fixture
def inside(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
