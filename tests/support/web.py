"""The viewer as the program serves it, on a free loopback port."""

import contextlib
import http.client
import json
import subprocess
import time
import urllib.parse

from support.program import PROGRAM

PATIENCE = 60


class Site:
    def __init__(self, announcement):
        assert announcement.startswith("viewer at http://127.0.0.1:"), announcement
        self.address = announcement.split()[-1]
        parts = urllib.parse.urlsplit(self.address)
        self.port, self.prefix = parts.port, parts.path

    def fetch(self, path, body=None, **headers):
        """The status and the text of a GET, or with a body, of a POST."""
        line = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        with contextlib.closing(line):
            line.request("GET" if body is None else "POST", path, body, headers)
            response = line.getresponse()
            return response.status, response.read().decode()

    def ask(self, route, **params):
        status, text = self.fetch(self.prefix + route, json.dumps(params))
        assert status == 200, text
        return json.loads(text)

    def news(self, seen):
        """Of the first attempt at a run after that one."""
        deadline = time.monotonic() + PATIENCE
        while (news := self.ask("news", seen=seen))["attempt"] == seen or news["running"]:
            assert time.monotonic() < deadline, news
            time.sleep(0.01)
        return news


@contextlib.contextmanager
def watching(path, *words):
    """`tickfray watch`, which must end cleanly."""
    command = [PROGRAM, "watch", path, "--port", "0", *map(str, words)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, text=True, **pipes) as process:
        try:
            yield Site(process.stdout.readline())
            process.terminate()
            _, errors = process.communicate(timeout=PATIENCE)
        finally:
            process.kill()
        assert process.returncode == 0, errors
