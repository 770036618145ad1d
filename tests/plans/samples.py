import json

SPEC_KIT = """\
---
description: "Tasks for lending"
---
# Tasks: Lending

## Format: `[ID] [P?] Description`
- [ ] T000 [P] How a task looks

<!--
- [ ] T900 Not yet
-->

## Phase 1: Setup
**Purpose**: A place to work

- [X] T001 Create the package
- [ ] T002 [P] Add the linter
- [ ] **T003** [P] Add the café's fixtures

---

## Phase 2: User Story 1 - Borrow (Priority: P1)

### Format tests
- [ ] T004 [P] [US1] Test a loan

### Implementation
- [ ] T005 [US1] [P] Model the book
- [ ] T006 [P] [US1] Model the member
- [ ] T007 [P] [US1] Model the loan (depends on T005-T006)
- [ ] T008 [US1] Lend a book, and refuse
  a second loan of it
  - Use the loans table

**Checkpoint**: a member can borrow

## Phase 3: Polish
- [ ] T009 [P] Write the guide
- [ ] T010 [P] Link the guide

## Dependencies
- T009 blocks T010
- T003 does not depend on T002

```bash
- [ ] T901 In an example
```

## Before you begin
- [ ] Every entity has a task
"""

KIRO = """\
# Implementation Plan

## Tasks

- [x] 1. Set up
  - _Requirements: 1.1_

- [ ] 2. Store
  - [-] 2.1 Write the schema
    - One table for each entity
    - _Requirements: 2.1, 2.2_
  - [ ]* 2.2 Test the schema
- [ ] 2.3 Add the queries

- [x] 3. Page
  - [x] 3.1 Draw it
  - [ ] 3.2 Style it

- [ ] 4. Checkpoint - run the tests
"""

WAVES = """
## Task Dependency Graph

```json
{"waves": [{"id": 0, "tasks": ["2.1", "3.1"]}, {"id": 1, "tasks": ["2.2", "2.3", "3.2"]}]}
```
"""

OPENSPEC = """\
## 1. Build
- [x] 1.1 Compile
- [x] 1.2 Tag

## 2. Ship
- [ ] 2.1 Upload
- [x] 2.2 Announce
- [ ] 2.3 Archive
  - [ ] Move the folder
- [ ] 2.4 ~~Tweet~~ (not wanted)
"""

CHECKLIST = """\
Garden
======

## Legend
- [ ] to do
- [x] done

## Phase 1: Dig
* [ ] Buy a spade
* [ ] Turn the soil (depends on Buy a spade)
  Acceptance criteria:
  - [ ] No stones
* [ ] 2.5 metres of fence

**Success criteria:**
- [ ] The bed is level

## Phase 2: Plant
1. [ ] Sow
2. [ ] Water

## Some day
- Pond
\t- [ ] Ask about frogs
- See [x](https://example.com)
"""


def task(number, title, status="pending", needs=(), **others):
    return {"id": number, "title": title, "status": status, "dependencies": list(needs), **others}


TASK_MASTER = json.dumps(
    {
        "master": {
            "tasks": [
                task(1, "Set up", "done"),
                task(
                    2,
                    "Store",
                    needs=[1],
                    priority="high",
                    subtasks=[
                        task(1, "Schema", details='Use "status": text', testStrategy="Migrate twice", owner="Ana"),
                        task(2, "Queries", "in-progress", [1]),
                    ],
                ),
                task("3", "Page", needs=["2"]),
                task(4, "Seeds", needs=["2.1", 9]),
                task(5, "Chat", "cancelled", subtasks=[task(1, "Emoji")]),
                task(6, "Themes", "deferred"),
            ],
            "metadata": {"description": "Main"},
        },
        "search": {"tasks": [task(1, "Index"), task(2, "Rank", needs=[1])]},
    },
    indent=2,
)


def story(key, title, priority, passes=False):
    criteria = ["Typecheck passes", f"{title} works"]
    return {"id": key, "title": title, "acceptanceCriteria": criteria, "priority": priority, "passes": passes}


def ralph(*stories, branch="ralph/tags"):
    return json.dumps({"project": "Notes", "branchName": branch, "userStories": stories}, indent="\t")


RALPH = ralph(story("US-001", "Store", 1, True), story("US-002", "Filter", 10), story("US-003", "Show", 2))


def backlog_task(key, title, status="To Do", more="", body=""):
    return f"---\nid: {key}\ntitle: {title}\nstatus: {status}\n{more}---\n{body}"


BACKLOG = {
    "config.yml": 'statuses: ["To Do", "Doing", "Shipped"]\n',
    "completed/task-1 - Old.md": backlog_task("task-1", "Old", "Shipped"),
    "drafts/draft-1 - Idea.md": backlog_task("draft-1", "Idea", "Draft"),
    "archive/tasks/task-9 - Gone.md": backlog_task("task-9", "Gone"),
    "tasks/readme.md": "Tasks live here.\n",
    "tasks/task-2 - Ports.md": backlog_task("TASK-2", "Ports", more="priority: high\ndependencies: [task-001]\n"),
    "tasks/task-2.1 - Pick.md": backlog_task(
        "TASK-2.1",
        "'Pick: a free port'",
        "'To Do'",
        "parent_task_id: task-2\nlabels: [net]\ntype: enhancement\n",
        "## Description\n<!-- SECTION:DESCRIPTION:BEGIN -->\nWhy.\n\n## Notes\nMine.\n"
        "<!-- SECTION:DESCRIPTION:END -->\n"
        "## Acceptance Criteria\n<!-- AC:BEGIN -->\n- [x] #1 It starts\n<!-- AC:END -->\n"
        "## Implementation Plan\nBind to 0.\n## Implementation Notes\nTried 80.\n",
    ),
    "tasks/task-10 - Docs.md": backlog_task("TASK-10", "Docs", more="dependencies:\n  - TASK-2\n"),
    "tasks/task-11 - Logo.md": backlog_task("TASK-11", "Logo", "shipped", "assignee: @ana\n"),
}

FILES = {
    "spec-kit": ("tasks.md", SPEC_KIT),
    "kiro": ("tasks.md", KIRO),
    "openspec": ("tasks.md", OPENSPEC),
    "checklist": ("TODO.md", CHECKLIST),
    "task-master": ("tasks.json", TASK_MASTER),
    "ralph": ("prd.json", RALPH),
}

SAVINGS = {
    "Windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "old Mac, no last line end": lambda text: text.rstrip().replace("\n", "\r").encode(),
    "trailing spaces": lambda text: text.replace("\n", "  \n").encode(),
}


def write_backlog(repo):
    for name, text in BACKLOG.items():
        repo.write(f"backlog/{name}", text)
