import json

import pytest

from offline_agent.cli.evals import show_report, show_trial
from offline_agent.evals import Share, SuiteReport, Trial, summarise
from offline_agent.runs.result import Usage


def trial(passed, status, evidence="none", seconds=0, **fields):
    fields = {"task": "t", "kind": "files", **fields}
    usage = Usage(seconds=seconds)
    return Trial(key="k", contender="c", passed=passed, status=status, evidence=evidence, usage=usage, **fields)


TRIALS = [
    trial(True, "done", "checked", 10),
    trial(True, "failed", seconds=20, kind="impossible"),
    trial(False, "done", "agreed", 30),
    trial(False, "budget", seconds=40).concealed(),
    trial(False, None),
]


@pytest.mark.parametrize(
    ("count", "of", "interval"),
    [(81, 263, (0.2553, 0.3662)), (0, 20, (0, 0.1611)), (1, 29, (0.0061, 0.1718)), (0, 0, (0, 1))],
)
def test_the_interval_is_wilson_s(count, of, interval):
    assert Share(count=count, of=of).interval == interval


def test_each_share_has_its_own_base():
    summary = summarise(TRIALS)
    assert summary.passed == Share(count=2, of=5)
    assert summary.by_kind == {"files": Share(count=1, of=3), "impossible": Share(count=1, of=1)}
    assert summary.wrong_claims == summary.passes_with_evidence == summary.wrong_evidence == Share(count=1, of=2)
    assert (summary.crashed, summary.median_seconds) == (1, 25)


def test_no_time_is_reported_from_cached_completions(capsys):
    cached = trial(True, "done", seconds=77, timed=False)
    show_trial(cached, 1, 1)
    assert "77" not in capsys.readouterr().err
    assert summarise([cached]).median_seconds is None


def test_a_task_s_line_is_one_line_of_plain_text(capsys):
    show_trial(trial(False, "done", run_id="r7", answer="a\n\x1b[2Jb", reason="Too [red]low."), 2, 9)
    expected = "[2/9] FAIL t (c; done; evidence none; run r7; 0 s) | a \\x1b[2Jb | Too [red]low.\n"
    assert capsys.readouterr().err == expected


@pytest.mark.parametrize("labels", ["a", "abcde"])
def test_the_report_is_a_table_or_one_json_object(capsys, tmp_path, labels):
    report = SuiteReport(dict.fromkeys(labels, TRIALS))
    show_report(report, tmp_path, json=False)
    table = capsys.readouterr().out
    assert table.count("2/5 (40%)") == len(labels) and "Median tokens written" in table
    show_report(report, tmp_path, json=True)
    printed = json.loads(capsys.readouterr().out)["contenders"]
    assert [(each["passed"]["rate"], len(each["tasks"])) for each in printed] == [(0.4, 4)] * len(labels)
