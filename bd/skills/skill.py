"""One skill, and what it costs an agent to read."""

from typing import Literal, NamedTuple, TypedDict

Form = Literal["full", "summary"]


def estimate_tokens(text: str) -> int:
    """One token per four bytes of UTF-8, rounded up. Each host has its own tokenizer, so no exact count exists."""
    return -(-len(text.encode(errors="replace")) // 4)


class SkillBrief(TypedDict):
    name: str
    description: str
    source: str
    path: str


class Skill(NamedTuple):
    name: str
    description: str
    path: str
    source: str
    body: str
    after: list[str]  # runs later than these, when they are in the same chain
    requires: list[str]  # the same, and brings them into the chain
    lessons: str = ""
    is_for_users: bool = False  # its author has said that no model is to choose it

    def text(self, form: Form = "full") -> str:
        """What an agent is handed. Lessons stay in the summary, since they are what it cannot already know."""
        main = self.body if form == "full" and self.body else self.description
        return f"{main}\n\n## Lessons from this project\n\n{self.lessons}" if self.lessons else main

    @property
    def tokens(self) -> int:
        return estimate_tokens(self.text())

    @property
    def summary_tokens(self) -> int:
        return estimate_tokens(self.text("summary"))

    def brief(self) -> SkillBrief:
        return {"name": self.name, "description": self.description, "source": self.source, "path": self.path}
