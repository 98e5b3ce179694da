import subprocess
from random import Random

from hypothesis import given
from hypothesis import strategies as st

from offline_agent.workspace import diff, stretches
from tests.workspace.trees import snapshot, step, write


def test_an_edit_is_a_unified_diff(start):
    run = start({"a.txt": "one\ntwo"})
    assert run.diff(step(run, "printf 'one\\n2\\n' > a.txt; chmod 755 a.txt")).splitlines() == [
        "diff --git a/a.txt b/a.txt",
        "old mode 100644",
        "new mode 100755",
        "--- a/a.txt",
        "+++ b/a.txt",
        "@@ -1,2 +1,2 @@",
        " one",
        "-two",
        "\\ No newline at end of file",
        "+2",
    ]


def test_git_can_apply_the_diff(start):
    rows = [f"{number}\n" for number in range(3000)]
    files = {"crlf": "a\r\nb\r\n", "cp1252": b"caf\xe9\n", "gone": "x\n", "old": "moved\n", "type": "t\n"}
    run = start(files | {"a b": "1\x0c2\n", "rows": "".join(rows), "tool": "run\n"})
    edits = {"crlf": "a\r\nc", "cp1252": b"th\xe9\n", "a b": "3\n", 'new\n"é"': "x", "empty": ""}
    write(run.root, edits | {"rows": "".join(reversed(rows))})
    result = step(run, "rm gone type; mkdir d; mv old d/new; ln -s crlf type; chmod 755 tool")
    patch = run.diff(result)
    assert "rename from old\nrename to d/new\n" in patch
    subprocess.run(["git", "apply"], input=patch.encode(errors="surrogateescape"), cwd=run.source, check=True)
    assert snapshot(run.source) == snapshot(run.root)


def test_binary_and_large_files_and_folders_take_one_line(start):
    run = start({"image": b"\0\1", "log": "x\n" * diff.MAX_PATCHED})
    lines = run.diff(step(run, "echo x >> image; echo x >> log; mkdir empty")).splitlines()
    assert [line for line in lines if not line.startswith("diff --git")] == [
        "Folder empty: added",
        "Binary files a/image and b/image differ (2 bytes -> 4 bytes)",
        "Large files a/log and b/log differ (2 MiB -> 2 MiB)",
    ]


def test_equal_files_that_move_are_paired_by_name(start):
    run = start({"a/x": "same", "b/y": "same"})
    patch = run.diff(step(run, "mv a z; mv b c"))
    assert "rename from a/x\nrename to z/x" in patch
    assert "rename from b/y\nrename to c/y" in patch


@given(*[st.lists(st.sampled_from("abcdefg"), max_size=120)] * 2)
def test_the_stretches_of_any_two_texts_turn_one_into_the_other(old, new):
    made, at = [], 0
    for stretch in stretches(old, new):
        assert [line[1:] for line in stretch.lines if line[0] != "+"] == old[stretch.old.start : stretch.old.stop]
        made += old[at : stretch.old.start]
        assert len(made) == stretch.new.start
        made += [line[1:] for line in stretch.lines if line[0] != "-"]
        at = stretch.old.stop
    assert made + old[at:] == new


def test_a_block_taken_from_a_column_of_digits_is_that_block():
    old = Random(0).choices("0123456789", k=5000)
    signs = [line[0] for stretch in stretches(old, old[:100] + old[400:4000] + old[4100:]) for line in stretch.lines]
    assert (signs.count("-"), signs.count("+")) == (400, 0)


def test_ten_lines_taken_from_a_long_text_of_repeating_numbers_are_ten_lines_of_diff():
    old = [str(number % 97) for number in range(140_000)]
    new = [line for at, line in enumerate(old) if at % 14_000 != 7000]
    signs = [line[0] for stretch in stretches(old, new) for line in stretch.lines]
    assert (signs.count("-"), signs.count("+")) == (10, 0)
