"""A second look at a Contract that shows a sign of misreading. Asked one thing, a small model does better."""

from collections.abc import Sequence

from offline_agent.agent import paths, prompts
from offline_agent.agent.actions.tools.pictures import PICTURES
from offline_agent.agent.context import Context
from offline_agent.agent.contract import Part
from offline_agent.agent.reading.ground import Ground
from offline_agent.agent.reading.mending import NOTES, TABLES
from offline_agent.commands import Form, Offer

_MAX_TOKENS = 20
_OUTSIDE = ("send", "print", "download")


class Intent(Form):
    wants: str


def reconsidered(context: Context, ground: Ground, parts: Sequence[Part], *, is_failing: bool) -> list[Part]:
    def choice(question: str, text: str, *choices: str) -> str:
        messages = context.opening("wish", _MAX_TOKENS, system=question, goal=text)
        offer = Offer(Intent, {"wants": {"enum": choices}})
        intent = context.decider.ask(question, messages, [offer], max_tokens=_MAX_TOKENS).decision
        return intent.wants if intent else ""

    def wants(question: str, text: str, *choices: str) -> bool:
        """Whether the model takes the first of the choices."""
        return choice(question, text, *choices) == choices[0]

    is_alone = len(parts) == 1 and not (is_failing or context.job.earlier)
    if is_alone and _may_only_ask(only := parts[0]) and wants("wish", ground.goal, "tell", "change"):
        asked = {"reads": only.inputs, "answer": "text" if only.answer == "none" else only.answer}
        return [only.model_copy(update={"edits": [], "keeps": [], **asked})]
    if is_alone and _may_be_inside(only, ground) and wants("side", ground.goal, "inside", "file"):
        return [Part(task=ground.goal, answer="none", edits=[*only.renames, *only.deletes][:1])]
    if is_alone and _may_be_a_summary(only, ground) and wants("scope", only.task, "whole", "fact"):
        return [only.model_copy(update={"answer": "summary"})]
    if is_alone and _may_only_read(only, ground) and wants("source", only.task, "new file", "both"):
        return [only.model_copy(update={"edits": [], "reads": only.inputs})]
    if is_alone and _may_be_a_stand_in(only, ground) and choice("reach", ground.goal, "file", *_OUTSIDE) in _OUTSIDE:
        return [Part(task=only.task, answer="none", impossible=prompts.render("the_outside"))]
    if is_alone and _may_be_about_files(only, ground) and wants("subject", ground.goal, "files", "content"):
        return [only.model_copy(update={"lists": only.reads, "reads": []})]
    if is_alone and _edits_no_text(context, only, ground) and wants("loss", ground.goal, "delete", "keep"):
        return [Part(task=ground.goal, answer=only.answer, deletes=only.edits)]
    if is_alone and (old := _may_get_a_name(only, ground)) and wants("deed", ground.goal, "move", "make"):
        return [only.model_copy(update={"renames": old})]
    if _may_delete_unasked(parts) and wants("loss", ground.goal, "keep", "delete"):
        spared = [(part, part.model_copy(update={"deletes": []})) for part in parts]
        parts = [new for old, new in spared if not old.deletes or new.has_effect or new.renames]
    return [
        part.model_copy(update={"moves": part.reads, "makes": [], "reads": []})
        if _may_be_a_move(part, ground) and wants("deed", part.task, "move", "make")
        else part
        for part in parts
    ]


def _may_only_ask(part: Part) -> bool:
    """For a question, the model may list the file that it reads as edited."""
    if not part.edits or part.wholes or part.renames or part.makes:
        return False
    return part.answer in ("number", "name", "list") or set(part.edits) <= set(part.reads)


def _may_be_inside(part: Part, ground: Ground) -> bool:
    """One file is to be renamed or deleted, no new name is given, and the goal has words that stand inside it."""
    whole = [*part.renames, *part.deletes]
    return len(whole) == 1 and ground.is_quoted(whole[0]) and not (part.edits or part.moves or ground.unknown)


def _may_be_a_summary(part: Part, ground: Ground) -> bool:
    """A list or a text about documents is looked up in a few passages, which would miss most of a summary."""
    is_prose = bool(part.reads) and all(paths.suffix(entry) in NOTES for entry in part.reads)
    is_wide = part.answer == "list" or (part.answer == "text" and set(part.reads) <= set(ground.named))
    return is_prose and is_wide and not part.has_effect


def _may_only_read(part: Part, ground: Ground) -> bool:
    """The model lists the table or document that a new file is made from as edited."""
    is_data = all(paths.suffix(entry) in (*NOTES, *TABLES) and entry not in ground.unknown for entry in part.edits)
    return bool(part.edits) and is_data and any(map(paths.has_known_ending, part.makes)) and not part.wholes


def _may_be_a_stand_in(part: Part, ground: Ground) -> bool:
    """Asked to send or print something, the model makes a file instead, under a name that the goal does not give."""
    has_more = ground.unknown or part.edits or part.wholes or part.renames or part.calls
    return not has_more and any(map(paths.is_one_file, part.makes))


def _may_be_about_files(part: Part, ground: Ground) -> bool:
    """For a question, it reads files of several sorts, and the goal speaks of none of them."""
    read = paths.matching(part.reads, ground.files)
    is_mixed = len({*map(paths.suffix, read)} - {*NOTES}) > 1
    return is_mixed and not (part.has_effect or part.lists or any(map(ground.is_called, read)))


def _edits_no_text(context: Context, part: Part, ground: Ground) -> bool:
    """It would change the inside of several files that no action can, such as backups or songs."""
    edited = paths.matching(part.edits, ground.files)
    if len(edited) < 2 or part.wholes or part.renames or part.makes:
        return False
    return paths.suffix(edited[0]) not in (".xlsm", *NOTES, *TABLES, *PICTURES) and context.text_of(edited[0]) is None


def _may_get_a_name(part: Part, ground: Ground) -> list[str]:
    """One of several edited files, if the goal gives a new name with its ending and no key has that name."""
    endings = {paths.suffix(name) for name in ground.unknown if name not in (*part.makes, *part.inputs)}
    old = [entry for entry in part.edits if entry in ground.named and paths.suffix(entry) in endings]
    return old if len(old) == 1 < len(part.edits) and not (part.wholes or part.renames) else []


def _may_delete_unasked(parts: Sequence[Part]) -> bool:
    """To a move, the model may add a deletion of its own."""
    return any(part.deletes for part in parts) and any(part.moves or part.renames for part in parts)


def _may_be_a_move(part: Part, ground: Ground) -> bool:
    """What it says it makes is there already, or is a folder among the files that it reads."""
    if part.edits or part.wholes or part.renames or not (part.makes and part.reads):
        return False
    read = paths.matching(part.reads, ground.files)
    homes = {path.rpartition("/")[0] for path in read} - {""}
    if any(map(paths.is_one_file, part.makes)) or set(part.reads) <= set(ground.named) or part.reads == read[:1]:
        return False
    return all(paths.matching([entry], read) or entry.rstrip("/").rpartition("/")[0] in homes for entry in part.makes)
