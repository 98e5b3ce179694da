"""What a goal wants besides its one new file. That has no file name, so the model tends to leave it out."""

from posixpath import splitext

from offline_agent.agent import paths
from offline_agent.agent.actions.tools.pictures import PICTURES
from offline_agent.agent.contract import Part
from offline_agent.agent.reading.asking import Asking
from offline_agent.agent.reading.mending import TABLES, reads_mail

_RESULTS = (*TABLES, ".docx", ".pdf")


def with_wishes(parts: list[Part], ask: Asking) -> list[Part]:
    if len(parts) == 1:
        return _with_second_wish(_of_a_sort(parts[0], ask), ask)
    return [_of_a_sort(part, ask, part.task) for part in parts]


def _of_a_sort(part: Part, ask: Asking, text: str = "") -> Part:
    """What is made of a table and has no ending, such as `plot` or `new sheet`, is a chart or else a sheet."""
    if len(part.makes) != 1 or paths.suffix(made := part.makes[0]) or "/" in made or part.inputs != part.reads:
        return part
    endings = [*map(paths.suffix, part.reads)]
    if part.edits or not endings or not {*endings} <= {*TABLES}:
        return part
    if (wish := _wish(ask, text)) == "chart":
        return part.model_copy(update={"makes": [_picture(made, ask)]})
    is_sheet = wish == "nothing" and endings == [".xlsx"] and paths.is_one_file(part.reads[0])
    return part.model_copy(update={"edits": part.reads, "reads": [], "makes": []}) if is_sheet else part


def _with_second_wish(part: Part, ask: Asking) -> list[Part]:
    """The new file may belong in a folder, or a chart may be wanted of the new table."""
    files = [entry for entry in part.makes if not entry.endswith("/")]
    if part.edits or part.wholes or not part.reads or len(files) != 1 or not paths.is_one_file(made := files[0]):
        return [part]
    if part.makes != files:
        return _beside_attachments(part, made, ask) if reads_mail(part) and "/" not in made else [part]
    is_typed_up = all(paths.suffix(entry) in (".pdf", *PICTURES) for entry in part.reads)
    wish = _wish(ask) if paths.suffix(made) in _RESULTS or is_typed_up else ""
    if wish == "chart" and paths.suffix(made) in TABLES:
        task = f"Chart {made}, as this asks: {ask.ground.goal}"
        return [part, Part(task=task, answer="none", reads=[made], makes=[_picture(made, ask)])]
    if wish == "folder" and "/" not in made and (folder := ask.folder()):
        is_source = any(entry.startswith(f"{folder}/") for entry in paths.matching(part.reads, ask.ground.files))
        if not (is_source or paths.has_known_ending(folder) or folder.startswith(("/", ".", "~"))):
            return [part.model_copy(update={"makes": [f"{folder}/{made}"]})]
    return [part]


def _wish(ask: Asking, text: str = "") -> str:
    return ask.choice("besides", ("nothing", "chart", "folder"), text)


def _picture(beside: str, ask: Asking) -> str:
    return ask.ground.free(f"{splitext(beside)[0]}.png")


def _beside_attachments(part: Part, made: str, ask: Asking) -> list[Part]:
    """From mail, a folder and a file. The folder is for that file, or else for what is attached."""
    folder = next(entry for entry in part.makes if entry != made)
    if _wish(ask) == "folder":
        return [part.model_copy(update={"makes": [folder + made]})]
    return [part.model_copy(update={"makes": [entry]}) for entry in (folder, made)]
