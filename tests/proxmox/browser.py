"""Headless Chromium, which can reach nothing but loopback."""

import os
import shutil

from daemon_case import eventually
from selenium import webdriver
from selenium.webdriver.chrome.service import Service

FLAGS = (
    "--headless=new --disable-gpu --no-sandbox --no-first-run --disable-background-networking --no-proxy-server "
    "--disable-component-update --disable-dev-shm-usage --lang=en"
)


class Browser(webdriver.Chrome):
    def __init__(self):
        options = webdriver.ChromeOptions()
        for flag in (*FLAGS.split(), "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        os.environ["no_proxy"] = "*"
        super().__init__(service=Service(shutil.which("chromedriver")), options=options)

    def visit(self, daemon, tail="", login=""):
        self.get("about:blank")
        self.look()
        self.get_log("browser")
        self.get(f"http://{login}127.0.0.1:{daemon.port}/{tail}")

    def look(self, width=1280, scheme="light"):
        size = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        self.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        self.execute_cdp_cmd(
            "Emulation.setEmulatedMedia", {"features": [{"name": "prefers-color-scheme", "value": scheme}]}
        )

    def one(self, selector):
        return self.find_element("css selector", selector)

    def each(self, selector, expression="own.innerText"):
        script = f"return [...document.querySelectorAll(arguments[0])].map((own) => {expression})"
        return self.execute_script(script, selector)

    def text(self, selector):
        return "\n".join(self.each(selector, "own.checkVisibility() ? own.innerText : ''"))

    def await_text(self, selector, words):
        try:
            eventually(lambda: words in self.text(selector), words)
        except AssertionError as error:
            raise AssertionError(f"{error} in {self.text('body')}\n{self.get_log('browser')}") from None

    def submit(self, form, **values):
        for name, value in values.items():
            field = self.one(f"{form} [name={name}]")
            field.clear()
            field.send_keys(value)
        field.send_keys("\n")

    def transfers(self):
        """The bytes on the wire and after unpacking, of each request so far."""
        entries = "performance.getEntries().filter((own) => own.transferSize)"
        return self.execute_script(f"return {entries}.map((own) => [own.name, own.transferSize, own.decodedBodySize])")
