"""What a run asks the person at the terminal. `q`, Ctrl-D and Ctrl-C stop it, and it can be resumed."""

import json
import re
from collections.abc import Callable, Iterable, Sequence

from offline_agent.agent import Verdict
from offline_agent.cli.terminal import edit, read_line, say
from offline_agent.cli.view import show_command, show_diff
from offline_agent.commands import Command, from_record, outline
from offline_agent.errors import UserError
from offline_agent.workspace import Patch

_WORDS = {"yes": "y", "ok": "y", "no": "n", "edit": "e", "quit": "q", "stop": "q", "files": "f", "all": "a"}
_SEVERAL = re.compile(r"y(?:es)? *-?([1-9]\d{0,5})")
_ENDINGS = {"python": ".py", "bash": ".sh"}


def about_command(command: Command, *, takes_advice: bool) -> tuple[Verdict, int]:
    """The verdict, and how many commands a yes is for."""
    show_command("Next:", command.record(), whole=True)
    if command.risky:
        say("It acts outside the sandbox, and cannot be rolled back.", "yellow")
    while True:
        key, typed = _key(f"Run it? [y]es, y N for N, [n]o, [e]dit, [q]uit{', or type advice' * takes_advice}: ")
        if several := _SEVERAL.fullmatch(key):
            return Verdict(command), int(several[1])
        if key in ("y", "n"):
            return Verdict(command if key == "y" else None), 1
        if key == "q":
            raise KeyboardInterrupt
        if key == "e":
            command = _edited(command)
            show_command("Next:", command.record(), whole=True)
        elif takes_advice and len(key) > 2 and not re.fullmatch(r"y\W*\d+", key):  # anything less is a slip
            return Verdict(None, advice=typed), 1


def about_plan(tasks: Sequence[str]) -> Sequence[str]:
    while True:
        say("The plan:", "bold")
        say("\n".join(f"  {number}. {task}" for number, task in enumerate(tasks, 1)))
        while (key := _key("Start? [Y]es, [e]dit, [q]uit: ")[0]) not in ("", "y", "e", "n", "q"):
            pass
        if key in ("n", "q"):
            raise KeyboardInterrupt
        if key != "e":
            return tasks
        # A line is a part, so one that has several lines keeps them only if it is left as it is.
        lines = {" ".join(task.split()): task for task in tasks}
        try:
            text = edit("\n".join(lines) + "\n", ".txt", hint="One part on each line.")
        except UserError as error:
            say(str(error), "red")
        else:
            tasks = [lines.get(line.strip(), line.strip()) for line in text.split("\n") if line.strip()] or tasks


def about_reading() -> str:
    return (read_line("What did you mean? Just Enter goes on: ") or "").strip()


def about_failure(task: str, why: str) -> str:
    say(why, "red")
    say("Reword the task or add a hint to try again, or just press Enter to give up.")
    flat = " ".join(task.split())
    text = (read_line("Task: ", flat) or "").strip()
    return "" if text == flat else text


def about_changes(patches: Callable[[], Iterable[Patch]]) -> Sequence[str] | None:
    """None for nothing, no paths for everything, or only some."""
    try:
        key = _one_of("Apply these changes to your folder? [y]es, [N]o, [f]ile by file: ", "ynfq")
        return about_each(patches()) if key == "f" else () if key == "y" else None
    except KeyboardInterrupt:
        return None


def about_each(patches: Iterable[Patch]) -> Sequence[str] | None:
    every, key = list(patches), ""
    chosen: list[Patch] = []
    for number, patch in enumerate(every, 1):
        if key != "a":
            show_diff(patch.text)
            key = _one_of(f"Apply this one ({number} of {len(every)})? [y]es, [N]o, [a]ll the rest, [q]uit: ", "ynaq")
        if key == "q":
            break
        if key in ("y", "a"):
            chosen.append(patch)
    say(f"You chose {len(chosen)} of {len(every)}.")
    return () if len(chosen) == len(every) else [path for patch in chosen for path in patch.paths] or None


def _key(prompt: str) -> tuple[str, str]:
    """The answer as a key, and as it was typed."""
    typed = read_line(prompt)
    typed = "q" if typed is None else typed.strip()
    word = typed.lower().rstrip(".!")
    return _WORDS.get(word, word), typed


def _one_of(prompt: str, keys: str) -> str:
    while (key := _key(prompt)[0] or "n") not in list(keys):
        pass
    return key


def _edited(command: Command) -> Command:
    """Its code or content, or else its arguments as JSON."""
    record = command.record()
    try:
        if command.body:
            ending = _ENDINGS.get(outline(record).language, ".txt")
            record["args"][command.body] = _edited_text(getattr(command, command.body), ending)
        else:
            record["args"] = json.loads(_edited_text(json.dumps(record["args"], ensure_ascii=False), ".json"))
        return from_record(record, [type(command)])
    except (UserError, ValueError) as error:
        say(f"The command stays as it was: {error}", "red")
        return command


def _edited_text(text: str, ending: str) -> str:
    line = text.removesuffix("\n")
    if not line.isprintable():
        return edit(text, ending)
    return (read_line("Edit: ", line) or line) + text[len(line) :]
