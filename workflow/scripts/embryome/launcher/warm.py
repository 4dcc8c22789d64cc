"""Starts the steps of a local run as copies of one process, which imports each library once.

Most steps take less time than their imports. The launcher loads this file by path, so it imports
nothing from the package.
"""

import json
import os
import signal
import socket
import socketserver
import struct
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

ADDRESS = "EMBRYOME_WARM_START"
KILLED = 128 + signal.SIGTERM
Request = dict[str, Any]
servers: list[subprocess.Popen[bytes]] = []  # each ends when this process lets go of its pipe


def start(command: Sequence[str]) -> None:
    """Runs `command`, which must call `serve`, and tells later jobs where to find it."""
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind("")  # Linux picks a name, which is no file and so is never left behind
        listener.listen()
        quiet: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        arguments, kept = [*command, str(listener.fileno())], [listener.fileno()]
        servers.append(subprocess.Popen(arguments, stdin=subprocess.PIPE, pass_fds=kept, **quiet))
        os.environ[ADDRESS] = listener.getsockname().hex()


def is_own(connection: socket.socket) -> bool:
    """Such a name has no permissions, so each end checks who is at the other."""
    peer = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, struct.calcsize("iII"))
    return struct.unpack("iII", peer)[1] == os.geteuid()


def ask(request: Request) -> int | None:
    """The exit status of the request, or None if this run has no server."""
    if ADDRESS not in os.environ:
        return None
    with socket.socket(socket.AF_UNIX) as connection:
        if connection.connect_ex(bytes.fromhex(os.environ[ADDRESS])) or not is_own(connection):
            return None
        socket.send_fds(connection, [b" "], [sys.stderr.fileno()])
        place = {"folder": os.path.realpath("."), "environment": dict(os.environ)}
        connection.sendall(json.dumps(request | place).encode() + b"\n")
        if status := connection.recv(1):
            return status[0]
    print("Error: the step was killed, which most often means too little memory.", file=sys.stderr)
    return KILLED


def end_with(wait: Callable[[], object]) -> None:
    def watch() -> None:
        with suppress(OSError):
            wait()
        os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=watch, daemon=True).start()


def serve(listener: int, *, prepare: Callable[[Request], object], run: Callable[..., int]) -> None:
    """`prepare` runs here, so what it imports stays. `run` gets the request in a copy."""

    class Server(socketserver.ForkingMixIn, socketserver.UnixStreamServer):
        max_children = sys.maxsize  # Snakemake decides how many run at once

        def verify_request(self, request: Any, client_address: Any) -> bool:
            return is_own(request)

        def process_request(self, request: Any, client_address: Any) -> None:
            (self.console,) = socket.recv_fds(request, 1, 1)[1]
            with os.fdopen(self.console, "wb"), request.makefile("rb") as lines:
                self.asked = json.loads(lines.readline())
                with suppress(Exception):  # the copy meets it again, and has a log to write it in
                    prepare(self.asked)
                super().process_request(request, client_address)

        def finish_request(self, request: Any, client_address: Any) -> None:
            self.socket.close()
            end_with(lambda: request.recv(1))  # a job that Snakemake cancels must not go on
            os.dup2(self.console, sys.stderr.fileno())
            os.chdir(self.asked.pop("folder"))
            os.environ.clear()
            os.environ.update(self.asked.pop("environment"))
            tempfile.tempdir = None
            status = run(**self.asked)
            sys.stderr.flush()
            request.sendall(bytes([status]))

    server = Server("", socketserver.BaseRequestHandler, bind_and_activate=False)
    server.socket = socket.socket(fileno=listener)
    end_with(lambda: os.read(sys.stdin.fileno(), 1))
    server.serve_forever()
