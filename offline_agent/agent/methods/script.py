"""A throwaway Python script: for questions about data, and for new tables."""

import re
from collections.abc import Sequence

from offline_agent.agent import prompts
from offline_agent.agent.effects import harm, shortfall
from offline_agent.agent.facts import facts, numbers
from offline_agent.agent.methods import loading
from offline_agent.agent.methods.base import Messages, Method, Trial
from offline_agent.agent.methods.mend import found_anywhere, mended
from offline_agent.agent.state import Agent, Brief
from offline_agent.agent.steps import Effect
from offline_agent.agent.survey import Source
from offline_agent.agent.wording import says
from offline_agent.commands import Offer, Python
from offline_agent.engine import Message

_MAX_TOKENS = 300
_LONG_ANSWER = 1500
_FEW_LINES = 3
_UNSORTED = re.compile(r'^- ("[^"\\]+"): datetime.*, not sorted$', re.MULTILINE)
_ONE_FIGURE = r"how (?:much|many)|what (?:is|was) the (?:total|average|sum)"
_SEVERAL = r"per|each|every|(?<!^)by|which|who|list|\w+ly|break\w*|and"
# The reader evens these out, and the writer would put the old spelling back.
_RESPELLS = r"trim|strip|whitespace|spaces|\w*case|capitali[sz]\w*|format\w*|iso|yyyy\S*|normali[sz]e|standardi[sz]e"
_CELLS = r"(?:all )?the (?:\S+ ){0,2}(?:columns?|dates|names|prices|amounts|values|numbers)\b"
_ELSEWHERE = (
    r"copy|new (?:\w+ )?(?:file|csv|sheet)|another|separate|export|create|report|summary"
    rf"|(?:split|convert|turn|extract)(?! {_CELLS})|(?:write|save)(?!.* back)"
    r"|(?:in)?to (?:an? )?(?:csv|json|excel|xlsx|tsv|file)|make an?"
)


class Script(Method):
    def __init__(self, agent: Agent, brief: Brief, sources: Sequence[Source]) -> None:
        super().__init__(agent, brief)
        self.sources = sources
        self._tolerant = agent.job.uses("tables")
        wording = brief.wording
        makes_new = wording.outputs or wording.new_folder or says(brief.task.text, _ELSEWHERE)
        one_file = [
            source.path for source in sources if source.count == 1 and source.kind not in ("archive", "database")
        ]
        # Left to itself, the model saves "remove the blank rows from a.csv" as a_clean.csv.
        self._in_place = (
            one_file[0] if wording.changes and not makes_new and len(sources) == len(one_file) == 1 else None
        )

    def lead(self, variant: int) -> str:
        lines = loading.lead(self.sources, self.brief.wording.new_folder, tolerant=self._tolerant)
        # The model takes the last row for the latest.
        unsorted = _UNSORTED.findall(self.sources[0].about) if "\ndf = " in lines else []
        if len(unsorted) == 1 and not self._in_place and says(self.brief.task.text, "latest|newest|most recent"):
            lines += f"df = df.sort_values({unsorted[0]})\n"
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
        # Shown a reader of logs, the model writes its own. A CSV file it takes as read.
        shown = lead.replace("read_log(", "pd.read_csv(")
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
        return self.run(self._saved(code), (*messages, Message("assistant", reply.text)))

    def _saved(self, code: str) -> str:
        """Asked for a list in a text file, the model often only prints it."""
        wording = self.brief.wording
        name = wording.outputs[0] if len(wording.outputs) == 1 and not wording.asks else ""
        if name.endswith(".txt") and "/" not in name and name not in code and "print(" in code:
            return f"{prompts.render('print_to', path=name)}\n{code}"
        return code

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
        wants_one = says(self.brief.task.text, _ONE_FIGURE) and not says(self.brief.task.text, _SEVERAL)
        return prompts.render("not_one_figure") if wants_one and answer.count("\n") > _FEW_LINES else ""

    def inspect(self, effect: Effect) -> str | None:
        if self.brief.wording.asks and len(effect.output or "") > _LONG_ANSWER and self.agent.job.uses("checks"):
            return prompts.render("too_much_output")
        changed = [change.path for change in effect.changes]
        if self._in_place and changed and self._in_place not in changed and self.agent.job.uses("checks"):
            return prompts.render("not_in_place", path=self._in_place)
        return harm(self.agent, self.brief, effect) or shortfall(self.agent, self.brief, effect)
