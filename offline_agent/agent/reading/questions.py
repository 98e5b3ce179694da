"""A second look at a Contract that shows a sign of misreading. Asked one thing, a small model does better.

Each look is a function. It gives the part anew if the sign is there and the model's answer bears it out.
"""

from collections.abc import Callable, Sequence
from pathlib import PurePosixPath

from offline_agent.agent import paths, prompts
from offline_agent.agent.actions.tools.pictures import PICTURES
from offline_agent.agent.context import Context
from offline_agent.agent.contract import Part
from offline_agent.agent.reading.asking import Asking
from offline_agent.agent.reading.ground import Ground
from offline_agent.agent.reading.mending import CODE, NOTES, TABLES
from offline_agent.agent.reading.reach import within_reach

_MIXED = 3
_WRITTEN = (*CODE, *NOTES, *TABLES)
OUTSIDE = ("send", "print", "download")


def reconsidered(context: Context, ground: Ground, parts: Sequence[Part], *, is_failing: bool) -> list[Part]:
    ask = Asking(context, ground)
    looks: list[Callable[[Part, Asking], Part | None]] = [_inside]
    if stands_alone := not (is_failing or context.job.earlier):  # or the goal cannot be understood by itself
        looks += [_question, _explanation, _summary, _sources, _outside, _about_files]
        looks += [_overview, _letters, _junk, _filing, _new_name, _other_folder]
    for look in looks if len(parts) == 1 else []:
        if anew := look(parts[0], ask):
            return [anew]
    parts = [_move(part, ask) or part for part in _without_unasked_deletions(_with_orders(parts, ask), ask)]
    return within_reach(parts, ask) if stands_alone else parts


def _question(part: Part, ask: Asking) -> Part | None:
    """For a question, the model may list the file that it reads as edited, or make up a change to some document."""
    ground, written = ask.ground, [*part.edits, *part.makes]
    if not (written and part.inputs) or part.wholes or part.renames or (part.makes and ground.unknown):
        return None
    is_told = part.answer != "none"
    is_read = part.answer in ("number", "name", "list") or ({*written} <= {*part.reads} and (is_told or not part.makes))
    endings = {*map(paths.suffix, written)}
    is_guessed = not any(ground.is_called(entry) or ground.is_quoted(entry) for entry in written)
    is_made_up = is_guessed and (endings <= {*NOTES, *TABLES} or len(endings) >= _MIXED)
    if not ((is_read or is_made_up) and ask.wants("wish", "tell", "change")):
        return None
    task = ground.goal if is_made_up else part.task
    answer = part.answer if is_told else "text"
    asked = part.model_copy(
        update={"task": task, "answer": answer, "reads": part.inputs, "edits": [], "makes": [], "keeps": []}
    )
    return _about_files(asked, ask) or asked


def _inside(part: Part, ask: Asking) -> Part | None:
    """Files are to go or to get another name, where only something inside them may be meant."""
    ground = ask.ground
    whole = [entry for entry in [*part.renames, *part.moves, *part.deletes] if entry not in ground.unknown]
    if not whole or part.edits:
        return None
    is_one = len(whole) == 1 and paths.is_one_file(whole[0])
    if ground.unknown:
        is_suspect = is_one and not part.renames and all(paths.suffix(e) in TABLES for e in [*whole, *ground.unknown])
    elif whole == part.deletes:
        is_named = is_one and (whole[0] in ground.named or ground.is_quoted(whole[0]))
        is_suspect = is_named or all(paths.suffix(e) in _WRITTEN for e in whole)
    else:
        is_suspect = is_one and not part.moves and ground.is_quoted(whole[0])
    if not (is_suspect and ask.wants("side", "inside", "file", part.task if part.deletes else "")):
        return None
    return Part(task=ground.goal, answer=part.answer, edits=whole, makes=ground.unknown[:1], keeps=part.keeps)


def _explanation(part: Part, ask: Asking) -> Part | None:
    """Asked what a program does, the model may restate that rightly, and still list the program as edited."""
    is_suspect = part.inputs == part.edits and not part.makes and {*map(paths.suffix, part.edits)} == {".py"}
    wordings = dict.fromkeys([part.task, ask.ground.goal])
    if is_suspect and all(ask.wants("wish", "tell", "change", text) for text in wordings):
        return Part(task=part.task, answer="summary", reads=part.edits)
    return None


