"""Chores by example: the model deals with a few of the files, and the harness finds the rule and applies it to all."""

import posixpath

from offline_agent.agent import prompts
from offline_agent.agent.methods.base import Messages, Trial
from offline_agent.agent.methods.chore import Chore
from offline_agent.agent.methods.pieces import piece_for
from offline_agent.agent.methods.renaming import rule_for
from offline_agent.agent.methods.strays import examples_in
from offline_agent.agent.wording import says
from offline_agent.commands import Form, Offer

_NAMES, _MAX_TOKENS = 6, 200
# A new name that depends on more than the old one.
_NOT_BY_NAME = (
    r"(?:re)?number(?:ed|ing)? (?:the|them|all)|order|\w+est|today\S*|modifi\w+|taken|size|contents?|etc|so on"
    r"|folder(?:'s)? (?:names?|it|they)|name of (?:the|its|their) folder"
    r"|(?:rename|(?<!in )(?<!including )the) (?:\w+ )?(?:sub-?)?folders"
)


class NewNames(Form):
    new_names: dict[str, str]


class Folders(Form):
    folders: dict[str, str]


class Preview(Chore):
    """For renaming, and for sorting into folders by a piece of the name."""

    @property
    def suits(self) -> bool:
        if self.tail().strip() or self.brief.wording.asks or self.sources or not self._names:
            return False
        return bool(self.split()) or (self.actions == ["rename"] and not says(self.brief.task.text, _NOT_BY_NAME))

    @property
    def _names(self) -> list[str]:
        kept_off = tuple(f"{path}/" for path in self.brief.wording.ruled_out)
        names = [posixpath.basename(path) for path in self.sample if not f"{path}/".startswith(kept_off)]
        types: dict[str, list[str]] = {}
        for name in dict.fromkeys(names):
            types.setdefault(posixpath.splitext(name)[1], []).append(name)
        ranked = sorted((rank, name) for alike in types.values() for rank, name in enumerate(alike))
        return sorted(name for _, name in ranked[: _NAMES // 2 if self.split() else _NAMES])

    def request(self, variant: int, lesson: str, room: int) -> str:
        return prompts.render("preview", brief=self.brief, sorts=self.split(), lesson=lesson)

    def play(self, messages: Messages, variant: int) -> Trial:
        names = {name: {"type": "string", "pattern": r'^[^/"\\\x00-\x1f]{1,120}$'} for name in self._names}
        schema = {"properties": names, "required": list(names), "additionalProperties": False}
        offer: Offer[Folders | NewNames]
        offer = Offer(Folders, {"folders": schema}) if self.split() else Offer(NewNames, {"new_names": schema})
        decision = self.agent.decider.ask("preview", messages, [offer], max_tokens=_MAX_TOKENS, sample=variant).decision
        if decision is None:
            return Trial(fault=prompts.render("cut_off"))
        code = self._sorting(decision) if isinstance(decision, Folders) else self._renaming(decision)
        return self.run(code, ()) if code else Trial(fault=prompts.render("no_rule"))

    def _renaming(self, decision: NewNames) -> str | None:
        given = {posixpath.basename(old): posixpath.basename(new) for old, new in examples_in(self.brief.task.text)}
        rule = rule_for(decision.new_names, given)
        return prompts.render("rename_by", arguments=self.selection, rule=rule) if rule else None

    def _sorting(self, decision: Folders) -> str | None:
        piece, top = piece_for(decision.folders), self.brief.wording.new_folder or self.scope
        return prompts.render("sort_by", arguments=self.selection, piece=piece, top=top) if piece else None
