"""New values for settings that exist. The model names a key and a value, and only that value's bytes change."""

import json
import re
from dataclasses import dataclass

from pydantic import Field

from offline_agent.agent import prompts
from offline_agent.agent.effects import shortfall
from offline_agent.agent.methods.base import Messages, Method, Trial
from offline_agent.agent.methods.omissions import omission
from offline_agent.agent.runtime.steps import Effect
from offline_agent.agent.state import Agent, Brief
from offline_agent.commands import Form, Offer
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
    set: dict[str, str | bool | int | float] = Field(min_length=1)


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


def _is_invented(old: str, new: str, told: str) -> bool:
    """Whether the new value has words that neither the old one nor the task has in that order."""
    kept = {*re.findall(r"[a-z]+", old.lower()), *(word for pair in _SWITCHES for word in pair), "none", "null"}
    words = re.findall(r"[a-z]+|\d+", new.lower())
    runs = " ".join("," if word in kept or word.isdigit() else word for word in words).split(",")
    plain = " ".join(re.findall(r"[a-z]+", told.lower()))
    return any(run.strip() not in plain for run in runs) and not new.startswith(("[", "{"))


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
        # Held to a string where it wants a number, the model writes ": 5".
        keys = {name: {"type": ["string", "number", "boolean"], "maxLength": 200} for name in self._settings}
        offer = Offer(Changes, {"set": {"properties": keys, "additionalProperties": False}})
        reply = agent.decider.ask("settings", messages, [offer], max_tokens=_MAX_TOKENS, sample=variant)
        if reply.decision is None:
            return Trial(fault=prompts.render("cut_off"))
        texts = dict(self._texts)
        # As written, since 3.10 is another version than 3.1.
        written = json.loads(reply.text, parse_int=str, parse_float=str)["set"]
        values = {name: value if isinstance(value, str) else json.dumps(value) for name, value in written.items()}
        changes = [(self._settings[name], value) for name, value in values.items()]
        told = f"{self.brief.task.background} {self.brief.task.text} {self.brief.recalled} {self.brief.failure}"
        for name, value in values.items():
            if agent.job.uses("checks") and _is_invented(self._settings[name].value, value, told):
                return Trial(answer=prompts.render("no_new_value", name=name), gave_up=True)
        for setting, value in sorted(changes, key=lambda change: change[0].span, reverse=True):
            text, (first, last) = texts[setting.path], setting.span
            texts[setting.path] = text[:first] + spelled_like(setting.value, value) + text[last:]
        if fault := self.write({path: text for path, text in texts.items() if text != self._texts[path]}):
            return Trial(fault=fault)
        effect = Effect(start, steps.checkpoint, steps.workspace.changes(steps.checkpoint, start), None)
        doubt = self._doubt(values) or omission(agent, self.brief, self._texts)
        return Trial(fault=shortfall(agent, self.brief, effect), doubt=doubt)

    def _doubt(self, values: dict[str, str]) -> str:
        """The grammar makes the model pick a setting even when the one that it wants is not there."""
        task = f"{self.brief.task.background} {self.brief.task.text}".lower()
        for name, value in values.items():
            old = self._settings[name].value
            words = re.findall(r"[^\W_]+", f"{name.rpartition(':')[2]} {old}".lower())
            if spelled_like(old, value) != old and not any(word[:4] in task for word in words if len(word) > 1):
                return prompts.render("unasked_setting", name=name)
        return ""
