import pytest

from bd.git.history import changed_files, locate_code, uncommitted_paths, work_base
from bd.git.presence import have_code
from tests.workflow.support import commit, git_in


def new_lines(tree, base):
    files = changed_files(git_in(tree), work_base(git_in(tree), base))
    return [(line.path, line.number, line.text) for lines in files for line in lines if line.is_new and line.text]


def test_new_lines_span_commits_edits_and_untracked_files_but_not_moves(tree):
    base = commit(tree, {"a.py": "old\nmoved\n"})
    commit(tree, {"a.py": "old\nmoved\ncommitted\n"})
    tree.write("a.py", "old\ncommitted\n")
    tree.write("b c.py", "    moved\nuntracked\n")
    tree.write("image.png", "\0binary")
    tree.write(".beads/log/x.jsonl", "event")
    assert new_lines(tree, base) == [("a.py", 2, "committed"), ("b c.py", 2, "untracked")]


def test_work_begun_before_the_first_commit_is_all_new(tree):
    tree.write("a.py", "first\n")
    assert new_lines(tree, None) == [("a.py", 1, "first")]
    tree.commit()
    assert new_lines(tree, None) == [("a.py", 1, "first")]


@pytest.mark.parametrize("how", ["--rebase", "--no-rebase"])
def test_pulled_lines_are_not_ours(tree, world, how):
    base = commit(tree, {"a.py": "old\n"})
    ours = world.clone(tree, "ours")
    commit(ours, {"b.py": "ours\n"})
    commit(tree, {"a.py": "old\ntheirs\n"})
    ours.git("pull", "-q", "--no-edit", how)
    assert new_lines(ours, base) == [("b.py", 1, "ours")]


@pytest.mark.parametrize("committed", [True, False])
@pytest.mark.parametrize("merge", [("merge", "--no-edit"), ("merge", "--squash"), ("cherry-pick",)])
def test_code_is_absent_until_its_branch_is_merged_in_any_way(tree, committed, merge):
    base = commit(tree, {"a.py": "one"})
    tree.git("checkout", "-qb", "feature")
    tree.write("a.py", "two")
    if committed:
        tree.commit()
    code = locate_code(git_in(tree), base, uncommitted_paths(git_in(tree)))
    assert (code["branch"], code["uncommitted"], list(code["files"])) == ("feature", not committed, ["a.py"])
    assert have_code(git_in(tree), [code]) == [True]
    if not committed:
        tree.commit()
    tree.git("checkout", "-q", "main")
    commit(tree, {"b.py": "other"})
    assert have_code(git_in(tree), [code]) == [False]
    tree.git(*merge, "feature")
    commit(tree, {"c.py": "later"})
    commit(tree, {"a.py": "three"})
    assert have_code(git_in(tree), [code]) == [True]


def test_code_edited_again_before_its_commit_is_followed_by_its_branch(tree):
    base = commit(tree, {"a.py": "one"})
    tree.git("checkout", "-qb", "feature")
    tree.write("a.py", "two")
    code = locate_code(git_in(tree), base, uncommitted_paths(git_in(tree)))
    commit(tree, {"a.py": "three"})
    assert have_code(git_in(tree), [code]) == [True]
    tree.git("checkout", "-q", "main")
    assert have_code(git_in(tree), [code]) == [False]
    tree.git("merge", "feature")
    assert have_code(git_in(tree), [code]) == [True]


def test_a_close_from_another_clone_cannot_steer_git(tree):
    commit(tree, {"a.py": "one"})
    files = {"../outside": "", "--output=x": "--all", "*": "f" * 40}
    codes = [
        {"branch": "--all", "commit": name, "uncommitted": True, "files": files}
        for name in ("HEAD", "--output=x", "f" * 40, None)
    ]
    assert have_code(git_in(tree), codes) == [False] * 4
    assert tree.git("status", "--porcelain") == ""