def _summary(part: Part, ask: Asking) -> Part | None:
    """A list or a text about documents is looked up in a few passages, which would miss most of a summary."""
    is_prose = bool(part.reads) and all(paths.suffix(entry) in NOTES for entry in part.reads)
    is_wide = part.answer == "list" or (part.answer == "text" and set(part.reads) <= set(ask.ground.named))
    if is_prose and is_wide and not part.has_effect and ask.wants("scope", "whole", "fact", part.task):
        return part.model_copy(update={"answer": "summary"})
    return None


def _sources(part: Part, ask: Asking) -> Part | None:
    """The model lists the table or document that a new file is made from as edited, and maybe the new file too."""
    new = [entry for entry in part.edits if entry in ask.ground.unknown]
    old, makes = [entry for entry in part.edits if entry not in new], [*part.makes, *new]
    is_data = bool(old) and all(paths.suffix(entry) in (TABLES if new else (*NOTES, *TABLES)) for entry in old)
    is_filled = any(map(paths.has_known_ending, makes)) or (bool(makes) and {*old} <= {*part.reads})
    if not (is_data and is_filled) or part.wholes:
        return None
    if not new:
        is_merge = len({*map(paths.suffix, old)}) > 1 and {*old} <= {*part.reads}  # a template and its table
        is_read = (
            is_merge or not all(map(ask.ground.is_hinted, old)) or ask.wants("source", "new file", "both", part.task)
        )
        return part.model_copy(update={"edits": [], "renames": [], "reads": part.inputs}) if is_read else None
    # Left as it is, such a part is mended to read the old table. Only the user's own words can say otherwise.
    is_changed = all(map(ask.ground.is_called, old)) and ask.wants("source", "both", "new file")
    if is_changed:
        return part.model_copy(update={"edits": old, "makes": makes, "renames": []})
    return part.model_copy(update={"renames": []}) if part.renames else None


def _outside(part: Part, ask: Asking) -> Part | None:
    """Asked to send or print something, the model moves it instead, or makes a file that the goal has no name for."""
    ground, sent = ask.ground, [*part.moves, *part.copies]
    if ground.unknown or part.edits or part.deletes or part.renames or part.calls:
        return None
    is_suspect = (
        sent == ground.spoken_of(ground.goal)
        if sent
        else bool(part.makes and part.reads) or any(map(paths.is_one_file, part.makes))
    )
    if is_suspect and ask.choice("reach", ("file", *OUTSIDE), part.task) in OUTSIDE:
        return Part(task=part.task, answer="none", impossible=prompts.render("the_outside"))
    return None


def _about_files(part: Part, ask: Asking) -> Part | None:
    """For a question, it reads pictures or files of several sorts, and the goal speaks of none of them."""
    read = paths.matching(part.reads, ask.ground.files)
    endings = {*map(paths.suffix, read)} - {*NOTES}
    is_mixed = len(endings) > 1 or (len(read) > 1 and bool(endings & {*PICTURES}))
    is_suspect = is_mixed and not (part.has_effect or part.lists or any(map(ask.ground.is_called, read)))
    if is_suspect and ask.wants("subject", "files", "content"):
        return part.model_copy(update={"lists": part.reads, "reads": []})
    return None


def _overview(part: Part, ask: Asking) -> Part | None:
    """It would change several documents that the goal does not name, with PDFs among them, whose text cannot change."""
    edited = paths.matching(part.edits, ask.ground.files)
    endings = {*map(paths.suffix, edited)}
    is_suspect = len(edited) > 1 and ".pdf" in endings and endings <= {*NOTES} and not ask.ground.named
    if not is_suspect or part.wholes or part.renames or part.makes:
        return None
    if not ask.wants("outcome", "table", "change"):
        return None
    reads = [*dict.fromkeys(map(paths.its_like, edited))]
    return Part(task=ask.ground.goal, answer="none", makes=["*.xlsx"], reads=reads)


def _letters(part: Part, ask: Asking) -> Part | None:
    """It would change only a table, and the goal speaks of a Word file beside it, which may be a template."""
    ground = ask.ground
    templates = [path for path in paths.matching(["*.docx"], ground.files) if ground.is_hinted(path)]
    is_table = [paths.suffix(entry) in TABLES for entry in part.inputs] == [True] and part.edits == part.inputs
    if not is_table or part.makes or len(templates) != 1 or not ask.wants("rows", "documents", "table"):
        return None
    folder = f"{PurePosixPath(templates[0]).stem}/"
    return Part(task=ground.goal, answer="none", reads=[*part.edits, *templates], makes=[folder])


