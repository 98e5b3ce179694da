"""The attachments of saved mail."""

import json
from functools import partial
from typing import Any

from offline_agent.agent import paths
from offline_agent.agent.actions.tools._tool import Tool, call, files_of, folder_of
from offline_agent.agent.context import Brief, Context
from offline_agent.commands import Form, Offer, Python

_WHICH = {"type": "string", "pattern": r"^(all|\.[a-z0-9]{1,5})$"}
_LIST_NAMES = "import json, mail\nprint(json.dumps([a.name for m in mail.messages({!r}) for a in m.attachments]))"
_MOST_NAMES, _TOKENS_FOR_A_NAME = 20, 60


class Choice(Form):
    attachments: dict[str, str]


def tools(context: Context, brief: Brief) -> list[Tool]:
    part = brief.part
    files = files_of(context, brief, [*part.reads, *part.lists], (".eml", ".mbox"))
    if not files or not part.makes or any(map(paths.is_one_file, part.makes)):
        return []
    return [Tool("save_attachments", {"which": _WHICH}, partial(_saving, context, brief, files))]


def _saving(context: Context, brief: Brief, files: list[str], given: dict[str, Any], _: int) -> str:
    ending = given["which"].removeprefix("all")
    listed = context.steps.aside(Python(code=_LIST_NAMES.format(files))).text.strip().rpartition("\n")[2]
    names = json.loads(listed) if listed.startswith('["') else []  # a very long list has lost its middle
    wanted = [name for name in dict.fromkeys(names) if name.lower().endswith(ending)]
    return call("mail.save_attachments", files, folder_of(brief), ending, skip=_unwanted(context, brief, wanted))


def _unwanted(context: Context, brief: Brief, names: list[str]) -> list[str]:
    """A task that has no word of any name cannot be choosing among them."""
    words = {word.removesuffix("s") for word in paths.identifiers(brief.part.task) if len(word) > 3}
    spoken = [name for name in names if words & {*paths.identifiers(name.rpartition(".")[0].replace("_", " "))}]
    spoken += [name for name in names if paths.suffix(name)[1:] in paths.identifiers(brief.part.task)]
    if not (spoken and 1 < len(names) <= _MOST_NAMES):
        return []
    verdicts = {name: {"enum": ["save", "skip"]} for name in names}
    offer = Offer(Choice, {"attachments": {"properties": verdicts, "required": names, "additionalProperties": False}})
    most = _TOKENS_FOR_A_NAME * len(names)
    messages = context.opening("attachments", most, brief=brief, names=names)
    said = context.decider.ask("attachments", messages, [offer], max_tokens=most).decision
    skipped = [name for name in names if said and said.attachments[name] == "skip"]
    return skipped if len(skipped) < len(names) else []
