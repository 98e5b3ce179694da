"""Renaming by example: the model names a few of the files, and the harness finds the rule and applies it to all."""

import posixpath

from offline_agent.agent import prompts
from offline_agent.agent.methods.base import Messages, Trial
from offline_agent.agent.methods.chore import Chore
from offline_agent.agent.methods.renaming import rule_for
from offline_agent.agent.methods.strays import examples_in
from offline_agent.agent.wording import says
from offline_agent.commands import Form, Offer

_NAMES, _MAX_TOKENS = 6, 200
# A new name that depends on more than the old one.
_NOT_BY_NAME = (
    r"(?:re)?number(?:ed|ing)? (?:the|them|all)|order|\w+est|today\S*|modifi\w+|taken|size|contents?|etc|so on"
    r"|folder(?:'s)? (?:names?|it|they)|name of (?:the|its|their) folder|(?:rename|the) (?:\w+ )?(?:sub-?)?folders"
)


class NewNames(Form):
    new_names: dict[str, str]


class Preview(Chore):
    @property
    def suits(self) -> bool:
        only_renames = self.actions == ["rename"] and not (self.tail().strip() or self.brief.wording.asks)
        return only_renames and bool(self._names) and not says(self.brief.task.text, _NOT_BY_NAME)

    @property
    def _names(self) -> list[str]:
        kept_off = tuple(f"{path}/" for path in self.brief.wording.ruled_out)
        names = [posixpath.basename(path) for path in self.sample if not f"{path}/".startswith(kept_off)]
        types: dict[str, list[str]] = {}
        for name in dict.fromkeys(names):
            types.setdefault(posixpath.splitext(name)[1], []).append(name)
        ranked = sorted((rank, name) for alike in types.values() for rank, name in enumerate(alike))
        return sorted(name for _, name in ranked[:_NAMES])

    def request(self, variant: int, lesson: str, room: int) -> str:
        return prompts.render("preview", brief=self.brief, lesson=lesson)

    def play(self, messages: Messages, variant: int) -> Trial:
        names = {name: {"type": "string", "pattern": r'^[^/"\\\x00-\x1f]{1,120}$'} for name in self._names}
        schema = {"properties": names, "required": list(names), "additionalProperties": False}
        offer = Offer(NewNames, {"new_names": schema})
        reply = self.agent.decider.ask("preview", messages, [offer], max_tokens=_MAX_TOKENS, sample=variant)
        if reply.decision is None:
            return Trial(fault=prompts.render("cut_off"))
        given = {posixpath.basename(old): posixpath.basename(new) for old, new in examples_in(self.brief.task.text)}
        if not (rule := rule_for(reply.decision.new_names, given)):
            return Trial(fault=prompts.render("no_rule"))
        return self.run(prompts.render("rename_by", arguments=self.selection, rule=rule), ())
