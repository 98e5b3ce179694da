"""`show`, `report` and `trace`, on one run that has a little of everything."""

import base64
import json
import re
from html.parser import HTMLParser

import pytest
from google.protobuf.json_format import ParseDict
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.semconv._incubating.attributes import gen_ai_attributes

from offline_agent.cli.report import write_eval_report
from offline_agent.commands import Finish, Shell, WriteFile
from offline_agent.commands.functions import from_function
from offline_agent.evals import SuiteReport, Trial
from offline_agent.runs.events import Considered, Moved, Recalled
from offline_agent.runs.store import RunStore
from offline_agent.runs.timeline import lay_out
from tests.agent.conftest import run  # noqa: F401

NASTY = "<script>alert(1)</script>\x1b[2J\u202e[bold]"


def secret_word() -> str:
    """Tell the word."""
    return NASTY


@pytest.fixture
def ran(run):  # noqa: F811
    ran = run(
        "work <b>hard</b>",
        '{"command": "secret_word"}',
        Shell(line="echo lost > lost.txt; touch $'\\xff'; false"),
        WriteFile(path="kept.txt", content="-- kept\n"),
        Shell(line="echo later > later.txt"),
        Finish(answer="done"),
        commands=(from_function(secret_word),),
        approve="none",
        apply="no",
    )
    folder = RunStore().find("last")
    note = Considered(id=1, kind="fact", source="", text="a note", score=0.314, kept=False, why="below the threshold")
    folder.append(Recalled(query="work", candidates=[note], seconds=0.0))
    folder.append(Moved(to_step=3, reason="by the test"))
    return ran


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data


def test_show_gives_each_steps_exact_prompt_fate_and_scores(ran, program):
    prompts = ["\n".join(message.text for message in request.messages) for request in ran.model.requests]
    events = program("show", "last", "--json").json["events"]
    assert [event["prompt"] for event in events if event["event"] == "decided"][1:] == prompts  # after the reading
    fates = [event["fate"] for event in events if event["event"] == "stepped"]
    assert fates == ["kept", "failed", "kept", "thrown away", "thrown away"]
    shown = program("show", "last").out
    assert "Step 1: secret_word" in shown and "0.31 dropped" in shown and "below the threshold" in shown
    assert shown.count("one command at a time") == 1 and "\x1b" not in shown and r"\u202e[bold]" in shown
    one = program("show", "last", "--step", 3).out
    assert "one command at a time" in one and re.findall(r"^Step \d", one, re.MULTILINE) == ["Step 3"]
    assert program("show", "last", "--step", 9).code == 2


def test_the_report_stands_alone_and_keeps_text_as_text(ran, program, tmp_path):
    assert program("report", "last", "-o", tmp_path / "r.html").code == 0
    html = (tmp_path / "r.html").read_text()
    page = Page(html)
    assert not page.tags & {"script", "link", "img", "iframe"} and "url(" not in html
    ids = {value for key, value in page.attributes if key == "id"}
    links = {value for key, value in page.attributes if key in ("href", "src")}
    assert links and {link.removeprefix("#") for link in links} <= ids
    assert "work <b>hard</b>" in page.text and r"<script>alert(1)</script>\x1b[2J\u202e" in page.text
    changes, _, steps = page.text.partition("Where the time went")
    assert "+-- kept" in changes and "+later" not in changes
    assert all(text in steps for text in ("+lost", "+later", "thrown away", "0.31"))
    for place in (tmp_path, tmp_path / "absent" / "r.html"):
        assert "Cannot write" in program("report", "last", "-o", place).err


def test_the_trace_is_otlp_with_the_official_names(ran, program):
    line = program("trace", "last", "--content").out
    # OTLP's one departure from protobuf's JSON is that ids are in hex.
    as_base64 = lambda found: f'{found[1]}"{base64.b64encode(bytes.fromhex(found[2])).decode()}"'  # noqa: E731
    request = ParseDict(json.loads(re.sub(r'(Id": )"([0-9a-f]+)"', as_base64, line)), ExportTraceServiceRequest())
    root, *spans = request.resource_spans[0].scope_spans[0].spans
    assert (len(root.trace_id), len(root.span_id), root.name) == (16, 8, "invoke_agent offline-agent")
    assert len({span.span_id for span in (root, *spans)}) == 13
    for span in spans:
        assert (span.trace_id, span.parent_span_id) == (root.trace_id, root.span_id)
        assert root.start_time_unix_nano <= span.start_time_unix_nano <= span.end_time_unix_nano
        assert span.end_time_unix_nano <= root.end_time_unix_nano + 2000
    assert [span.name for span in spans if span.status.code == span.status.STATUS_CODE_ERROR] == ["execute_tool shell"]
    values = [(pair.key, pair.value) for span in (root, *spans) for pair in span.attributes]
    official = {value for value in vars(gen_ai_attributes).values() if isinstance(value, str)}
    assert {key for key, _ in values if key.startswith("gen_ai.")} <= official
    operations = {value.string_value for key, value in values if key == "gen_ai.operation.name"}
    assert operations <= {operation.value for operation in gen_ai_attributes.GenAiOperationNameValues}
    total, *each = (value.int_value for key, value in values if key == "gen_ai.usage.output_tokens")
    assert total == sum(each) == ran.result.usage.generated_tokens
    bare = program("trace", "last").out
    assert all(text in line and text not in bare for text in ("hard", "alert", "kept.txt", "a note"))


def test_a_replay_leaves_out_an_own_command(ran, program, folder, any_sandbox):
    replayed = program("replay", "last", "-w", folder, "--sandbox", any_sandbox, "-y")
    assert replayed.code == 0 and "Not run again: secret_word" in replayed.err
    assert [path.name for path in folder.iterdir()] == ["kept.txt"]


def test_the_time_adds_up_and_a_killed_log_of_version_1_still_opens(ran, program):
    folder = RunStore().find("last")
    timeline = lay_out(folder.history())
    assert sum(timeline.spent.values()) == pytest.approx(timeline.seconds) and timeline.spent["commands"] > 0
    records = [json.loads(line) for line in folder.log.read_text().splitlines()[:6]]
    old = [{key: value for key, value in record.items() if key != "elapsed"} for record in records]
    folder.log.write_text("".join(json.dumps(record) + "\n" for record in [old[0] | {"version": 1}, *old[1:]]))
    assert "The run was killed" in program("show", "last").out
    assert "The run was killed" in program("report", "last", "-o", "-").out
    assert '"unfinished"' in program("trace", "last").out


def test_the_page_of_an_evaluation_lists_failures_and_conceals_held_out_tasks(tmp_path):
    def trial(task, passed, **more):
        return Trial(key=task, contender="", task=task, kind="tables", passed=passed, **{"status": "done"} | more)

    trials = [trial("sum", True), trial("sort", False, reason=NASTY), trial("oom", False, status=None)]
    hidden = trial("hidden-task", True).concealed()
    report = SuiteReport(trials={"a <i>model</i>": [*trials, hidden], "unreached": []}, reused=0, interrupted=True)
    write_eval_report(report, tmp_path / "e.html")
    page = Page((tmp_path / "e.html").read_text())
    assert all(text in page.text for text in ("a <i>model</i>", "2 of 4", "<script>alert", "crash", "Interrupted"))
    assert "script" not in page.tags and "hidden-task" not in page.text
