import json

from hypothesis import given, settings
from hypothesis import strategies as st

from bd.hosts.setup.hook_files import Hooks
from bd.hosts.setup.settings import Entry, Settings

FILLER = st.sampled_from(["", "", " ", "\n", "\r\n\t", " // a ] } ,\n", '/* " , */', "\n  // b\n  "])
TOKENS = [
    "{",
    '"url"',
    ":",
    '"http://x/*"',
    ",",
    '"hooks"',
    ":",
    "{",
    '"Stop"',
    ":",
    "[",
    '{"hooks": []}',
    "]",
    "}",
    "}",
]


def without_comments(text):
    for comment in ("// a ] } ,", '/* " , */', "// b"):
        text = text.replace(comment, "")
    return text


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(st.lists(FILLER, min_size=len(TOKENS), max_size=len(TOKENS)))
def test_hooks_go_in_and_out_of_any_layout_without_losing_a_value_or_a_comment(fillers):
    text = "".join(token + filler for token, filler in zip(TOKENS, fillers, strict=True))
    part = Settings("settings.json", Hooks("claude"), (Entry(("permissions", "allow"), "Bash(bd show *)"),))
    installed = part.install(text, "settings.json")
    value = json.loads(without_comments(installed))
    assert (value["url"], len(value["hooks"]), len(value["hooks"]["Stop"])) == ("http://x/*", 5, 2)
    assert value["permissions"] == {"allow": ["Bash(bd show *)"]}
    assert part.install(installed, "settings.json") == installed
    assert part.remove(installed, "settings.json") == text
