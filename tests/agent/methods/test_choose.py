"""Which method a goal gets. No model is involved, so the survey runs here."""

import json
from pathlib import Path
from types import SimpleNamespace

import pytest

from offline_agent.agent import Job, wording
from offline_agent.agent.methods import choose
from offline_agent.agent.plan import plan
from offline_agent.agent.premises import false_premise
from offline_agent.agent.state import Brief
from offline_agent.agent.survey import Survey
from offline_agent.folders import bundled

PICTURE, PDF = "\x01picture", "\x01document"
USERS = [{"name": name, "active": name != "Bo", "address": {"city": "Oslo"}} for name in ("Ana", "Bo", "Cy")]
FOLDERS = {
    "office": {
        "orders.csv": "order_id,date,customer,product,qty,unit_price,status\n1,2024-01-05,Acme,Bolt,10,0.5,shipped\n"
        "2,2024-02-17,Dunn,Nut,20,0.1,pending\n3,2024-02-18,Acme,Nut,2,0.1,cancelled\n",
        "staff.csv": (
            "Name;Department;Salary;Hired;Email\nAna;Sales;52000;2019-02-03;a@x.org\nBo;IT;61500;2021-07-15;\n"
        ),
        "users.json": json.dumps({"users": USERS}, indent=2),
        "access.log": '10.0.0.1 - - [12/Mar/2024:09:15:00 +0000] "GET /a HTTP/1.1" 404 100\n' * 9,
        "notes/office.md": "Guest wifi password: maple-42\n"
        "The Berlin lease ends in March. Landlord contact: reception\n"
        "The server room needs a badge. The door code is 4711.\n",
        "todo.txt": "order paper\n",
    },
    "downloads": {
        **dict.fromkeys(["IMG_1.jpeg", "IMG_2 (1).JPG", "scans/a.png", "scans/b.png", ".DS_Store"], PICTURE),
        **dict.fromkeys(["invoice 1.pdf", "invoice 2.pdf", "old/manual.pdf"], PDF),
        **dict.fromkeys(["a.tmp", "old/b.bak", "notes.txt", "chapter1.md", "chapter2.md"], "Some words.\n"),
    },
    "project": {
        "stats.py": (
            "import os\n\n\ndef average(xs):\n    return sum(xs) / len(xs)\n\n\ndef top(xs):\n    return min(xs)\n"
        ),
        "cart.py": "def total(net):\n    return net * 1.19  # TODO round\n",
        "invoice.py": "def tax(net):\n    return '%.2f' % (net * 0.19)\n",
        "settings.ini": "[app]\nport = 8000\ndebug = true\nversion = 1.3.2\n\n[db]\nhost = db1.internal\n",
        "requirements.txt": "requests==2.31\nflask\n",
        ".gitignore": "*.pyc\n",
        "README.md": "# Shop\nVersion 1.3.2. You recieve invoices by mail.\n",
    },
}


def labelled():
    for line in Path(__file__).with_name("goals.txt").read_text().splitlines():
        if line.startswith("["):
            folder = line.strip("[]")
        elif " | " in line:
            yield folder, *line.split(" | ")


def label_of(method, words):
    name = type(method).__name__
    if name == "Literal":
        return next(
            (
                verb
                for verb in ("delete", "rename", "move", "copy")
                if f"import {verb}" in method._code or f"{verb}(" in method._code
            ),
            "edit",
        )
    if name in ("Chore", "Preview"):
        return "+".join(method.actions) or ("files" if words.changes else "count")
    if name in ("Script", "Query"):
        texts = all(source.kind in ("text", "config") for source in method.sources)
        return "ask" if words.asks and not words.changes else "edit" if texts else "table"
    return "look" if name == "Lookup" else "edit"


@pytest.mark.parametrize(("name", "label", "goal"), list(labelled()))
def test_a_goal_gets_the_kind_of_work_that_it_calls_for(folder, monkeypatch, capsys, name, label, goal):
    monkeypatch.syspath_prepend(bundled("sandbox") / "tools")
    monkeypatch.chdir(folder)
    import survey

    for path, text in FOLDERS[name].items():
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).write_text(text)
    survey.folder.kind_of.cache_clear()
    survey.folder.text_of.cache_clear()
    files, labels = sorted(FOLDERS[name]), []
    workspace = SimpleNamespace(files=lambda: files, resolve=folder.joinpath)
    agent = SimpleNamespace(job=Job((goal,), folder), check=None, steps=SimpleNamespace(workspace=workspace))
    for task in plan(goal, files):
        survey.main(task.text, task.background)
        seen = Survey.model_validate_json(capsys.readouterr().out)
        first = choose(agent, Brief(task, wording.read(task.text, files), seen, None))[0]
        words = first.brief.wording
        assert not (words.missing or words.needs_network or false_premise(agent, first.brief))
        labels.append(label_of(first, words))
    assert " ; ".join(labels) == label
