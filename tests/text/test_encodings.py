"""A file reads the same in every Unicode form, and a legacy code page is never guessed."""

import pytest

from bd.errors import InvalidFile
from bd.hosts.setup.saved import Saved
from bd.text.files import decode, decode_leniently
from bd.text.jsonl import numbered_lines
from bd.workflow.detect import detect_gates
from tests.tracker.helpers import log_files

ENCODINGS = ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]


@pytest.mark.parametrize("mark", ["", "\ufeff"], ids=["unmarked", "marked"])
@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("text", ["# Ação 🙂\n", '{"title": "修复"}\n'])
def test_every_unicode_form_is_read_and_written_back_as_it_was(tmp_path, text, encoding, mark):
    data = (mark + text).encode(encoding)
    assert decode(data, "file") == decode_leniently(data) == text
    assert list(numbered_lines(data)) == [(1, text.strip().encode())]
    (tmp_path / "file").write_bytes(data)
    saved = Saved.read(str(tmp_path / "file"), "file")
    assert (saved.text, saved.encode(text + "é")) == (text, data + "é".encode(encoding))


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("text", ["✅ Done, and tested\n", "“Quoted” words\n", "修复 the login page\n"])
def test_utf_16_without_a_mark_may_open_with_a_symbol(text, encoding):
    assert decode(text.encode(encoding), "file") == text


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_mark_is_enough_for_text_with_no_latin_letter(encoding):
    assert decode("\ufeff一修复登录".encode(encoding), "file") == "一修复登录"


@pytest.mark.parametrize("text", ["\0binary", "a\0bc", "a\0" + "long " * 20])
def test_a_stray_zero_does_not_make_text_wide(text):
    assert decode(text.encode(), "file") == text


@pytest.mark.parametrize("encoding", ["cp1252", "mac-roman", "cp850"])
def test_a_legacy_code_page_is_refused_by_line(encoding):
    with pytest.raises(InvalidFile, match=r"file:2: byte 0x.. is not valid UTF-8"):
        decode("# Plan\nAção\n".encode(encoding), "file")


def test_gates_are_found_in_a_makefile_of_any_code_page(tmp_path):
    (tmp_path / "Makefile").write_bytes("# Ação\rtest:\r\tpytest\r".encode("cp1252"))
    assert detect_gates(str(tmp_path))["test"].command == "make test"


@pytest.mark.parametrize("zeros", [1, 3, 64])
def test_zeros_at_the_start_of_a_log_cost_only_their_own_line(world, repo, zeros):
    repo.create("First")
    repo.create("Second")
    (path,) = log_files(repo)
    path.write_bytes(bytes(zeros) + path.read_bytes()[zeros:])
    repo.commit()
    assert [bead["title"] for bead in world.clone(repo, "fresh").json("list")] == ["Second"]
