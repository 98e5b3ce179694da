"""What a goal wants besides its one new file. That has no file name, so the model tends to leave it out."""

from posixpath import splitext

from offline_agent.agent import paths
from offline_agent.agent.contract import Part
from offline_agent.agent.reading.asking import Asking
from offline_agent.agent.reading.mending import TABLES

_RESULTS = (*TABLES, ".docx", ".pdf")


def with_second_wish(part: Part, ask: Asking) -> list[Part]:
    """The new file may belong in a folder, or a chart may be wanted of the new table."""
    if len(part.makes) != 1 or part.edits or part.wholes or not part.reads:
        return [part]
    made = part.makes[0]
    if paths.suffix(made) not in _RESULTS or not paths.is_one_file(made):
        return [part]
    wish = ask.choice("besides", ("nothing", "chart", "folder"))
    if wish == "chart" and paths.suffix(made) in TABLES:
        picture = f"{splitext(made)[0]}.png"
        picture = paths.unused(picture, ask.ground.files) if picture in ask.ground.files else picture
        chart = Part(
            task=f"Chart {made}, as this asks: {ask.ground.goal}", answer="none", reads=[made], makes=[picture]
        )
        return [part, chart]
    if wish == "folder" and "/" not in made and (folder := ask.folder()):
        is_source = any(entry.startswith(f"{folder}/") for entry in paths.matching(part.reads, ask.ground.files))
        if not (is_source or paths.has_known_ending(folder) or folder.startswith(("/", ".", "~"))):
            return [part.model_copy(update={"makes": [f"{folder}/{made}"]})]
    return [part]
