"""A chore as rules: the model says which files, and what becomes of them. The harness writes the script.

The grammar lets the model say things that no rule can do. Forced to a near miss, it would delete the wrong files.
Such a reply hands the chore over to a script.
"""

import posixpath
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from offline_agent import review
from offline_agent.agent import paths, prompts
from offline_agent.agent.actions._base import Attempt, Suitability
from offline_agent.agent.actions._rule_code import NoRuleError, change, condition, filled, words_outside_fields
from offline_agent.agent.actions._scripts import Scripted
from offline_agent.agent.actions.chore import Chore, archives_of
from offline_agent.agent.context import Brief, Context, Messages
from offline_agent.agent.survey import TABULAR
from offline_agent.agent.verify import compared
from offline_agent.commands import Form, Offer

_MAX_TOKENS, _MOST_RULES, _MOST_ENTRIES = 260, 4, 60
_DOCUMENTS = (".pdf", ".docx", ".eml")
_TEXT = {"type": "string", "minLength": 1, "maxLength": 100}


class Rules(Form):
    rules: list[dict[str, Any]]


class FollowRules(Scripted):
    turn, repairs, most_results = -1, 0, 2

    def __init__(self, context: Context, brief: Brief) -> None:
        super().__init__(context, replace(brief, part=brief.part.model_copy(update={"answer": "none"})))
        self._whole, self._start = brief, context.steps.checkpoint
        # Where files go for good, a script gives a second opinion.
        self.is_compared = not all(map(paths.is_one_file, brief.part.deletes))

    @classmethod
    def fit(cls, context: Context, brief: Brief) -> Suitability:
        part = brief.part
        is_led_by_a_table = any(source.loader in TABULAR for source in brief.survey.sources)
        if (
            part.answer not in ("none", "number")
            or part.edits
            or part.moves_a_module
            or is_led_by_a_table
            or not _entries(context, brief)
        ):
            return Suitability.NO
        return Suitability.MADE_FOR_IT if _deeds(brief) else Suitability.NO

    def opening(self, variant: int, lesson: str) -> Messages:
        return self.context.opening("rules", _MAX_TOKENS, brief=self.brief, lesson=lesson)

    def play(self, messages: Messages, variant: int) -> Attempt:
        offer = Offer(Rules, {"rules": _list(self._rule(), _MOST_RULES)})
        reply = self.context.decider.ask(
            "rules", messages, [offer], max_tokens=self.tokens(_MAX_TOKENS), sample=variant
        )
        if reply.decision is None:
            return Attempt(fault=prompts.render("cut_off"))
        try:
            rules = [self._in_python(rule) for rule in _without_widening(reply.decision.rules)]
        except NoRuleError:
            self.is_compared = False  # a second script would be no second opinion
            return Chore(self.context, self._whole).stand_in(variant)
        code = prompts.render("follow_rules", rules=rules, keeps=self.part.keeps) + "\n"
        trial = self.run(Chore(self.context, self.brief).completed(code))
        if trial.fault or not self._whole.part.asks:
            return trial
        return replace(trial, answer=review.summary(compared(self.context, self._start)))  # which has the count

    def _rule(self) -> dict[str, Any]:
        entries = _entries(self.context, self.brief)
        # Once it has listed the files, the model says "all" whatever the task.
        chosen = {"which": _TEXT, "files": _list({"enum": entries}, min(6, len(entries)))}
        ways = [_object({"do": {"const": do}} | chosen | more) for do, more in _deeds(self.brief).items()]
        if folders := [entry for entry in self.part.deletes if entry.endswith("/")]:
            ways.append(_object({"do": {"const": "remove folder"}, "folder": {"enum": folders}}))
            ways.append(_object({"do": {"const": "remove empty folders"}}))
        return {"anyOf": ways}

    def _in_python(self, rule: Mapping[str, Any]) -> dict[str, Any]:
        if "folder" in rule:
            return dict(rule)
        if "files" not in rule:
            return {"empty_in": sorted({entry.split("/")[0] for entry in self.part.deletes if entry.endswith("/")})}
        if rule["do"] == "delete" and (folder := rule["which"].rstrip("/") + "/") in self.part.deletes:
            return {"folder": folder}
        files = paths.matching(rule["files"], self.context.files())
        if len(named := [path for path in files if f"/{path}".endswith(f"/{rule['which']}")]) == 1:
            rule = {**rule, "which": "all", "files": named}
        made = {"files": rule["files"], "do": rule["do"], "condition": condition(rule["which"], len(files))}
        sort = {"are_documents": all(paths.suffix(path) in _DOCUMENTS for path in files)}
        if rule["do"] == "rename":
            for how in rule["how"]:
                self._given("/".join(words_outside_fields(posixpath.splitext(how.get("name", ""))[0])))
            changes = (change(key, value, **sort) for how in rule["how"] for key, value in how.items())
            return made | {"changes": dict.fromkeys(changes)}
        if rule["do"] in ("move", "copy"):
            return made | {"to": "p.parent.parent" if rule["to"] == ".." else filled(self._given(rule["to"]), **sort)}
        emptied = [entry for entry in rule["files"] if entry.endswith("/") and rule["which"] == "all"]
        return made | {"to": repr(rule.get("to")), "emptied": emptied * (rule["do"] == "delete")}

    def _given(self, folder: str) -> str:
        """A name that nobody gave stands for something in the files, as `shop` for the name of each shop."""
        known = paths.folded(" ".join([self.brief.task.text, self.part.task, *paths.entries_for(self.context.files())]))
        if any("{" not in name and paths.folded(name) not in known for name in folder.split("/")):
            raise NoRuleError
        return folder


