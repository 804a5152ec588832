"""A report in headless Chromium."""

import csv
import json
import os
import shutil

import pytest
from scripted_lab import wait_until


def unavailable(reason):
    if os.environ.get("CUFFT_BENCH_REQUIRE_BROWSER"):
        pytest.fail(reason)
    pytest.skip(reason)


def start_chromium():
    try:
        import jinja2  # noqa: F401
        import plotly  # noqa: F401
        from selenium import webdriver
    except ImportError as error:
        unavailable(f"the browser tests need requirements/optional.txt: {error}")
    browser, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (browser and driver):
        unavailable("the browser tests need Debian's chromium and chromium-driver")

    options = webdriver.ChromeOptions()
    options.binary_location = browser
    # As root in a container it has no sandbox and little shared memory. No name resolves, so nothing can leave.
    for flag in ("headless=new", "no-sandbox", "disable-dev-shm-usage", "host-resolver-rules=MAP * ~NOTFOUND"):
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    return webdriver.Chrome(options, webdriver.ChromeService(driver))


class Page:
    def __init__(self, driver, path, width=1280):
        self.driver, self.path = driver, path
        driver.get("about:blank")
        for log in ("browser", "performance"):
            driver.get_log(log)
        screen = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": width < 600}
        driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        driver.get(path.as_uri())
        self.settle()

    def js(self, expression, *arguments):
        return self.driver.execute_script(f"return {expression}", *arguments)

    def settle(self):
        def drawn():
            assert self.complaints() == []
            return self.js("document.body.ariaBusy") == "false"

        wait_until(drawn)
        assert self.complaints() == []

    def complaints(self):
        return [entry["message"] for entry in self.driver.get_log("browser") if entry["level"] == "SEVERE"]

    def requests(self):
        events = (json.loads(entry["message"])["message"] for entry in self.driver.get_log("performance"))
        urls = [event["params"]["request"]["url"] for event in events if event["method"] == "Network.requestWillBeSent"]
        return [url for url in urls if not url.startswith(("data:", "blob:"))]

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def texts(self, selector):
        return self.js("[...document.querySelectorAll(arguments[0])].map(node => node.textContent)", selector)

    def choose(self, **choices):
        from selenium.webdriver.support.select import Select

        for name, text in choices.items():
            Select(self.find(f"#{name.replace('_', '-')}")).select_by_visible_text(text)
            self.settle()

    def mouse(self, event, x, y, **details):
        self.driver.execute_cdp_cmd("Input.dispatchMouseEvent", {"type": event, "x": x, "y": y, **details})

    def chart(self, name, part="data"):
        return self.js(f"document.querySelector('#{name} .chart').{part}")

    def lines(self, name):
        """What a chart draws, by the names in its legend."""
        traces = self.chart(name) or []
        return {trace["name"]: dict(zip(trace["x"], trace["y"], strict=True)) for trace in traces if "name" in trace}

    def download(self):
        folder = self.path.parent
        self.driver.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(folder)})
        self.find("#download").click()
        wait_until((file := folder / "fft-cases.csv").exists)
        with file.open(encoding="utf-8-sig", newline="") as lines:
            rows = list(csv.DictReader(lines))
        file.unlink()
        return rows
