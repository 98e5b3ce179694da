"""Pictures in another size or format."""

from typing import Any

from offline_agent.agent import paths
from offline_agent.agent.actions.tools._tool import Tool, call, files_of, folder_of, target_of
from offline_agent.agent.context import Brief, Context

PICTURES = (".jpg", ".jpeg", ".png", ".gif", ".bmp", ".webp", ".heic", ".heif", ".tif", ".tiff")
_SIZE = {"type": "string", "pattern": "^[1-9][0-9]{0,4}(%|x[1-9][0-9]{0,4})?$"}


def tools(context: Context, brief: Brief) -> list[Tool]:
    part = brief.part
    files = files_of(context, brief, part.edits or part.reads, PICTURES)
    if files and (target := target_of(brief, (".pdf",))):
        return [Tool("merge", {}, lambda given, _: call("pdfs.merge", files, target))]
    if not files or any(paths.is_one_file(one) and paths.suffix(one) not in PICTURES for one in part.makes):
        return []
    single = target_of(brief, PICTURES) if len(files) == 1 else ""
    folder = folder_of(brief) if part.makes else None

    def resized(given: dict[str, Any], _: int) -> str:
        return "\n".join(call("pictures.resize", path, given["size"], single or folder) for path in files)

    def converted(given: dict[str, Any], _: int) -> str:
        return "\n".join(call("pictures.convert", path, single or given["to"], folder) for path in files)

    formats = {"to": {"enum": ["jpg", "png", "webp", "tiff"]}}
    return [Tool("resize", {"size": _SIZE}, resized), Tool("convert_pictures", formats, converted)]
