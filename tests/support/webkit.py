"""WebKit, the engine of iPhones, through WebKitGTK's WebDriver on a display of its own."""

import re
import socket
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from selenium import webdriver
from selenium.common import exceptions
from selenium.webdriver.common.by import By
from selenium.webdriver.remote.client_config import ClientConfig
from selenium.webdriver.remote.remote_connection import RemoteConnection
from selenium.webdriver.support.wait import WebDriverWait

from tests.support.browser import PHONE
from tests.support.services import program
from tools.servers import Server, clean_environment

NOT_YET = (
    exceptions.ElementClickInterceptedException,
    exceptions.ElementNotInteractableException,
    exceptions.NoSuchElementException,
    exceptions.StaleElementReferenceException,
)
WATCHER = b"""
sessionStorage.faults ||= "";
for (const type of ["error", "unhandledrejection", "securitypolicyviolation"]) {
  addEventListener(type, ({ message, reason, violatedDirective }) => {
    sessionStorage.faults += `${location.pathname}: ${message || reason || violatedDirective}\\n`;
  });
}
"""


class Display(Server):
    """An X server with no screen. It picks a free number, and prints it when it is ready."""

    def launch(self):
        return self._spawn([program("Xvfb"), "-displayfd", "1", "-nolisten", "tcp"])

    def number(self):
        return next(filter(str.isdecimal, self.log().splitlines()), None)

    def answers(self):
        return self.number() is not None

    def close(self):
        self.stop()  # Killed outright, it would leave its socket behind.
        super().close()


class WebKitDriver(Server):
    """The driver and its browser, in one process group."""

    def __init__(self, display):
        super().__init__()
        self.display, self.url = display, f"http://127.0.0.1:{self.port}"

    def launch(self):
        own = {"HOME": str(self.folder), "TMPDIR": str(self.folder), "LC_ALL": "C.UTF-8"}
        screen = {"DISPLAY": f":{self.display.number()}", "GDK_BACKEND": "x11"}
        plain = {"NO_AT_BRIDGE": "1", "WEBKIT_DISABLE_COMPOSITING_MODE": "1"}
        command = [program("WebKitWebDriver"), f"--port={self.port}"]
        return self._spawn(command, clean_environment() | own | screen | plain)

    def answers(self):
        with socket.socket() as link:
            return link.connect_ex(("127.0.0.1", self.port)) == 0

    def open_browser(self):
        options = webdriver.WebKitGTKOptions()
        options.add_argument("--automation")
        link = RemoteConnection(client_config=ClientConfig(self.url, timeout=60))
        return webdriver.Remote(link, options=options)


class Relay(BaseHTTPRequestHandler):
    """Puts WATCHER first in each of the site's pages, since the driver gives no access to the console."""

    def relay(self):
        if self.path == "/watcher.js":
            return self.answer(200, [("Content-Type", "text/javascript")], WATCHER)
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with closing(HTTPConnection("127.0.0.1", self.server.site_port, 60)) as link:
            link.request(self.command, self.path, sent, dict(self.headers))
            response = link.getresponse()
            body = response.read()
        if response.getheader("Content-Type", "").startswith("text/html"):
            body = body.replace(b"<head>", b'<head><script src="/watcher.js"></script>', 1)
        self.answer(response.status, response.getheaders(), body)

    do_GET = do_POST = relay

    def answer(self, status, headers, body):
        with suppress(ConnectionError):  # The page has been left.
            self.send_response_only(status)
            for name, value in headers:
                if name.lower() not in ("content-length", "transfer-encoding"):
                    self.send_header(name, value)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)


@contextmanager
def watched(site):
    """The address at which the site's pages note their faults."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Relay) as server:
        server.site_port = site.port
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


class WebKitPage:
    """Each step waits for its element, which a CSS selector names."""

    def __init__(self, browser, url):
        self.browser, self.url = browser, url

    def _find(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def _shown(self, selector):
        """The driver's own `text` misses some visible elements, such as the reader's name."""
        script = """const found = document.querySelector(arguments[0]);
            return found?.checkVisibility() ? found.innerText : "";"""
        return self.browser.execute_script(script, selector)

    def wait(self, condition, what):
        with suppress(exceptions.TimeoutException):
            return WebDriverWait(self.browser, 30, 0.1, NOT_YET).until(lambda _: condition())
        pytest.fail(f"Waited for {what} at {self.browser.current_url}:\n{self._shown('body')}")

    def open(self, path):
        self.browser.get(self.url + path)

    def back(self):
        self.browser.back()

    def text(self, selector, pattern=r"\S"):
        """The element's visible text, once the pattern is found in it."""
        found = self.wait(lambda: re.search(pattern, self._shown(selector)), f"{pattern} in {selector}")
        return found.string

    def tap(self, selector):
        self.wait(lambda: self._find(selector).click() is None, f"{selector} to take a tap")

    def fill(self, selector, text):
        self.wait(lambda: self._find(selector).send_keys(text) is None, f"{selector} to take text")

    def faults(self):
        """A line for each so far, or None if the pages were not watched."""
        return self.browser.execute_script("return sessionStorage.faults")


@pytest.fixture
def webkit(site):
    """A narrow page on `site`. A script error or a breach of the content security policy fails the test."""
    with (
        watched(site) as url,
        Display() as display,
        WebKitDriver(display) as driver,
        driver.open_browser() as browser,
    ):
        browser.set_page_load_timeout(30)
        browser.set_window_size(**PHONE["viewport"])
        page = WebKitPage(browser, url)
        yield page
        faults = page.faults()
        assert faults == "", faults
