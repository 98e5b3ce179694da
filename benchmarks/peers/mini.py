"""mini-swe-agent with its stock text prompts, and its commands in our sandbox."""

import platform
from pathlib import Path
from typing import Any

from jinja2 import Template
from minisweagent.agents.default import DefaultAgent
from minisweagent.config import builtin_config_dir, get_config_from_spec
from minisweagent.environments.local import LocalEnvironment
from minisweagent.models.utils.actions_text import format_observation_messages, parse_regex_actions

from benchmarks.peers.chat import Chat, OutOfBudget
from benchmarks.peers.terms import COMMAND_SECONDS, Terms
from offline_agent.sandbox import Sandbox, open_sandbox

_STOCK = get_config_from_spec(builtin_config_dir / "mini_textbased.yaml")
_FENCE = "```mswea_bash_command"
# Its prompts are about code, and do not say where the answer to a question goes.
_ANSWERS = "\nGive your final answer in the THOUGHT of the response with which you submit."

Message = dict[str, Any]


class _Model:
    config: Any = None

    def __init__(self, chat: Chat) -> None:
        self._chat = chat
        self.last_thought = ""

    def query(self, messages: list[Message], **_: Any) -> Message:
        text = self._chat.reply([(message["role"], message["content"]) for message in messages])
        self.last_thought = text.partition(_FENCE)[0].strip()
        actions = parse_regex_actions(
            text,
            action_regex=_FENCE + r"\s*\n(.*?)\n```",
            format_error_template=_STOCK["model"]["format_error_template"],
        )
        return {"role": "assistant", "content": text, "extra": {"actions": actions}}

    def format_message(self, **message: Any) -> Message:
        return message

    def format_observation_messages(
        self, message: Message, outputs: list[Message], template_vars: Message | None = None
    ) -> list[Message]:
        template = _STOCK["model"]["observation_template"]
        return list(format_observation_messages(outputs, observation_template=template, template_vars=template_vars))

    def get_template_vars(self, **_: Any) -> Message:
        return {}

    def serialize(self) -> Message:
        return {}


class _Environment(LocalEnvironment):
    """Of the base class, only its way to recognise a submission is used: nothing runs on the host."""

    def __init__(self, box: Sandbox, chat: Chat) -> None:
        super().__init__()
        self._box, self._chat = box, chat

    def execute(self, action: Message, cwd: str = "", *, timeout: int | None = None) -> Message:
        argv = ["bash", "-c", f"exec 2>&1\n{action['command']}"]
        outcome = self._box.run(argv, timeout=min(COMMAND_SECONDS, self._chat.seconds_left()))
        output = {
            "output": outcome.stdout + outcome.stderr,
            "returncode": outcome.exit_code,
            "exception_info": f"The command ran into the {outcome.limit} limit." if outcome.limit else "",
        }
        self._check_finished(output)
        return output

    def get_template_vars(self, **_: Any) -> Message:
        return platform.uname()._asdict() | {"system": "Linux"}


def solve(task: str, workspace: Path, chat: Chat, terms: Terms) -> str:
    templates = {name: _STOCK["agent"][name] for name in ("system_template", "instance_template")}
    model = _Model(chat)
    with open_sandbox(terms.sandbox, workspace) as box:
        # Stock, it quits after three malformed replies. Here it may use all of its time.
        agent = DefaultAgent(
            model,
            _Environment(box, chat),
            step_limit=terms.steps,
            max_consecutive_format_errors=0,
            **templates,
        )
        chat.start(Template(templates["system_template"]).render(), terms.seconds)
        end = agent.run(task + _ANSWERS)
    if end["exit_status"] != "Submitted":
        raise OutOfBudget("The steps ran out.")
    return str(end["submission"].strip() or model.last_thought)
