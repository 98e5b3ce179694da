"""Many documents into one table, with a row for each."""

from collections.abc import Sequence

from offline_agent.agent import paths, prompts
from offline_agent.agent.actions._base import Attempt
from offline_agent.agent.actions._scripts import Scripted
from offline_agent.agent.actions._values import values_of
from offline_agent.agent.context import Messages
from offline_agent.commands import Form, Offer

_MOST_COLUMNS, _MAX_TOKENS = 12, 100
_HEADING = {"type": "string", "minLength": 1, "maxLength": 40}
_FILE = "file"


class Headings(Form):
    columns: list[str]
    sorted_by: str = ""
    descending: bool = False


class Fields(Scripted):
    def opening(self, variant: int, lesson: str) -> Messages:
        return self.context.opening("headings", _MAX_TOKENS, system="brief", brief=self.brief, file=_FILE)

    def play(self, messages: Messages, variant: int) -> Attempt:
        offer = Offer(Headings, {"columns": {"items": _HEADING, "minItems": 1, "maxItems": _MOST_COLUMNS}})
        reply = self.context.decider.ask("headings", messages, [offer], max_tokens=_MAX_TOKENS, sample=variant)
        if reply.decision is None:
            return Attempt(fault=prompts.render("cut_off"))
        said, target = reply.decision, self.part.makes[0]
        # The model may end the list with a name for the table itself.
        columns = [name for name in dict.fromkeys(said.columns) if not paths.has_known_ending(name)] or said.columns
        files = [path for path in paths.matching(self.part.reads, self.context.files()) if path != target]
        found = values_of(self.context, self.brief, files, {name: () for name in columns if name.lower() != _FILE})
        rows = [[values.get(name, path) for name in columns] for path, values in found.items()]
        headings = [_as_spelled(name, paths.tokens(self.brief.task.text)) for name in columns]
        headings = headings if len(set(headings)) == len(columns) else columns
        code = prompts.render("save_rows", path=target, columns=headings, rows=rows)
        if said.sorted_by in columns and paths.suffix(target) == ".xlsx":
            by = headings[columns.index(said.sorted_by)]
            code += "\n" + prompts.render("sort_saved", path=target, by=by, descending=said.descending)
        return self.run(code)


def _as_spelled(heading: str, words: Sequence[str]) -> str:
    """The model embellishes a heading: asked for `number`, it gives `Invoice Number`. The user's words are kept."""
    own = paths.folded(heading).replace("_", " ").split()
    endings = (own[first:] for first in range(len(own)))
    spans = ((words[at : at + len(ending)], ending) for ending in endings for at in range(len(words)))
    is_given = paths.folded(heading) in map(paths.folded, words)
    found = (" ".join(span) for span, ending in spans if [*map(paths.folded, span)] == ending)
    return heading if is_given else next(found, heading)
