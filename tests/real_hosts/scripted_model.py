"""A model server on loopback that follows a script. It is also the hosts' proxy, and as such refuses everything."""

import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from tests.real_hosts.model_apis import as_text

LAST_WORDS = "The script has ended."


class Script:
    """Tool calls for the model to make in order, and the requests that it got while it followed them.

    In place of a call there may be a function, which makes one from the results so far.
    """

    def __init__(self, api, calls, cue):
        self.api = api
        self.calls = calls
        self.cue = cue
        self.requests = []

    @property
    def first_request(self):
        """All that the model was told before it called any tool."""
        return as_text(self.requests[0])

    @property
    def last_request(self):
        return as_text(self.requests[-1])

    @property
    def results(self):
        """What each call gave."""
        return self.api.tool_results(self.requests[-1])

    def reply(self, request, reply_id):
        self.requests.append(request)
        calls_made = len(self.results)
        if calls_made >= len(self.calls):
            return self.api.say(LAST_WORDS, reply_id)
        call = self.calls[calls_made]
        return self.api.call(call(self.results) if callable(call) else call, reply_id)


class ScriptedModel(ThreadingHTTPServer):
    def __init__(self, api):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.api = api
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.scripts = []
        self.errors = iter(())  # the HTTP statuses with which the next requests fail
        self.refused = []
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    def follow(self, *calls, cue=""):
        """Make these calls in each conversation that contains `cue`. Of the scripts that fit, the newest wins."""
        self.scripts.insert(0, Script(self.api, calls, cue))
        return self.scripts[0]

    def reply(self, request):
        reply_id = f"call_{uuid.uuid4().hex[:16]}"
        # A request that offers no tools is a side job, such as naming the session.
        if not request.get("tools"):
            return self.api.say("A title", reply_id)
        script = next(script for script in self.scripts if script.cue in as_text(request))
        return script.reply(request, reply_id)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        model = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        address = urlsplit(self.path)
        if address.netloc or not address.path.endswith(model.api.path_end):
            self.refuse()
        elif status := next(model.errors, None):
            self.answer(status, "application/json", json.dumps(model.api.error(status, self.responses[status][0])))
        else:
            self.answer(200, "text/event-stream", "".join(map(_event_text, model.reply(json.loads(body)))))

    def refuse(self):
        self.server.refused.append(f"{self.command} {self.path}")
        self.answer(403, "text/plain", "")

    do_CONNECT = do_GET = do_HEAD = do_PUT = refuse

    def answer(self, status, content_type, text):
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(text.encode())))
        if status == 429:
            self.send_header("Retry-After", "0")  # OpenCode has no setting to stop its own retries
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


def _event_text(event):
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"
