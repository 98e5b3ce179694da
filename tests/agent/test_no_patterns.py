"""The model reads the goal. No regular expression of the agent or the survey does."""

import json
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
# In a process of its own, so that patterns which are compiled on import are watched too.
WATCHED = """
import json, re, sys
from pathlib import Path

ROOT, folder, sandbox, MARK = Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3], "zorblat"
OURS = (str(ROOT / "offline_agent/agent"), str(ROOT / "offline_agent/commands"), str(ROOT / "sandbox/tools/survey"))
reached, compile_for_real = set(), re._compile

def look(values):
    frame = sys._getframe(1)
    while frame.f_code.co_filename in (re.__file__, "<string>") and frame.f_back:
        frame = frame.f_back
    if frame.f_code.co_filename.startswith((*OURS, "<plant>")) and MARK in repr(values).lower():
        reached.add(f"{Path(frame.f_code.co_filename).name}:{frame.f_lineno}")

class Watched:
    def __init__(self, pattern):
        self._pattern = pattern
    def __getattr__(self, name):
        found = getattr(self._pattern, name)
        return (lambda *values, **named: look(values) or found(*values, **named)) if callable(found) else found

def compile_watched(pattern, flags):
    if isinstance(pattern, Watched):
        return pattern
    look(pattern)
    caller = sys._getframe(2).f_code.co_filename
    compiled = compile_for_real(pattern, flags)
    return Watched(compiled) if caller.startswith((*OURS, "<plant>")) else compiled

re._compile = compile_watched
sys.path[:0] = [str(ROOT), str(ROOT / "sandbox/tools")]
from offline_agent.agent import Job, run_job
from offline_agent.sandbox import SandboxSpec
from tests.scripted import Body, ScriptedModel, read_as
import os, survey

line = '{"command": "edit_lines", "path": "app.ini", "edits": [{"line": "port = 1", "new": "port = 2"}]}'
fix = '{"path": "calc.py", "function": "one", "mistake": "m"}\\n```python\\ndef one():\\n    return 1\\n```'
scripts = [
    [read_as(reads=["t.csv"], answer="number"), Body("SELECT SUM(n) FROM t"), Body("print(df.n.sum())")],
    [read_as(makes=["n.csv"], reads=["t.csv"]), Body("SELECT n FROM t"), Body("df.n.to_csv('n.csv', index=False)")],
    [read_as(moves=["*.txt"], makes=["old/"]), Body("move(files[0], 'old')")],
    [read_as(edits=["app.ini"]), Body("port = 2"), line],
    [read_as(edits=["calc.py"]), fix],
    [read_as(reads=["notes.txt"], answer="text"), '{"quote": "The code is 7", "answer": "7"}'],
    [read_as(makes=["new.md"]), '{"wants": "file"}', Body("Hello")],
    [read_as(), '{"command": "finish", "answer": "ok"}'],
]
for replies in scripts:
    # No contract has this figure, so the goal itself becomes each part's task.
    job = Job((f"Please {MARK} 25",), folder, sandbox=SandboxSpec(kind=sandbox), apply="no", memory=True)
    result = run_job(job, ScriptedModel(*replies, loop="guided"))
    assert result.status == "done", result.answer
os.chdir(folder)
survey.overview(f"Please {MARK} it", [])
survey.details(f"Please {MARK} it", sorted(os.listdir()), [], True)
exec(compile(f"re.search('x', '{MARK}')", "<plant>", "exec"))
print(json.dumps(sorted(reached)))
"""


def test_the_goals_text_reaches_no_regular_expression(files, folder, any_sandbox):
    files({"t.csv": "a,n\nx,1\ny,2\n", "notes.txt": "The code is 7.", "app.ini": "port = 1\n"})
    files(
        {
            "calc.py": "def one():\n    return 2\n",
            "test_calc.py": "from calc import one\ndef test():\n    assert one() == 1\n",
        }
    )
    ran = subprocess.run([sys.executable, "-c", WATCHED, ROOT, folder, any_sandbox], capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    assert json.loads(ran.stdout) == ["<plant>:1"], "only the one that is planted, to show that the watch works"
