"""The files in `surface/`: reading them, writing them, and finding what the product no longer keeps.

A surface maps each subject (a command, an object in some output, a method) to its shapes. Most have one shape; an
output that is one of several objects has more. A shape maps each name (a flag, a key, a parameter) to its traits.

In a file, subjects of the same shape stand together, and below them are the names, then ` : ` and their traits.
A trait may be gained and never lost, except for these:

- `needed` marks what a caller must give. It may be lost and never gained, and no new name may have it.
- `is a|b` lists the types that a value may have. The list may only get shorter.
- `=word` is one of a set of choices. It also holds once any value is allowed.
"""

import textwrap
from collections import defaultdict
from pathlib import Path

FOLDER = Path(__file__).with_name("surface")
NEEDED = "needed"
HEADING = (
    "# Written by `python -m tests.released.extend`. Remove nothing. tests/released/record.py explains the notation."
)


def load(part):
    return parse((FOLDER / f"{part}.txt").read_text(encoding="utf-8"))


def parse(text):
    surface = defaultdict(list)
    for block in text.strip().split("\n\n")[1:]:
        shape = {}
        for line in block.splitlines():
            if line.startswith(" "):
                names, _, traits = line.partition(" : ")
                shape |= {name: set(filter(None, traits.split(", "))) for name in names.split()}
            else:
                surface[line].append(shape)
    return dict(surface)


def render(surface):
    subjects_by_body = defaultdict(list)
    for subject in sorted(surface):
        for body in sorted({_body(shape) for shape in surface[subject]}):
            subjects_by_body[body].append(subject)
    blocks = ["\n".join([*subjects, *body]) for body, subjects in subjects_by_body.items()]
    return "\n\n".join([HEADING, *blocks]) + "\n"


def _body(shape):
    names_by_traits = defaultdict(list)
    for name in sorted(shape):
        names_by_traits[", ".join(sorted(shape[name]))].append(name)
    lines = []
    for traits, names in names_by_traits.items():
        for row in textwrap.wrap(" ".join(names), 90, break_long_words=False, break_on_hyphens=False):
            lines.append(f"  {row} : {traits}" if traits else f"  {row}")
    return tuple(lines)


def breaks(recorded, current):
    """Each way in which `current` would fail a program written for `recorded`."""
    found = []
    for subject, shapes in recorded.items():
        if subject not in current:
            found.append(f"{subject} is gone")
            continue
        for shape in shapes:
            found += [f"{subject}: {fault}" for fault in _faults(shape, _nearest(shape, current[subject]))]
    return found


def grown(recorded, current):
    """All that either has. It refuses a `current` that breaks the record."""
    if found := breaks(recorded, current):
        raise ValueError("\n".join(found))
    result = {subject: [dict(shape) for shape in shapes] for subject, shapes in current.items()}
    # Recorded choices are all that an unbroken surface can lack.
    for subject, shapes in recorded.items():
        for shape in shapes:
            successor = _nearest(shape, result[subject])
            for name, traits in shape.items():
                successor[name] = successor[name] | _choices(traits)
    return result


def _nearest(shape, candidates):
    return min(candidates, key=lambda candidate: (len(_faults(shape, candidate)), len(candidate)))


def _faults(old, new):
    faults = [f"{name} is gone" for name in old if name not in new]
    for name, traits in new.items():
        before = old.get(name, set())
        faults += [f"{name} has lost `{trait}`" for trait in sorted(before) if not _holds(trait, traits)]
        if NEEDED in traits - before:
            faults.append(f"{name} must now be given")
    return faults


def _holds(trait, traits):
    if trait in traits or trait == NEEDED:
        return True
    if trait.startswith("is "):
        return any(_types(other) <= _types(trait) for other in traits if other.startswith("is "))
    return trait.startswith("=") and not _choices(traits)


def _types(trait):
    return set(trait.removeprefix("is ").split("|"))


def _choices(traits):
    return {trait for trait in traits if trait.startswith("=")}
