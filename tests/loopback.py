"""A web server on loopback that stands in for the archives, with their faults."""

import contextlib
import hashlib
import os
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest import mock

WEB_PAGE = b"<!DOCTYPE html>\n<html><body>Checking your browser</body></html>"


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def answer(self, status, body=b"", *, length=None, **headers):
        self.send_response(status)
        self.send_header("Content-Length", len(body) if length is None else length)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body)

    def do_CONNECT(self):
        self.server.strays.append(self.path)
        self.answer(403)

    def do_GET(self):
        server = self.server
        if not self.path.startswith("/"):
            return self.do_CONNECT()
        server.requests.append((self.path, self.headers.get("Range")))
        fault = (server.faults.get(self.path) or [None]).pop(0)
        body = server.files.get(self.path)
        if isinstance(fault, int):
            return self.answer(fault, **({"Retry_After": 1} if fault == 429 else {}))
        if isinstance(fault, bytes):
            return self.answer(200, fault)
        if body is None:
            return self.answer(404)

        status, headers = 200, {"ETag": f'"{hashlib.md5(body).hexdigest()}"'}
        wanted = re.fullmatch(r"bytes=(\d+)-", self.headers.get("Range", ""))
        is_unchanged = self.headers.get("If-Range") in (None, headers["ETag"])
        if wanted and is_unchanged and fault != "no ranges":
            if (start := int(wanted[1])) >= len(body):
                return self.answer(416)
            headers["Content_Range"] = f"bytes {start}-{len(body) - 1}/{len(body)}"
            status, body = 206, body[start:]
        sent = body[: len(body) // 2] if fault == "cut" else body
        return self.answer(status, sent, length=len(body), **headers)


class Server(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.host = f"127.0.0.1:{self.server_port}"
        self.files, self.faults = {}, {}
        self.requests, self.strays = [], []

    def local(self, address):
        """This server's address for a real one."""
        return re.sub(r"^https?://", f"http://{self.host}/", address)

    def serve(self, address, body, *faults):
        """Each fault spoils one answer: a status, another body, "cut" or "no ranges"."""
        path = "/" + address.partition("://")[2]
        self.files[path], self.faults[path] = body, list(faults)
        return self.local(address)

    def redirected(self, settings):
        """The settings, with this server in place of every host."""
        if isinstance(settings, dict):
            return {key: self.redirected(value) for key, value in settings.items()}
        if isinstance(settings, list):
            return [self.redirected(value) for value in settings]
        return self.local(settings) if isinstance(settings, str) else settings


@contextlib.contextmanager
def serving():
    """It is also the proxy, so a request for any other host ends here and fails the test."""
    with Server() as server:
        proxies = dict.fromkeys(["http_proxy", "https_proxy"], f"http://{server.host}")
        proxies["no_proxy"] = "127.0.0.1"
        proxies |= {name.upper(): value for name, value in proxies.items()}
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            with mock.patch.dict(os.environ, proxies):
                yield server
        finally:
            server.shutdown()
    assert not server.strays
