import json
import re
import tomllib
from itertools import pairwise

import pytest

from offline_agent.commands import from_record
from tests.cli.conftest import program, replay  # noqa: F401
from tests.docs.pages import PAGES, blocks, calls, fault
from tests.docs.reference import PAGE, reference

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
ON_A_STORED_RUN = ("show", "diff", "report", "trace", "apply", "undo", "rollback", "delete")
RUNNABLE = sorted(
    {
        call.words
        for page in PAGES
        for call in calls(page.read_text())
        if call.whole and call.words[0] in ON_A_STORED_RUN and call.words[1:2] == ("last",)
        if all(word.startswith("-") or before.startswith("-") for before, word in pairwise(call.words[1:]))
    }
)


def test_the_reference_is_what_the_code_gives():
    assert PAGE.read_text() == reference(), "regenerate it: python -m tests.docs.reference"


@each_page
def test_every_call_of_the_program_is_one_that_it_accepts(page):
    assert {str(call): why for call in calls(page.read_text()) if (why := fault(call))} == {}


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("    offline-agent rnu goal", "no command rnu"),
        ("Use `offline-agent models fetch`.", "no command fetch"),
        ('```console\n$ offline-agent run "a b" --max-step 3\n```', "--max-step"),
        ("    cat x | offline-agent run goal \\\n      --sandbox podman", "podman"),
        ("    HOME=/x offline-agent diff", "missing"),
        ("```sh\noffline-agent show last extra # remark\n```", "extra is left over"),
    ],
)
def test_a_wrong_call_is_noticed(text, why):
    [call] = calls(text)
    assert why in fault(call)


@pytest.mark.parametrize("words", RUNNABLE, ids=" ".join)
def test_examples_on_a_stored_run_work(words, program, replay, tmp_path, monkeypatch):  # noqa: F811
    writes = [{"command": "write_file", "args": {"path": f"{n}.txt", "content": "x\n"}} for n in range(4)]
    assert replay(*writes, options=["-y"] if words[0] == "undo" else []).code == 0
    monkeypatch.chdir(tmp_path)
    called = program(*words)
    assert called.code == 0, called.err


@each_page
def test_examples_of_files_can_be_read(page):
    text = page.read_text()
    assert all(tomllib.loads(block) for block in blocks(text, "toml"))
    assert all(compile(block, page.name, "exec") for block in blocks(text, "python"))
    records = [json.loads(line) for line in re.findall(r'^ *(\{"command": .*"args": .*\})$', text, re.MULTILINE)]
    assert all(from_record(record) for record in records)


@each_page
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    for target, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)(?:#([^)]+))?\)", prose):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings], anchor
