"""Typed actions on documents. The model gives cells, words and pages, and a tool in the sandbox does the rest exactly.

Each file here offers the tools for one sort of file, if the contract has files of that sort.
"""

import importlib
import pkgutil
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from offline_agent.agent import prompts
from offline_agent.agent.actions._base import Attempt, Suitability
from offline_agent.agent.actions._scripts import Scripted
from offline_agent.agent.actions._stand_ins import unused_figure
from offline_agent.agent.actions.tools._tool import Tool, files_of
from offline_agent.agent.context import Brief, Context, Messages
from offline_agent.agent.runtime.job import Ending
from offline_agent.commands import Form, Offer
from offline_agent.engine import Message

_MAX_TOKENS, _MOST_CALLS, _SOURCES = 400, 6, 3


class Calls(Form):
    steps: list[dict[str, Any]]


def _tools(context: Context, brief: Brief) -> dict[str, Tool]:
    names = [module.name for module in pkgutil.iter_modules(__path__) if not module.name.startswith("_")]
    modules = (importlib.import_module(f"{__name__}.{name}") for name in names)
    return {tool.name: tool for module in modules for tool in module.tools(context, brief)}


def _steps_of(tools: Collection[Tool]) -> dict[str, Any]:
    """One tool that does the whole job, or a few of the others."""
    ways = [
        {"items": {"anyOf": schemas}, "minItems": 1, "maxItems": 1 if is_whole else _MOST_CALLS}
        for is_whole in (True, False)
        if (schemas := [tool.schema for tool in tools if tool.is_whole == is_whole])
    ]
    return {"anyOf": ways}


class UseTools(Scripted):
    repairs = 2
    _only_sorts = False

    @classmethod
    def fit(cls, context: Context, brief: Brief) -> Suitability:
        part = brief.part
        suits = part.has_effect and not (part.moves or part.deletes) and _tools(context, brief)
        return Suitability.MADE_FOR_IT if suits else Suitability.NO

    def opening(self, variant: int, lesson: str) -> Messages:
        sources = [source for source in self.brief.survey.sources if not source.problem][:_SOURCES]
        tools = _tools(self.context, self.brief)
        if {"merge", "remove_pages"} & {*tools} and "fill" not in tools:  # pages are picked by what is on them
            sources = [source.model_copy(update={"about": source.outline or source.about}) for source in sources]
        system = "workbook" if "set_where" in tools else "tools"
        return self.context.opening(
            "tools", _MAX_TOKENS, system=system, brief=self.brief, sources=sources, lesson=lesson
        )

    def play(self, messages: Messages, variant: int) -> Attempt:
        tools, most = _tools(self.context, self.brief), self.tokens(_MAX_TOKENS)
        if len(tools) == 1 and not (only := next(iter(tools.values()))).arguments:
            calls: list[dict[str, Any]] = [{"do": only.name}]
        else:
            offer = Offer(Calls, {"steps": _steps_of(tools.values())})
            reply = self.context.decider.ask("tools", messages, [offer], max_tokens=most, sample=variant)
            if reply.decision is None:
                return Attempt(fault=prompts.render("cut_off"))
            calls, messages = reply.decision.steps, (*messages, Message("assistant", reply.text))
        self._only_sorts = all(call["do"] == "sort_rows" for call in calls)
        lines: list[str] = []
        for call in calls:
            tool = tools[call["do"]]
            made = tool.script({key: value for key, value in call.items() if key != "do"}, variant)
            if isinstance(made, Attempt) and made.gave_up and lines:
                self.context.remarks.append(prompts.render("step_left_out"))
                continue
            if isinstance(made, Attempt):
                return replace(made, messages=messages) if made.fault and not tool.is_whole else made
            lines += [made] * (made not in lines)
        modules = dict.fromkeys(f"import {line.partition('.')[0]}" for made in lines for line in made.split("\n"))
        start = self.context.steps.checkpoint
        trial = self.run("\n".join([*modules, *lines, ""]), messages)
        if not trial.fault and (passed_over := self._passed_over(start)):
            self.context.remarks.append(prompts.render("passed_over", paths=passed_over))
        is_sound = not (trial.fault or trial.doubt or trial.gave_up) and "set_where" in tools
        return replace(trial, doubt=unused_figure(self.context, self.brief, str(calls))) if is_sound else trial

    def _passed_over(self, start: str) -> list[str]:
        """A step may suit only some of the documents, such as the workbooks that have its column."""
        steps = self.context.steps
        changed = {change.path for change in steps.workspace.changes(steps.checkpoint, start)}
        documents = files_of(self.context, self.brief, self.part.edits, (".xlsx", ".xlsm", ".docx"))
        return [path for path in documents if path not in changed]

    def unchanged(self, attempts: int) -> Ending:
        """A sort that moves no row has found them in order. Any other step may have missed what was meant."""
        return Ending("done", "") if self._only_sorts else super().unchanged(attempts)
