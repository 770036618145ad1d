"""The four model APIs, each just far enough to call one tool or to end the turn.

A reply is a list of server-sent events. `tool_results` reads back what the host's tools gave.
"""

import json
from typing import NamedTuple

INPUT_TOKENS = 1000
OUTPUT_TOKENS = 50


class Call(NamedTuple):
    name: str
    arguments: dict
    namespace: str | None = None


def as_text(content):
    return content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)


class AnthropicMessages:
    path_end = "/v1/messages"

    def tool_results(self, request):
        contents = [message["content"] for message in request["messages"]]
        blocks = [block for content in contents if isinstance(content, list) for block in content]
        return [as_text(block.get("content", "")) for block in blocks if block["type"] == "tool_result"]

    def call(self, call, call_id):
        block = {"type": "tool_use", "id": call_id, "name": call.name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)}
        return self._message(f"msg_{call_id}", block, delta, "tool_use")

    def say(self, text, reply_id):
        delta = {"type": "text_delta", "text": text}
        return self._message(f"msg_{reply_id}", {"type": "text", "text": ""}, delta, "end_turn")

    def error(self, status, text):
        kind = {401: "authentication_error", 429: "rate_limit_error"}[status]
        return {"type": "error", "error": {"type": kind, "message": text}}

    def _message(self, message_id, block, delta, stop_reason):
        message = {
            "id": message_id,
            "type": "message",
            "role": "assistant",
            "model": "claude-sonnet-4-5",
            "content": [],
            "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": 0},
        }
        return [
            {"type": "message_start", "message": message},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": {"output_tokens": OUTPUT_TOKENS}},
            {"type": "message_stop"},
        ]


class OpenAi:
    def error(self, status, text):
        code = {401: "invalid_api_key", 429: "rate_limit_exceeded"}[status]
        return {"error": {"type": "invalid_request_error", "code": code, "message": text}}


class OpenAiResponses(OpenAi):
    path_end = "/v1/responses"

    def tool_results(self, request):
        return [as_text(item["output"]) for item in request["input"] if item.get("type") == "function_call_output"]

    def call(self, call, call_id):
        item = {"type": "function_call", "call_id": call_id, "name": call.name, "arguments": json.dumps(call.arguments)}
        if call.namespace:
            item["namespace"] = call.namespace
        return self._response(call_id, item)

    def say(self, text, reply_id):
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}
        return self._response(reply_id, item)

    def _response(self, reply_id, item):
        usage = {
            "input_tokens": INPUT_TOKENS,
            "output_tokens": OUTPUT_TOKENS,
            "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
        }
        return [
            {"type": "response.created", "response": {"id": f"resp_{reply_id}"}},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": f"resp_{reply_id}", "usage": usage}},
        ]


class OpenAiChat(OpenAi):
    path_end = "/v1/chat/completions"

    def tool_results(self, request):
        return [as_text(message["content"]) for message in request["messages"] if message["role"] == "tool"]

    def call(self, call, call_id):
        function = {"name": call.name, "arguments": json.dumps(call.arguments)}
        calls = [{"index": 0, "id": call_id, "type": "function", "function": function}]
        return self._chunks(call_id, {"role": "assistant", "tool_calls": calls}, "tool_calls")

    def say(self, text, reply_id):
        return self._chunks(reply_id, {"role": "assistant", "content": text}, "stop")

    def _chunks(self, reply_id, delta, finish_reason):
        usage = {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS}
        return [
            {"id": reply_id, "choices": [{"index": 0, "delta": delta}]},
            {"id": reply_id, "choices": [{"index": 0, "delta": {}, "finish_reason": finish_reason}], "usage": usage},
        ]


class GeminiContent:
    path_end = ":streamGenerateContent"

    def tool_results(self, request):
        parts = [part for content in request["contents"] for part in content["parts"]]
        return [as_text(part["functionResponse"]["response"]) for part in parts if "functionResponse" in part]

    def call(self, call, call_id):
        return self._candidate({"functionCall": {"id": call_id, "name": call.name, "args": call.arguments}})

    def say(self, text, reply_id):
        return self._candidate({"text": text})

    def error(self, status, text):
        name = {401: "UNAUTHENTICATED", 429: "RESOURCE_EXHAUSTED"}[status]
        return {"error": {"code": status, "status": name, "message": text}}

    def _candidate(self, part):
        usage = {
            "promptTokenCount": INPUT_TOKENS,
            "candidatesTokenCount": OUTPUT_TOKENS,
            "totalTokenCount": INPUT_TOKENS + OUTPUT_TOKENS,
        }
        candidate = {"index": 0, "content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
        return [{"candidates": [candidate], "usageMetadata": usage}]
