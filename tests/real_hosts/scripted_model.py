"""A model server on loopback that follows a script. It is also the hosts' proxy, and as such refuses everything."""

import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

LAST_WORDS = "The script has ended."


class ScriptedModel(ThreadingHTTPServer):
    """In each conversation it makes the calls of `script` in order, and then ends the turn."""

    def __init__(self, api):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.api = api
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script = []
        self.error_status = None
        self.turns = []
        self.refused = []
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    @property
    def first_request(self):
        """All that the model was told before it called any tool."""
        return json.dumps(self.turns[0], ensure_ascii=False)

    @property
    def last_request(self):
        return json.dumps(self.turns[-1], ensure_ascii=False)

    @property
    def tool_results(self):
        return self.api.tool_results(self.turns[-1])

    def reply(self, request):
        reply_id = f"call_{uuid.uuid4().hex[:16]}"
        # A request that offers no tools is a side job, such as naming the session.
        if not request.get("tools"):
            return self.api.say("A title", reply_id)
        self.turns.append(request)
        calls_made = len(self.api.tool_results(request))
        if calls_made < len(self.script):
            return self.api.call(self.script[calls_made], reply_id)
        return self.api.say(LAST_WORDS, reply_id)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        model = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        address = urlsplit(self.path)
        if address.netloc or not address.path.endswith(model.api.path_end):
            self.refuse()
        elif model.error_status:
            error = model.api.error(model.error_status, self.responses[model.error_status][0])
            self.answer(model.error_status, "application/json", json.dumps(error))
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
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


def _event_text(event):
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"
