"""A record: state that is shared like a bead but is not one, such as a message or a memory."""

from bd.text.jsonl import Json


class Record:
    """`created` and `updated` are microseconds by their writers' clocks; `created_stamp` orders records for all."""

    __slots__ = ("actor", "created", "created_stamp", "entries", "fields", "key", "tag", "text", "updated")

    def __init__(self, key: str, stored: Json) -> None:
        self.key = key
        self.fields: Json = stored["fields"]
        self.entries: list[Json] = stored["entries"]
        self.actor: str = stored["actor"]
        self.created: int = stored["created"]
        self.created_stamp: int = stored["created_stamp"]
        self.updated: int = stored["updated"]
        self.tag: str = stored.get("tag", "")
        self.text: str = stored.get("text", "")
