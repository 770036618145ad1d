"""The shapes in which hosts take a hook's settings and its replies. `event` is the host's own name for it."""

from bd.text.jsonl import Json


class Dialect:
    """Claude Code's shapes, which other hosts have adopted or varied."""

    groups_handlers = True  # under their matcher, rather than directly in the event's list
    allows_comments = False
    format_version: int | None = None

    def handler(self, name: str, command: str, seconds: int) -> Json:
        return {"type": "command", "command": command, "timeout": seconds}

    def add_context(self, event: str, text: str) -> Json:
        return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}

    def extend_task(self, event: str, arguments: Json, text: str) -> Json:
        """Add to the task with which a tool is about to start a subagent."""
        task = f"{arguments.get('prompt', '')}\n\n{text}"
        return {"hookSpecificOutput": {"hookEventName": event, "tool_input": {**arguments, "prompt": task}}}

    def deny(self, event: str, reason: str) -> Json:
        decision = {"permissionDecision": "deny", "permissionDecisionReason": reason}
        return {"hookSpecificOutput": {"hookEventName": event, **decision}}

    def keep_working(self, reason: str) -> Json:
        return {"decision": "block", "reason": reason}


class CursorDialect(Dialect):
    groups_handlers = False
    format_version = 1

    def handler(self, name: str, command: str, seconds: int) -> Json:
        return {"command": command, "timeout": seconds}

    def add_context(self, event: str, text: str) -> Json:
        return {"additional_context": text}

    def deny(self, event: str, reason: str) -> Json:
        return {"permission": "deny", "agent_message": reason, "user_message": reason}

    def keep_working(self, reason: str) -> Json:
        return {"followup_message": reason}


class GeminiDialect(Dialect):
    allows_comments = True

    def handler(self, name: str, command: str, seconds: int) -> Json:
        return {"name": name, "type": "command", "command": command, "timeout": seconds * 1000}

    def deny(self, event: str, reason: str) -> Json:
        return {"decision": "deny", "reason": reason}

    def keep_working(self, reason: str) -> Json:
        return {"decision": "deny", "reason": reason}
