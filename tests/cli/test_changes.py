import subprocess


def contents(folder):
    return {file.name: file.read_text() for file in folder.iterdir()}


def test_diff_apply_undo_and_the_undo_of_an_undo(replay, program, folder):
    (folder / "a").write_text("old\n")
    run = replay("echo new > a; echo b > b", options=[]).json["run_id"]
    assert "-old\n+new\n" in program("diff", run[:5]).out
    for command, expected in [("apply", {"a": "new\n", "b": "b\n"}), ("undo", {"a": "old\n"})] * 2:
        assert program(command, run).code == 0 and contents(folder) == expected
        assert program("runs", "--json").json[0]["applied"] is (command == "apply")


def test_a_piped_diff_is_a_patch(replay, program, folder):
    (folder / "a").write_bytes(b"one\r\ntwo\r\n")
    replay("sed -i s/two/2/ a", options=[])
    subprocess.run(["git", "apply"], input=program("diff", "last").out.encode(), cwd=folder, check=True)
    assert (folder / "a").read_bytes() == b"one\r\n2\r\n"


def test_a_file_that_the_user_changed_is_kept_with_exit_4(replay, program, folder):
    replay("echo a > a; echo b > b")
    (folder / "a").write_text("mine")
    called = program("undo", "last")
    assert called.code == 4 and "Conflict" in called.err and contents(folder) == {"a": "mine"}


def test_some_files_can_be_applied_alone(replay, program, folder):
    replay("touch a b", options=[])
    assert program("apply", "last", "b").code == 0 and contents(folder) == {"b": ""}


def test_what_is_withheld_is_listed(replay, folder):
    (folder / ".git").mkdir()
    called = replay("touch .git/config a")
    assert [entry["path"] for entry in called.json["withheld"]] == [".git"] and "Withheld" in called.err


def test_rollback_moves_an_applied_folder_and_a_replay_of_the_run_leaves_out_the_rest(
    replay, program, folder, any_sandbox
):
    run = replay("echo 1 > a", "echo 2 > a", "touch b").json["run_id"]
    assert program("rollback", run, "--to", 1).code == 0 and contents(folder) == {"a": "1\n"}
    assert program("rollback", run, "--to", 9).code == 2
    program("undo", run)
    again = program("replay", run, "-w", folder, "--sandbox", any_sandbox, "-y", "--json")
    assert again.json["steps"] == 1 and contents(folder) == {"a": "1\n"}


def test_rollback_of_a_run_that_is_not_applied_leaves_the_folder_alone(replay, program, folder):
    replay("touch a", "touch b", options=[])
    program("rollback", "last", "--to", 1)
    assert contents(folder) == {} and "b/b" not in program("diff", "last").out


def test_delete_warns_that_the_undo_goes_too(replay, program, folder, home):
    replay("touch a")
    refused = program("delete", "last")
    assert refused.code == 2 and "undo" in refused.err
    assert program("delete", "last", "--yes").code == 0
    assert not list(home.glob("runs/*")) and contents(folder) == {"a": ""} and program("show", "last").code == 2
