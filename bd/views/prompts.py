"""What the agents of a run read on standard input. It is complete, since a host's hooks may be off."""

from __future__ import annotations

from collections.abc import Mapping

from bd.api.reviewing import UnderReview
from bd.api.running.results import Assignment, Prompts
from bd.learning.memory import Memory
from bd.model.attempts import QUESTION, RESPONSE
from bd.text.display import one_line
from bd.text.times import SECOND, describe_span
from bd.views.briefed import briefing_lines
from bd.views.reviewed import review_lines


def prompts(env: Mapping[str, str]) -> Prompts:
    return Prompts(lambda assignment: work_prompt(assignment, env), review_prompt)


def work_prompt(assignment: Assignment, env: Mapping[str, str]) -> str:
    bead = assignment.briefing.bead
    talk = [comment["text"] for comment in bead.comments if comment["text"].startswith((QUESTION, RESPONSE))]
    briefing = briefing_lines(assignment.briefing, assignment.news, env, whole=True)
    sections = {
        "Why the last attempt failed": assignment.last_failure.splitlines(),
        "The last agent's last words": assignment.last_words.splitlines(),
        "The target has been merged in. Resolve the conflicts in these files, and do not rebase": assignment.conflicts,
        "Questions, and a person's answers": [line for text in talk for line in text.splitlines()],
        "Learnt earlier in this run": list(map(_memory_line, assignment.lessons)),
        "The project's memories": list(map(_memory_line, assignment.memories)),
    }
    lines = [
        f"You are working unattended on the bead {bead.id}, in a git worktree of its own. "
        f"This is attempt {assignment.attempt} of {assignment.attempts}, "
        f"and it has {describe_span(int(assignment.seconds * SECOND))}.",
        "",
        *briefing,
    ]
    for heading, body in sections.items():
        lines += ["", f"{heading}:", *(f"  {line}" for line in body)] if body else []
    return "\n".join([*lines, "", *_rules(bead.id, assignment.slot), ""])


def _memory_line(memory: Memory) -> str:
    return f"[{one_line(memory.key, 60)}] {one_line(memory.value, 1000)}"


def _rules(bead_id: str, slot: int) -> list[str]:
    return [
        "How this run works:",
        "- Do this bead alone, and edit only this folder. Work of an earlier attempt may be here: go on from it.",
        "- When you exit, bd commits your files, runs the gates, closes the bead and lands it. "
        "You need not commit or close, and must not push, land, sync or stash.",
        f"- Only evidence counts. `bd verify {bead_id}` shows what is still owed, such as notes and ticked criteria.",
        "- A weakened test or gate, a waiver, or your own approval will not land.",
        f'- If only a person can decide something, run `bd human {bead_id} "QUESTION"` and exit. Nobody is watching.',
        f"- If you need a port, add {slot} to the usual one. End with a sentence or two on what you changed and why.",
    ]


def review_prompt(shown: UnderReview) -> str:
    bead_id = shown.bead.id
    lines = [
        f"You are reviewing another agent's work on the bead {bead_id}, unattended, in its worktree.",
        "Check that the change does what the bead asks, that it is tested, and that each doubt has a good reason.",
        "Change no file: a reviewer that edits has given no review. Answer with one of these commands, or none counts:",
        f"  bd review {bead_id} --approve",
        f'  bd review {bead_id} --reject "what to change"',
        "",
    ]
    return "\n".join([*lines, *review_lines(shown), ""])
