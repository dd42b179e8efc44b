"""Pages in headless Chromium, which must log no error and ask nothing of the network."""

import json
import re
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright


@contextmanager
def chromium():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        pytest.skip("there is no chromium on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-quic"])
        yield browser
        browser.close()


@contextmanager
def opened(browser, file, before=""):
    """The page in a fresh profile. `before` is a script that runs ahead of the page's own."""
    faults = []
    with browser.new_context(viewport={"width": 1440, "height": 1400}, offline=True) as context:
        page = context.new_page()
        page.add_init_script(before)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("request", lambda asked: asked.url != file.as_uri() and faults.append(asked.url))
        page.goto(file.as_uri())
        yield page
    assert faults == []


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def relabel(page, name):
    press(page, "r")
    page.keyboard.type(name)
    press(page, "Enter")


def saved(page, file):
    with page.expect_download() as download:
        press(page, "s")
    download.value.save_as(file)
    return file


def data_of(html):
    """What a page's scripts are given."""
    return json.loads(re.search(r'<script type="application/json" id="data">(.*?)</', html)[1])
