"""A model's own chat template, as the text that it puts around the messages.

The template only ever sees placeholders, and the real messages are put in their place afterwards. That way the prompt
builder knows which text is the template's, and which is a file's and must not become a special token.
"""

import json
import re
from dataclasses import dataclass
from datetime import date
from functools import cache
from typing import NoReturn

import jinja2
import jinja2.sandbox

from offline_agent.errors import UserError

# A template that trims its messages removes this space too, which shows that it does.
_EDGE = "\u2003"
_PLACEHOLDER = re.compile(f"({_EDGE}?)OfflineAgentMessage([0-9]+)Here({_EDGE}?)")


@dataclass(frozen=True)
class Slot:
    """Where a message goes, by its position among the messages."""

    position: int
    trims_start: bool
    trims_end: bool

    def filled(self, text: str) -> str:
        text = text.lstrip() if self.trims_start else text
        return text.rstrip() if self.trims_end else text


class ChatTemplate:
    def __init__(self, source: str, *, bos: str, eos: str, system_suffix: str = "") -> None:
        self._marks = {"bos_token": bos, "eos_token": eos}
        # A switch such as /no_think would be printed as text by a template that does not know it.
        self._suffix = "".join(f" {switch}" for switch in system_suffix.split() if switch in source)
        self.layout = cache(self._layout)
        try:
            self._template = compiled(source)
            self._has_system_role = self._takes_a_system_message()
            self._opening = self._reply_opening()
            if [part.position for part in self._layout(2) if isinstance(part, Slot)] != [0, 1]:
                raise jinja2.TemplateError("it leaves messages out")
        except (jinja2.TemplateError, TypeError, ValueError) as error:
            raise UserError(
                f"The model's chat template cannot be used ({error}): choose another chat model."
            ) from error

    def _layout(self, count: int) -> list[str | Slot]:
        """The prompt for a system message and then user and assistant in turn, `count` in all."""
        if count % 2:  # it ends with no user's turn, and is wanted as the start of a longer prompt
            longer = self.layout(count + 1)
            return longer[: next(at for at, part in enumerate(longer) if getattr(part, "position", 0) == count)]
        pieces = _PLACEHOLDER.split(self._render(count) + self._opening)
        parts: list[str | Slot] = [pieces[0]]
        for at in range(1, len(pieces), 4):
            start, position, end, after = pieces[at : at + 4]
            parts += [Slot(int(position), not start, not end), after]
        return parts

    def _takes_a_system_message(self) -> bool:
        self._has_system_role = True
        try:
            return "Message0" in self._render(2)
        except jinja2.TemplateError:
            return False

    def _reply_opening(self) -> str:
        """What must follow the template's own prompt, so that the next token starts the answer and not a thought."""
        prompt = _PLACEHOLDER.split(self._render(2))[-1]
        if prompt.rstrip().endswith("<think>"):
            return "\n</think>\n\n"
        # gpt-oss leaves the channel to the model. An earlier reply shows how an answer opens.
        earlier = re.search(f"Message1Here{_EDGE}?(.*?){_EDGE}?OfflineAgentMessage2", self._render(4), re.DOTALL)
        if not earlier:
            raise jinja2.TemplateError("it leaves messages out")
        rest = earlier[1].removeprefix(prompt)
        return rest if earlier[1].startswith(prompt) and rest.strip() else ""

    def _render(self, count: int) -> str:
        texts = [f"{_EDGE}OfflineAgentMessage{position}Here{_EDGE}" for position in range(count)]
        texts[0] += self._suffix
        turns = [("system", texts[0]), *(("user" if at % 2 else "assistant", texts[at]) for at in range(1, count))]
        if not self._has_system_role:
            turns[:2] = [("user", f"{texts[0]}\n\n{texts[1]}")]
        messages = [{"role": role, "content": text} for role, text in turns]
        return self._template.render(
            messages=messages, add_generation_prompt=True, enable_thinking=False, **self._marks
        )


def compiled(source: str) -> jinja2.Template:
    def refuse(message: str) -> NoReturn:
        raise jinja2.TemplateError(message)

    # The template comes with the model file, so it is not trusted.
    environment = jinja2.sandbox.ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
    )
    environment.globals.update(raise_exception=refuse, strftime_now=date.today().strftime)
    environment.filters["tojson"] = json.dumps
    # The `generation` tag marks text for training, and Jinja does not know it.
    source = re.sub(r"(\{%-?\s*)generation(\s*-?%\})", r"\1if true\2", source)
    return environment.from_string(re.sub(r"(\{%-?\s*)endgeneration(\s*-?%\})", r"\1endif\2", source))
