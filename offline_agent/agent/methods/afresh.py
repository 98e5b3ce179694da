"""A function written anew, with the old code out of sight. Shown a wrong function, the model tends to copy it."""

import re

from offline_agent.agent import prompts
from offline_agent.agent.methods.base import Messages
from offline_agent.agent.methods.excerpts import excerpt
from offline_agent.agent.methods.revise import Fix, Revise, Revision
from offline_agent.agent.methods.splice import functions, without_bodies
from offline_agent.agent.reading import text_of
from offline_agent.agent.runtime.check import is_test_file
from offline_agent.agent.state import Agent, Brief
from offline_agent.commands import Offer
from offline_agent.engine import Message

_NEW = re.compile(r"\b(?:function|method) (?:called |named )?`?(\w+_\w+)|\b(\w+)\(")
_ASSERTIONS = 5
_TEST_FILES = 20


class Afresh(Revise):
    """For a function that is new, or one that tests describe. Nothing else would tell what it has to keep doing."""

    def __init__(self, agent: Agent, brief: Brief, texts: dict[str, str]) -> None:
        super().__init__(agent, brief, texts)
        known = [(path, name) for path, text in texts.items() for name in functions(text)]
        named = [before or called for before, called in _NEW.findall(brief.task.text)][:1]
        new = [name for name in named if not any(name == old.rpartition(".")[2] for _, old in known)]
        self._is_new = bool(new) and len(texts) == 1 and not self.fixes
        if self._is_new:
            self.targets = [(next(iter(texts)), new[0])]
        else:
            failing = set(re.findall(r"\w+", prompts.gist(brief.failure, 4)))
            tested = [(path, name) for path, name in known if brief.failure and self._assertions(name)]
            self.targets = sorted(tested, key=lambda target: target[1].rpartition(".")[2] not in failing)[:1]

    def opening(self, variant: int, lesson: str) -> Messages:
        path, name = self.targets[0]
        text = without_bodies(self.texts[path], functions(self.texts[path]) if self._is_new else [name])
        request = prompts.render(
            "afresh",
            brief=self.brief,
            excerpts={path: excerpt(text, name)},
            name=name,
            assertions=self._assertions(name),
        )
        return self.agent.system("revise_system"), Message("user", request)

    def offers(self, variant: int) -> list[Offer[Fix | Revision]]:
        return [Offer(Revision, {"path": {"const": self.targets[0][0]}}, "python")]

    def _assertions(self, name: str) -> list[str]:
        tests = [path for path in self.agent.steps.workspace.files() if is_test_file(path) and path.endswith(".py")]
        call = re.compile(rf"^[ \t]*((?:self\.)?assert.*\b{name.rpartition('.')[2]}\(.*)", re.MULTILINE)
        found = (line for path in tests[:_TEST_FILES] for line in call.findall(text_of(self.agent, path) or ""))
        return list(found)[:_ASSERTIONS]
