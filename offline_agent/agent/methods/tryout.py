"""Running the Python that an edit has written, before it is handed to the user."""

import re
import shlex

from offline_agent.agent import prompts
from offline_agent.agent.reading import text_of
from offline_agent.agent.state import Agent, Brief
from offline_agent.agent.wording import says
from offline_agent.commands import Shell

# The errors that no input excuses.
_CRASH = re.compile(r"^(?:Type|Name|Attribute|UnboundLocal|Recursion)Error: .*", re.MULTILINE)
_MISBEHAVES = re.compile(
    r"\b(?:[Ww]hen (?:I|we|you) run|[Rr]unning) (?:python3? )?([\w/]+\.py)"
    r"|\b([\w/]+\.py) (?:prints|shows|outputs|reports)\b"
)
_A_PROGRAM = r"script|program|tool|command line|prints?"
_SECONDS = 10


def crash(agent: Agent, brief: Brief) -> str | None:
    """Of a new script."""
    if brief.check or not (agent.job.uses("checks") and says(brief.task.text, _A_PROGRAM)):
        return None
    for path in (path for path in brief.wording.outputs if path.endswith(".py")):
        if (line := _command(agent, brief, path)) and (found := _CRASH.search(_output(agent, line))):
            return prompts.render("crashes", line=line, error=found[0])
    return None


def symptom(agent: Agent, brief: Brief) -> str:
    """What a script prints now, if the task complains of that."""
    if brief.check or not agent.job.uses("checks") or not (found := _MISBEHAVES.search(brief.task.text)):
        return ""
    name = found[1] or found[2]
    return _output(agent, shlex.join(["python", f"./{name}"])) if name in agent.steps.workspace.files() else ""


def persists(agent: Agent, brief: Brief, before: str) -> str:
    """A doubt: the fault may show only on other input."""
    return prompts.render("prints_the_same") if before and symptom(agent, brief) == before else ""


def _command(agent: Agent, brief: Brief, path: str) -> str | None:
    """None for a script that needs more than a file from the folder."""
    source = text_of(agent, path) or ""
    if re.search(r"\b(?:environ|getenv|stdin)\b", source):
        return None
    inputs = [seen.path for seen in brief.survey.sources if seen.kind != "code"][:1]
    takes_one = re.search(r"\b(?:argv|argparse)\b", source) and says(brief.task.text, "file|path")
    return shlex.join(["python", f"./{path}", *(inputs if takes_one else [])])


def _output(agent: Agent, line: str) -> str:
    return agent.steps.aside(Shell(line=f"timeout {_SECONDS} {line} </dev/null")).text
