"""Moving Python functions or classes to another module, with no model: it would write them anew."""

import re

from offline_agent.agent.methods.base import Messages, Method, Trial
from offline_agent.agent.methods.moves import definitions, moved
from offline_agent.agent.methods.neighbours import own_modules
from offline_agent.agent.phrasing import essence
from offline_agent.agent.reading import text_of
from offline_agent.agent.state import Agent, Brief
from offline_agent.agent.wording import says

_ORDER = re.compile(
    r"\b(?:move|extract|pull)\b(?P<what>(?:[^.]|\.\w)*?) (?:in)?to "
    r"(?:(?:an?|the|its|their|own|new|shared|module|file|called),? )*(?P<home>[\w/]+\.py)\b",
    re.IGNORECASE,
)
_MORE_THAN_A_MOVE = (
    r"rename|add|parameters?|arguments?|methods?|(?:call|name) it|(?:part|logic|code|body|lines?) (?:of|in|that|from)"
    r"|(?:a|an|new|own) (?:\w+ )?(?:function|class|helper)|docstrings?|so that it"
)
_MOST_FILES = 2000


class Relocate(Method):
    repeatable = False

    def __init__(self, agent: Agent, brief: Brief) -> None:
        super().__init__(agent, brief)
        self.texts = self._after()  # empty if the task is no plain move

    def opening(self, variant: int, lesson: str) -> Messages:
        return ()

    def play(self, messages: Messages, variant: int) -> Trial:
        return Trial(fault=self.write(self.texts))

    def _after(self) -> dict[str, str]:
        task = self.brief.task.text
        if not (order := _ORDER.search(essence(task))) or says(task, _MORE_THAN_A_MOVE):
            return {}
        paths = own_modules(self.agent)
        homes = [path for path in paths if f"/{path}".endswith(f"/{order['home']}")] or [order["home"]]
        if len(homes) > 1 or len(paths) > _MOST_FILES:
            return {}
        texts = {path: text_of(self.agent, path) or "" for path in paths if path not in self.brief.wording.ruled_out}
        defined = {name for path, text in texts.items() if path not in homes for name in definitions(text)}
        # In "move it to ...", the name came earlier. There, one that is a plain word may be just that.
        earlier = {name for name in _words(order.string[: order.start()]) if not (name.isalpha() and name.islower())}
        names = defined & _words(order["what"]) or defined & earlier
        return moved(texts, names, homes[0]) if names else {}


def _words(text: str) -> set[str]:
    """Other than the pieces of paths."""
    return set(re.findall(r"(?<![\w./])\w+(?!\w|\.\w|/)", text))
