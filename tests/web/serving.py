"""The real server, as a process of its own."""

import contextlib
import http.client
import json
import signal
import subprocess
from typing import NamedTuple
from urllib.parse import parse_qs, urlencode, urlsplit


class Answer(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Server:
    def __init__(self, folder, *flags, port=0, env=None):
        # A test run in the background inherits an ignored SIGINT.
        hears_ctrl_c = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
        self.process = folder.spawn("board", "--serve", "--port", port, *flags, env=env, **hears_ctrl_c)
        self.address = self.process.stdout.readline().decode().strip()
        assert self.address, self.process.communicate()[1].decode()
        self.port = urlsplit(self.address).port
        self.token = parse_qs(urlsplit(self.address).query)["token"][0]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process.returncode is None:
            self.process.kill()
            assert "Traceback" not in self.process.communicate()[1].decode()

    def interrupt(self):
        self.process.send_signal(signal.SIGINT)
        try:
            return self.process.communicate(timeout=60)[1].decode()
        except subprocess.TimeoutExpired:
            self.process.kill()
            raise

    def ask(self, path, body=None, **headers):
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            sent = {"Authorization": f"Bearer {self.token}"} | headers
            connection.request("GET" if body is None else "POST", path, body, {k: v for k, v in sent.items() if v})
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read())

    def read(self, name, **parameters):
        return self.ask(f"/read/{name}?{urlencode(parameters)}").json

    def do(self, name, **arguments):
        return self.ask(f"/do/{name}", json.dumps(arguments)).json