def _without_widening(rules: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The model may say a rule again, or go on from some files to all, which would make its own condition pointless."""

    def widens(rule: dict[str, Any], earlier: dict[str, Any]) -> bool:
        is_other_deed = {rule["do"], earlier["do"]} == {"move", "rename"} and earlier["which"] != "all"
        is_for_all = is_other_deed and rule["which"] == "all" and rule["files"] == earlier["files"]
        return is_for_all or rule in (earlier, earlier | {"which": "all"})

    return [rule for at, rule in enumerate(rules) if not any(widens(rule, earlier) for earlier in rules[:at])]


def _entries(context: Context, brief: Brief) -> list[str]:
    """Those of the contract, the files that the goal names among them, and each ending inside its folders."""
    part = brief.part
    given = part.wholes or part.inputs * bool(archives_of(part))
    files = paths.matching(given, context.files())
    folders = [entry.rstrip("*") for entry in given if entry.endswith(("/", "*"))]
    narrower = [f"{top}*{paths.suffix(path)}" for top in folders for path in paths.matching([top + "*"], files)]
    spelled = paths.spelled_out(brief.task.text, files)
    return list(dict.fromkeys([*given, *spelled, *narrower]))[:_MOST_ENTRIES] if files else []


def _deeds(brief: Brief) -> dict[str, dict[str, Any]]:
    """Only what the contract promises, each with its further keys."""
    part, pair = brief.part, {"type": "array", "items": {"type": "string"}, "minItems": 2, "maxItems": 2}
    edits = {
        "anyOf": [
            _object({"replace": pair}),
            _object({"case": _TEXT}),
            _object({"digits": {"enum": [2, 3, 4, 5, 6]}}),
            _object({"other": _TEXT}),
        ]
    }
    # Free to go on after a new ending or name, the model adds a change that nobody asked for.
    how = {"anyOf": [_list(edits, 3), _list(_object({"ending": _TEXT}), 1), _list(_object({"name": _TEXT}), 1)]}
    deeds: dict[str, tuple[list[str], dict[str, Any]]] = {
        "move": (part.moves, {"to": _TEXT}),
        "rename": (part.moves, {"how": how}),
        "copy": (part.copies, {"to": _TEXT}),
        "pack": (archives_of(part), {"to": {"enum": archives_of(part)}}),
        "delete": (part.deletes, {}),
    }
    return {do: keys for do, (promised, keys) in deeds.items() if promised}


def _object(properties: Mapping[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def _list(item: Mapping[str, Any], longest: int) -> dict[str, Any]:
    return {"type": "array", "items": item, "minItems": 1, "maxItems": longest}
