"""What the actions share that run one throwaway script."""

import ast
import re

from offline_agent.agent import paths, prompts
from offline_agent.agent.actions._base import Action, Attempt
from offline_agent.agent.actions._stand_ins import made_up_amount, missing_fact, unused_value
from offline_agent.agent.context import Brief, Messages
from offline_agent.agent.edits.lint import missing_imports, parsed
from offline_agent.agent.facts import facts, numbers
from offline_agent.agent.runtime.steps import Effect
from offline_agent.agent.verify import harm, shortfall
from offline_agent.commands import Offer, Python
from offline_agent.engine import Message

MAX_TOKENS = 300
_LONG_ANSWER, _FEW_LINES = 1500, 3
_LITERAL = re.compile(r"""['"]%?(\w[^'"\\]*)(?=\\?['"])""")
_UNREACHED = re.compile(r"URLError: <urlopen|gaierror|No such file or directory: 'https?:/")


def literals(brief: Brief, code: str) -> set[str]:
    """The texts in a script or query that are no name of a column or file."""
    names = {name.casefold() for source in brief.survey.sources for name in (*source.columns, *source.paths)}
    return {*_LITERAL.findall(code.casefold())} - names - {name.casefold() for name in brief.part.makes}


class Scripted(Action):
    def write_script(self, messages: Messages, variant: int, lead: str) -> Attempt:
        """The model goes on from the lines in `lead`."""
        offer = Offer(Python, language="python", lead=lead, script=True)
        reply = self.context.decider.ask(
            "script", messages, [offer], max_tokens=self.tokens(MAX_TOKENS), sample=variant
        )
        if reply.decision is None:
            return Attempt(fault=prompts.render("cut_off"))
        code = self.completed(reply.decision.code)
        return self.run(code, (*messages, Message("assistant", reply.text)))

    def completed(self, code: str) -> str:
        """With the imports and last bracket that it forgot, and showing its last value as a notebook would."""
        if not parsed(code) and parsed(closed := code.rstrip() + ")\n"):
            code = closed
        if self.part.asks and "print(" not in code and (tree := parsed(code)) and tree.body:
            last = tree.body[-1]
            if isinstance(last, ast.Assign) and isinstance(last.targets[0], ast.Name):
                code += f"print({last.targets[0].id})\n"
            elif isinstance(last, ast.Expr) and not self.part.has_effect:
                code = "".join(code.splitlines(keepends=True)[: last.lineno - 1]) + f"print({ast.unparse(last)})\n"
        return "".join(f"{line}\n" for line in missing_imports(code, tools=True)) + code

    def run(self, code: str, messages: Messages = ()) -> Attempt:
        if lacking := missing_fact(self.context, self.brief, code):
            return Attempt(answer=lacking, gave_up=True, is_final=True)
        steps = self.context.steps
        head, start = steps.head, steps.checkpoint
        step = self.step(Python(code=code), self.inspect)
        if step.ok and (lacking := made_up_amount(self.context, self.brief, start, code)):
            steps.move(head, "that amount was made up")
            return Attempt(answer=lacking, gave_up=True, is_final=True)
        if not step.ok and _UNREACHED.search(step.output):
            # Asked again, the model would make up what it could not fetch.
            return Attempt(answer=prompts.render("no_network"), gave_up=True, is_final=True)
        if not step.ok:
            # Shown an exception, the model mends its script. Shown a wrong result, it writes the same again.
            return Attempt(messages if "Error" in step.output else (), fault=step.output)
        if not self.part.asks:
            return Attempt(code=code, doubt=unused_value(self.context, self.brief, code))
        output, task = step.output.strip().replace(" 00:00:00", ""), self.brief.task.text
        said = facts(output, besides=f"{task} {code}")
        answer = re.sub(r"\d+\.\d{9,}", lambda long: f"{float(long[0]):.12g}", output)
        doubt = prompts.render("echo", answer=answer) if self._echoes(answer, code) else self._doubt(answer, code)
        return Attempt(answer=answer, facts=said or frozenset([answer.lower()]), code=code, doubt=doubt)

    def inspect(self, effect: Effect) -> str | None:
        is_long = len(effect.output or "") > _LONG_ANSWER and self.part.answer in ("number", "name")
        if is_long and self.context.job.uses("checks"):
            return prompts.render("too_much_output")
        return harm(self.context, self.brief, effect) or shortfall(self.context, self.brief, effect)

    def _echoes(self, answer: str, code: str) -> bool:
        """Whether it printed the one value that it was told to look for. Of two, one may well be the answer."""
        spoken, said = ({*paths.identifiers(text)} for text in (self.brief.task.text, answer))
        texts = (text for text in literals(self.brief, code) if any(map(str.isalpha, text)))
        sought = {words for words in map(frozenset, map(paths.identifiers, texts)) if words <= spoken}
        return len(sought) == 1 and min(sought) <= said <= spoken

    def _doubt(self, answer: str, code: str) -> str:
        """Whether it is the sort of answer that the contract wants."""
        wanted, figures = self.part.answer, numbers(answer)
        if figures == {"0.00"} and wanted == "number":
            return prompts.render("zero")
        if figures == {"100.00"} and figures <= numbers(code):
            return prompts.render("hundred")
        if any(answer == column for source in self.brief.survey.sources for column in source.columns):
            return prompts.render("no_value")
        # The model often says "number" where a name is wanted, so only the length is held against an answer.
        lines = answer.split("\n")
        is_list = len(lines) > _FEW_LINES + 1 or sum(not any(map(str.isalpha, line)) for line in lines) > 1
        return prompts.render("not_one") if wanted in ("number", "name") and is_list else ""