def _junk(part: Part, ask: Asking) -> Part | None:
    """It would change the inside of several files that no action can, such as backups or songs."""
    edited = paths.matching(part.edits, ask.ground.files)
    if len(edited) < 2 or part.wholes or part.renames or part.makes:
        return None
    is_editable = paths.suffix(edited[0]) in (".xlsm", *NOTES, *TABLES, *PICTURES)
    if not is_editable and ask.context.text_of(edited[0]) is None and ask.wants("loss", "delete", "keep"):
        return Part(task=ask.ground.goal, answer=part.answer, deletes=part.edits)
    return None


def _filing(part: Part, ask: Asking) -> Part | None:
    """It would change the inside of all the PDFs in a folder that the goal speaks of."""
    edited = paths.matching(part.edits, paths.matching(ask.ground.folders, ask.ground.files))
    is_suspect = len(edited) > 1 and {*map(paths.suffix, edited)} == {".pdf"} and part.inputs == part.edits
    if is_suspect and not (part.makes or part.renames) and ask.wants("side", "file", "inside"):
        return part.model_copy(update={"edits": [], "moves": part.edits})
    return None


def _new_name(part: Part, ask: Asking) -> Part | None:
    """The goal gives a new name that no key has, with the ending of one of several edited files."""
    endings = {paths.suffix(name) for name in ask.ground.unknown if name not in (*part.makes, *part.inputs)}
    old = [entry for entry in part.edits if entry in ask.ground.named and paths.suffix(entry) in endings]
    if len(old) == 1 < len(part.edits) and not (part.wholes or part.renames) and ask.wants("deed", "move", "make"):
        return part.model_copy(update={"renames": old})
    return None


def _other_folder(part: Part, ask: Asking) -> Part | None:
    """It deletes in a folder that the goal does not speak of. The grammar has none but those that are there."""
    context, ground = ask.context, ask.ground
    is_elsewhere = bool(part.deletes) and all("/" in entry for entry in part.deletes)
    if not is_elsewhere or ground.spoken_of(ground.goal) or part.makes or part.moves:
        return None
    name = ask.folder()
    known = paths.folded(" ".join([context.job.workspace.name, *context.top_folders(), *ground.files]))
    if not name or paths.folded(name).removesuffix("s") in known:
        return None
    return Part(task=ground.goal, answer="none", deletes=[name])  # which ends the run, as a missing file does


def _with_orders(parts: Sequence[Part], ask: Asking) -> Sequence[Part]:
    """After a change to a file, the model may take a second change to it for a question."""
    if len(parts) != 2 or parts[1].has_effect or not parts[1].reads or parts[1].reads != parts[0].edits:
        return parts
    first, second = parts
    if not ask.wants("wish", "change", "tell", second.task):
        return parts
    return [first.model_copy(update={"task": f"{first.task.rstrip('.')}. {second.task}"})]


def _without_unasked_deletions(parts: Sequence[Part], ask: Asking) -> Sequence[Part]:
    """To a move, the model may add a deletion of its own."""
    has_both = any(part.deletes for part in parts) and any(part.moves or part.renames for part in parts)
    if not (has_both and ask.wants("loss", "keep", "delete")):
        return parts
    spared = [(part, part.model_copy(update={"deletes": []})) for part in parts]
    return [new for old, new in spared if not old.deletes or new.has_effect or new.renames]


def _move(part: Part, ask: Asking) -> Part | None:
    """What it says it makes is there already or lies among the files that it reads, or those are of all sorts."""
    ground = ask.ground
    if part.edits or part.wholes or part.renames or not (part.makes and part.reads):
        return None
    read = paths.matching(part.reads, ground.files)
    if set(part.reads) <= set(ground.named) or part.reads == read[:1]:
        return None
    homes = {path.rpartition("/")[0] for path in read} - {""}
    is_among = not any(map(paths.is_one_file, part.makes)) and all(
        paths.matching([entry], read) or entry.rstrip("/").rpartition("/")[0] in homes for entry in part.makes
    )
    is_mixed = len({*map(paths.suffix, read)}) >= _MIXED and not ground.unknown
    if (is_among or is_mixed) and ask.wants("deed", "move", "make", part.task):
        return part.model_copy(update={"moves": part.reads, "makes": [], "reads": []})
    return None
