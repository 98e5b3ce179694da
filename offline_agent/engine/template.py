"""A model's own chat template, reduced to the fixed text that stands between messages.

Templates rewrite old turns, print the date, and would let a file's text spell a control token. So the template
only ever sees placeholders, and prompts are put together from what it wrote around them. Each prompt then
extends the one before it.
"""

import json
import re
from dataclasses import dataclass
from datetime import date
from typing import NoReturn

import jinja2
import jinja2.sandbox

from offline_agent.errors import UserError

_SYSTEM, _USER, _REPLY, _NEXT = (f"OfflineAgent{name}Placeholder" for name in ("System", "User", "Reply", "Next"))


@dataclass(frozen=True)
class ChatFormat:
    before_system: str
    after_system: str
    after_user: str
    after_assistant: str


def chat_format(source: str, *, bos: str, eos: str, system_suffix: str = "") -> ChatFormat:
    try:
        template = _compile(source)

        def render(*messages: tuple[str, str]) -> str:
            return template.render(
                messages=[{"role": role, "content": text} for role, text in messages],
                add_generation_prompt=True,
                enable_thinking=False,
                bos_token=bos,
                eos_token=eos,
            )

        opening = [("system", _SYSTEM + system_suffix), ("user", _USER)]
        try:
            has_system_role = _SYSTEM in render(*opening)
        except jinja2.TemplateError:
            has_system_role = False
        if not has_system_role:
            opening = [("user", f"{_SYSTEM}{system_suffix}\n\n{_USER}")]
        first = re.fullmatch(f"(.*){_SYSTEM}(.*){_USER}(.*)", render(*opening), re.DOTALL)
        later = re.search(f"{_REPLY}(.*){_NEXT}", render(*opening, ("assistant", _REPLY), ("user", _NEXT)), re.DOTALL)
        if not first or not later:
            raise jinja2.TemplateError("it leaves messages out")
    except (jinja2.TemplateError, TypeError, ValueError) as error:
        raise UserError(f"The model's chat template cannot be used ({error}): choose another chat model.") from error
    # A template that always opens a thought would put the command inside it.
    after_user = first[3] + "\n</think>\n\n" if first[3].rstrip().endswith("<think>") else first[3]
    return ChatFormat(first[1], first[2], after_user, later[1])


def _compile(source: str) -> jinja2.Template:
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
