"""New values for settings that exist. The model names a key and a value, and only that value's bytes change."""

import re
from dataclasses import dataclass

from pydantic import Field

from offline_agent.agent import prompts
from offline_agent.agent.effects import harm, shortfall
from offline_agent.agent.methods.base import Messages, Method, Trial
from offline_agent.agent.state import Agent, Brief
from offline_agent.agent.steps import Effect
from offline_agent.commands import Form, Offer, WriteFile
from offline_agent.engine import Message

_MAX_TOKENS = 200
_SHOWN = 30
_SECTION = re.compile(r"\s*\[+([^\]]+)\]+\s*$")
_PAIR = re.compile(
    r"""(?P<indent>\s*)(?:export\s+)?(?P<quote>["']?)(?P<key>\w[\w.@/-]*)(?P=quote)\s*[:=]+\s*"""
    r"""(?P<value>"(?:[^"\\]|\\.)*"|'[^']*'|.*?),?(?:\s+[#;].*)?\s*$"""
)
_ITEM = re.compile(r"\s*- +(\S.*?)(?:\s+#.*)?\s*$")
_SWITCHES = [("true", "false"), ("yes", "no"), ("on", "off"), ("1", "0"), ("enabled", "disabled")]


@dataclass(frozen=True)
class Setting:
    path: str
    span: tuple[int, int]
    value: str


class Changes(Form):
    set: dict[str, str] = Field(min_length=1)


def settings_in(text: str, path: str) -> dict[str, Setting]:
    """The one-line settings of an INI, TOML, YAML, JSON or .env file, under dotted names."""
    found: dict[str, Setting] = {}
    section: list[str] = []
    parents: list[tuple[int, str]] = []
    opened = 0  # where the latest parent starts, from which its list items are counted
    for line in re.finditer(r"[^\n]+", text):
        if header := _SECTION.match(line[0]):
            section, parents = [header[1]], []
        elif item := _ITEM.match(line[0]):
            name = ".".join([*(key for _, key in parents), str(sum(s.span[0] > opened for s in found.values()))])
            found[name] = Setting(path, (line.start() + item.start(1), line.start() + item.end(1)), item[1])
        elif pair := _PAIR.match(line[0]):
            parents = [parent for parent in parents if parent[0] < len(pair["indent"])]
            name = ".".join([*section, *(key for _, key in parents), pair["key"]])
            if pair["value"] in ("{", "[") or (not pair["value"] and "=" not in line[0]):
                parents.append((len(pair["indent"]), pair["key"]))
                opened = line.start()
            else:
                span = (line.start() + pair.start("value"), line.start() + pair.end("value"))
                found[f"{name}#{len(found)}" if name in found else name] = Setting(path, span, pair["value"])
    return found


def spelled_like(old: str, new: str) -> str:
    """The new value in the old one's quotes, or as its kind of switch."""
    if old.startswith(("[", "{")):
        return new if new.startswith(old[0]) else old
    quote = old[0] if len(old) > 1 and old[0] == old[-1] and old[0] in "\"'" else ""
    old, new = old.strip(quote), new.strip().strip("\"'")
    ours = next((pair for pair in _SWITCHES if old.lower() in pair), None)
    theirs = next((pair for pair in _SWITCHES if new.lower() in pair), None)
    if ours and theirs:
        word = ours[theirs.index(new.lower())]
        new = word.upper() if old.isupper() else word.title() if old.istitle() else word
    return quote + new + quote


class Settings(Method):
    def __init__(self, agent: Agent, brief: Brief, texts: dict[str, str]) -> None:
        super().__init__(agent, brief)
        self._texts = texts
        found = {
            (f"{path}:{name}" if len(texts) > 1 else name): setting
            for path, text in texts.items()
            for name, setting in settings_in(text, path).items()
        }
        words = set(re.findall(r"[^\W_]+", brief.task.text.lower()))
        hits = {name: len(words & set(re.findall(r"[^\W_]+", f"{name} {found[name].value}".lower()))) for name in found}
        best = set(sorted(found, key=lambda name: -hits[name])[:_SHOWN])
        self._settings = {name: setting for name, setting in found.items() if name in best}

    def opening(self, variant: int, lesson: str) -> Messages:
        text = prompts.render("settings", brief=self.brief, paths=self._texts, settings=self._settings, lesson=lesson)
        return self.agent.system("rewrite_system"), Message("user", text)

    def play(self, messages: Messages, variant: int) -> Trial:
        agent, steps, start = self.agent, self.agent.steps, self.agent.steps.checkpoint
        keys = {name: {"type": "string", "maxLength": 200} for name in self._settings}
        offer = Offer(Changes, {"set": {"properties": keys, "additionalProperties": False}})
        reply = agent.decider.ask("settings", messages, [offer], max_tokens=_MAX_TOKENS, sample=variant)
        if reply.decision is None:
            return Trial(fault=prompts.render("cut_off"))
        texts = dict(self._texts)
        changes = [(self._settings[name], value) for name, value in reply.decision.set.items()]
        for setting, value in sorted(changes, key=lambda change: change[0].span, reverse=True):
            text, (first, last) = texts[setting.path], setting.span
            texts[setting.path] = text[:first] + spelled_like(setting.value, value) + text[last:]
        for path, text in texts.items():
            if text != self._texts[path]:
                step = self.step(WriteFile(path=path, content=text), lambda effect: harm(agent, self.brief, effect))
                if not step.ok:
                    return Trial(fault=step.output)
        effect = Effect(start, steps.checkpoint, steps.workspace.changes(steps.checkpoint, start), None)
        return Trial(fault=shortfall(agent, self.brief, effect), doubt=self._doubt(reply.decision))

    def _doubt(self, changes: Changes) -> str:
        """The grammar makes the model pick a setting even when the one that it wants is not there."""
        task = f"{self.brief.task.background} {self.brief.task.text}".lower()
        for name, value in changes.set.items():
            old = self._settings[name].value
            words = re.findall(r"[^\W_]+", f"{name.rpartition(':')[2]} {old}".lower())
            if spelled_like(old, value) != old and not any(word[:4] in task for word in words if len(word) > 1):
                return prompts.render("unasked_setting", name=name)
        return ""
