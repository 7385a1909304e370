"""A web server on loopback that serves bytes, and misbehaves on request."""

import threading
import zlib
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Server(ThreadingHTTPServer):
    """`faults[path]` lists what the next requests get.

    That is None, a status, a status with its Retry-After, or any of these words:
    cut      half of the reply, and then the connection closes
    stall    half of the reply, and then nothing
    short    a correct reply with only half of the range
    whole    the whole file, whatever the range
    unsized  no Content-Length
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files = {}
        self.faults = defaultdict(list)
        self.requests = []
        self.cookies = []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def starts(self, path):
        """The first byte that each request for a path asked for."""
        return [start for asked, start in self.requests if asked == path]

    def handle_error(self, request, client_address):
        pass  # Clients hang up once they have seen enough.


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        start = int(self.headers.get("Range", "bytes=0-").removeprefix("bytes=").split("-")[0])
        self.server.requests.append((self.path, start))
        self.server.cookies.append(self.headers.get("Cookie"))
        faults = self.server.faults[self.path]
        fault = faults.pop(0) if faults else None
        content = self.server.files.get(self.path)
        if isinstance(fault, tuple):
            self._refuse(fault[0], {"Retry-After": fault[1]})
        elif isinstance(fault, int):
            self.send_error(fault)
        elif content is None:
            self.send_error(404)
        else:
            self._send(content, start, (fault or "").split())

    def _refuse(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def _send(self, content, start, faults):
        tag = f'"{zlib.crc32(content)}"'
        if "whole" in faults or self.headers.get("If-Range", tag) != tag:
            start = 0
        if start >= len(content):
            self._refuse(416, {"Content-Range": f"bytes */{len(content)}"})
            return
        body = content[start:]
        half = body[: len(body) // 2]
        if "short" in faults:
            body = half
        self.send_response(206 if start else 200)
        if start:
            last = start + len(body) - 1
            self.send_header("Content-Range", f"bytes {start}-{last}/{len(content)}")
        kind = "video/mp4" if self.path.endswith(".mp4") else "application/octet-stream"
        self.send_header("Content-Type", "text/html" if content.startswith(b"<") else kind)
        self.send_header("ETag", tag)
        if "unsized" not in faults:
            self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(half if "cut" in faults or "stall" in faults else body)
        if "stall" in faults:
            self.rfile.read()  # Until the client hangs up.

    def log_message(self, *arguments):
        pass
