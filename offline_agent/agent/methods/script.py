"""A throwaway Python script: for questions about data, and for new tables."""

import posixpath
import re
from collections.abc import Sequence

from offline_agent.agent import prompts
from offline_agent.agent.effects import harm, shortfall
from offline_agent.agent.facts import facts, numbers
from offline_agent.agent.methods import loading
from offline_agent.agent.methods.base import Messages, Method, Trial
from offline_agent.agent.methods.mend import found_anywhere, mended, saved
from offline_agent.agent.runtime.steps import Effect
from offline_agent.agent.state import Agent, Brief
from offline_agent.agent.survey import Source
from offline_agent.agent.wording import says
from offline_agent.commands import Offer, Python
from offline_agent.engine import Message

_MAX_TOKENS = 300
_LONG_ANSWER = 1500
_FEW_LINES = 3
_ONE_FIGURE = r"how (?:much|many)|what (?:is|was) the (?:total|average|sum)"
_SEVERAL = r"per|each|every|(?<!^)by|which|who|list|\w+ly|break\w*|and"
# The reader evens these out, and the writer would put the old spelling back.
_RESPELLS = r"trim|strip|whitespace|spaces|\w*case|capitali[sz]\w*|format\w*|iso|yyyy\S*|normali[sz]e|standardi[sz]e"
_CHANGED = r"(?:^in|to|into|update|out of|(?:remove|delete|drop)\b(?:(?! missing| absent| not ).)* from)"
_CELLS = r"(?:all )?the (?:\S+ ){0,2}(?:columns?|dates|names|prices|amounts|values|numbers)\b"
_ELSEWHERE = (
    r"copy|new (?:\w+ )?(?:file|csv|sheet)|another|separate|export|create|report|summary"
    rf"|(?:split|convert|turn|extract)(?! {_CELLS})|(?:write|save)(?!.* back)"
    r"|(?:in)?to (?:an? )?(?:csv|json|excel|xlsx|tsv|file)|make an?"
)


def _changed_file(task: str, sources: Sequence[Source]) -> str | None:
    """The only one, or the one that the others are applied to."""
    if any(source.count > 1 or source.kind in ("archive", "database") for source in sources):
        return None
    paths = [source.path for source in sources]
    if len(paths) > 1:
        paths = [path for path in paths if says(task, rf"{_CHANGED} (?:\S*/)?{re.escape(posixpath.basename(path))}")]
    return paths[0] if len(paths) == 1 else None


class Script(Method):
    def __init__(self, agent: Agent, brief: Brief, sources: Sequence[Source]) -> None:
        super().__init__(agent, brief)
        self.sources = sources
        self._tolerant = agent.job.uses("tables")
        wording = brief.wording
        makes_new = wording.outputs or wording.new_folder or says(brief.task.text, _ELSEWHERE)
        # Left to itself, the model saves "remove the blank rows from a.csv" as a_clean.csv.
        self._in_place = _changed_file(brief.task.text, sources) if wording.changes and not makes_new else None

    def lead(self, variant: int) -> str:
        lines = loading.lead(self.sources, self.brief.wording.new_folder, tolerant=self._tolerant)
        # The model takes the last row for the latest.
        unsorted = [field.name for field in self.sources[0].fields if field.shuffled] if "\ndf = " in lines else []
        if len(unsorted) == 1 and not self._in_place and says(self.brief.task.text, "latest|newest|most recent"):
            lines += f"df = df.sort_values({loading.quoted(unsorted[0])})\n"
        return lines

    def head(self) -> str:
        """Lines that the harness puts before the model's."""
        return ""

    def tail(self) -> str:
        """Lines that the harness adds after the model's."""
        return ""

    def request(self, variant: int, lesson: str, room: int) -> str:
        return prompts.render(
            "script", brief=self.brief, sources=self.sources, in_place=self._in_place, room=room, lesson=lesson
        )

    def opening(self, variant: int, lesson: str) -> Messages:
        system = self.agent.system("script_system")
        return self.agent.decider.fitted(
            lambda room: (system, Message("user", self.request(variant, lesson, room))), _MAX_TOKENS
        )

    def play(self, messages: Messages, variant: int) -> Trial:
        lead = self.lead(variant)
        shown = loading.familiar(lead)
        offer = Offer(Python, language="python", lead=shown, script=True)
        reply = self.agent.decider.ask(
            "script", messages, [offer], max_tokens=_MAX_TOKENS, sample=variant, together=self.together
        )
        if reply.decision is None:
            return Trial(fault=prompts.render("cut_off"))
        logs = [source.about for source in self.sources if source.kind == "log"]
        code = mended(
            self.head() + found_anywhere(reply.decision.code.replace(shown, lead, 1), logs) + self.tail(),
            prints=self.brief.wording.asks,
            tolerant=self._tolerant,
            respells=says(self.brief.task.text, _RESPELLS),
            columns=self.brief.wording.columns,
        )
        outputs = self.brief.wording.outputs
        if len(outputs) == 1 and not self.brief.wording.asks:
            code = saved(code, outputs[0])
        return self.run(code, (*messages, Message("assistant", reply.text)))

    def run(self, code: str, messages: Messages) -> Trial:
        step = self.step(Python(code=code), self.inspect)
        if not step.ok:
            # Shown an exception, the model mends its script. Shown a wrong result, it writes the same again.
            return Trial(messages if "Error" in step.output else (), fault=step.output)
        if step.changes and not self.brief.wording.asks:
            return Trial()
        output = step.output.strip().replace(" 00:00:00", "")
        said = facts(output, besides=f"{self.brief.task.text} {code}") - numbers(self.brief.task.text)
        answer = re.sub(r"\d+\.\d{9,}", lambda long: f"{float(long[0]):.12g}", output)
        if not said and not step.changes and not self.brief.wording.asks:
            return Trial(fault=prompts.render("nothing_changed"))  # it only announced that it was done
        return Trial(answer=answer, facts=said or frozenset([answer.lower()]), doubt=self._doubt(said, answer))

    def _doubt(self, said: frozenset[str], answer: str) -> str:
        if said == {"0.00"}:
            return prompts.render("zero")
        task, fields = self.brief.task.text, [field for source in self.sources for field in source.fields]
        if any(answer == field.name for field in fields) and not says(task, "columns?|fields?|or"):
            return prompts.render("no_value")
        wants_a_name = any(field.kind == "text" and says(task, f"which {re.escape(field.name)}") for field in fields)
        if wants_a_name and re.fullmatch(r"-?\d+(?:\.\d+)?", answer):
            return prompts.render("only_a_number")
        wants_one = says(task, _ONE_FIGURE) and not says(task, _SEVERAL)
        return prompts.render("not_one_figure") if wants_one and answer.count("\n") > _FEW_LINES else ""

    def inspect(self, effect: Effect) -> str | None:
        if self.brief.wording.asks and len(effect.output or "") > _LONG_ANSWER and self.agent.job.uses("checks"):
            return prompts.render("too_much_output")
        changed = [change.path for change in effect.changes]
        if self._in_place and changed and self._in_place not in changed and self.agent.job.uses("checks"):
            return prompts.render("not_in_place", path=self._in_place)
        return harm(self.agent, self.brief, effect) or shortfall(self.agent, self.brief, effect)
