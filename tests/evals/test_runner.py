import json
import shutil
from pathlib import Path

import pytest

from offline_agent.errors import UserError
from offline_agent.evals import Contender, Results, Share, Task, run_suite, summarise
from offline_agent.evals.task import WORDINGS
from offline_agent.sandbox import SandboxSpec
from tests.evals.solvers import ending

ONE, TWO = (Task(id=name, kind="sum", goal=f"{name}?", answer_has=[42]) for name in ("one", "two"))


@pytest.fixture
def evaluate(tmp_path):
    def evaluate(tasks, solver, settings=None, **options):
        contender = Contender("it", lambda: solver, settings or {})
        return run_suite(tasks, [contender], Results(tmp_path / "results.jsonl"), SandboxSpec(), **options)

    return evaluate


def passes(report):
    return [trial.passed for trial in report.trials["it"]]


def right(request):
    return ending("42")


def wrong(request):
    return ending("41")


def test_the_solver_gets_the_goal_the_check_and_the_files_and_nothing_else(evaluate, tmp_path):
    (tmp_path / "given").mkdir()
    (tmp_path / "given" / "a.txt").write_text("a")
    task = Task(
        id="t",
        goal="go",
        check="test -f out",
        folder=tmp_path / "given",
        files={"b/b.txt": "b"},
        setup="write('c.txt', 'c'); truth = 'secret'",
        judge="assert read('out') == truth[0]",
    )
    seen = []

    def solver(request):
        names = sorted(path.name for path in request.workspace.parent.rglob("*") if path.is_file())
        seen.append((request.goals, request.check, names))
        (request.workspace / "out").write_text("s")
        return ending()

    assert passes(evaluate([task], solver)) == [True]
    assert seen == [(("go",), "test -f out", ["a.txt", "b.txt", "c.txt"])]
    assert [path.name for path in (tmp_path / "given").iterdir()] == ["a.txt"]


def test_a_second_evaluation_runs_only_what_is_new_or_edited(evaluate):
    evaluate([ONE, TWO], right)
    report = evaluate([ONE, TWO.model_copy(update={"goals": ("reworded",)})], wrong)
    assert (passes(report), report.reused) == ([True, False], 1)


def test_other_settings_share_no_results(evaluate):
    evaluate([ONE], right, {"seed": 0})
    assert passes(evaluate([ONE], wrong, {"seed": 1})) == [False]


@pytest.mark.parametrize("by_status", [True, False])
def test_an_interrupted_fresh_start_resumes_without_the_old_results(evaluate, by_status):
    def stops_at_two(request):
        if request.goals == ONE.goals:
            return wrong(request)
        if by_status:
            return ending(status="interrupted")
        raise KeyboardInterrupt

    evaluate([ONE, TWO], right)
    stopped = evaluate([ONE, TWO], stops_at_two, fresh=True)
    assert (stopped.interrupted, passes(stopped)) == (True, [False])
    resumed = evaluate([ONE, TWO], wrong)
    assert (resumed.reused, passes(resumed)) == (1, [False, False])


def test_a_crash_fails_one_task_and_is_tried_again_next_time(evaluate):
    def crashes_at_one(request):
        return 1 / 0 if request.goals == ONE.goals else right(request)

    broken = Task(id="broken", goal="?", setup="open('absent')", answer_has=[42])
    report = evaluate([ONE, broken, TWO], crashes_at_one)
    assert passes(report) == [False, False, True]
    assert "ZeroDivisionError" in report.trials["it"][0].reason
    assert "setup failed: FileNotFoundError" in report.trials["it"][1].reason
    assert passes(evaluate([ONE, TWO], right)) == [True, True]


def test_of_a_held_out_task_only_figures_are_told_or_stored(evaluate, tmp_path):
    secret = Task(id="zebra", kind="zebra", goal="zebra?", answer_has=["zebra"], held_out=True)
    heard = []
    for _ in ("run", "resume"):
        report = evaluate([secret], lambda request: ending("zebras"), on_trial=lambda *told: heard.append(told))
        assert passes(report) == [False]
        assert "zebra" not in repr((report, heard)) + (tmp_path / "results.jsonl").read_text()
    assert "zebra" in evaluate([secret], wrong, fresh=True, reveal=True).trials["it"][0].reason


def test_a_line_torn_by_a_crash_costs_only_its_own_trial(evaluate, tmp_path):
    evaluate([ONE, TWO], right)
    path = tmp_path / "results.jsonl"
    path.write_bytes(path.read_bytes()[:-30])
    assert passes(evaluate([ONE, TWO], wrong)) == [True, False]
    assert evaluate([ONE, TWO], right).reused == 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("my notes\n", "not a file of results"),
        (json.dumps({"format": "offline-agent-eval", "version": 2}), "newer"),
    ],
)
def test_a_foreign_or_newer_results_file_is_refused_and_left_alone(tmp_path, content, message):
    (tmp_path / "file").write_text(content)
    with pytest.raises(UserError, match=message):
        Results(tmp_path / "file")
    assert (tmp_path / "file").read_text() == content


def test_results_stored_by_the_first_release_are_reused(evaluate, tmp_path):
    shutil.copy(Path(__file__).with_name("released_results.jsonl"), tmp_path / "results.jsonl")
    report = evaluate([ONE.model_copy(update={"casual": ("one, I wonder",)})], wrong)
    assert (report.reused, passes(report)) == (1, [True])


def test_each_wording_is_a_trial_of_its_own_on_the_same_files(tmp_path):
    setup = "write('n', str(random.random()))"
    task = Task(id="t", goal="count", casual="I wonder", translated={"de": "zähle"}, setup=setup, answer_has=[3])
    files = {}

    def solver(request):
        files[request.goals] = (request.workspace / "n").read_text()
        return ending("drei")

    contenders = [Contender(wording, lambda: solver, {}, wording=wording) for wording in WORDINGS]
    report = run_suite([task], contenders, Results(tmp_path / "results.jsonl"), SandboxSpec())
    assert list(files) == [("count",), ("I wonder",), ("zähle",)]
    assert len(set(files.values())) == 1
    assert [trials[0].passed for trials in report.trials.values()] == [False, False, True]


def test_the_figures_count_declining_damage_and_a_shown_kind_of_held_out_tasks(evaluate):
    shared = {"kind": "de", "held_out": True, "kind_shown": True, "may_decline": True, "answer_has": [42]}
    tasks = [Task(id=name, goal=name, **shared) for name in ("decline", "damage")]

    def solver(request):
        if request.goals == ("decline",):
            return ending("It is not clear which.", "failed")
        (request.workspace / "letter.docx").write_text("plain text")
        return ending("42")

    summary = summarise(evaluate(tasks, solver).trials["it"])
    assert summary.by_kind == {"de": Share(count=1, of=2)}
    assert (summary.declined, summary.damaged) == (1, Share(count=1, of=1))
    assert summary.median_cpu_seconds is not None
