"""Mail in .eml and mbox files, for throwaway scripts."""

import glob
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from documents import DocumentError
from documents.messages import Attachment, MailMessage, messages_in
from documents.reader import explaining

__all__ = ["Attachment", "MailMessage", "messages", "save_attachments"]

Source = str | os.PathLike[str] | MailMessage
_LONGEST_STEM, _LONGEST_SUFFIX = 180, 20
# What Windows forbids too, since attachments are passed on.
_FORBIDDEN = re.compile(r'[<>:"|?*]')
_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)", re.IGNORECASE)


def messages(path: Source | Iterable[Source] = ".") -> list[MailMessage]:
    """Of a file, a folder with all below it, a pattern such as "inbox/*.eml", or a list of these."""
    return list(_messages(path))


def save_attachments(
    paths: Source | Iterable[Source] = ".",
    folder: str | os.PathLike[str] = "attachments",
    suffix: str = "",
    *,
    skip: Sequence[str] = (),
) -> list[Path]:
    """Saves them all, or those whose names end in `suffix`, and returns their paths. `paths` may also be messages.

    Nothing is overwritten: a second report.pdf becomes report_2.pdf, unless it is the same file again.
    """
    # Many disks, and so the user's folder, take Report.pdf and report.pdf for one name.
    taken = {path.name.casefold(): path for path in Path(folder).glob("*")}
    attachments = (one for message in _messages(paths) for one in message.attachments if one.name not in skip)
    wanted = (one for one in attachments if one.name.lower().endswith(suffix.lower().lstrip("*")))
    return list(dict.fromkeys(_save(one.data, Path(folder, _safe(one.name)), taken) for one in wanted))


def _save(data: bytes, wished: Path, taken: dict[str, Path]) -> Path:
    path, number = wished, 1
    while there := taken.get(path.name.casefold()):
        if there.is_file() and there.stat().st_size == len(data) and there.read_bytes() == data:
            return there
        number += 1
        path = wished.with_stem(f"{wished.stem}_{number}")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    taken[path.name.casefold()] = path
    return path


def _messages(sources: Source | Iterable[Source]) -> Iterator[MailMessage]:
    """Among several files, one that cannot be read is named in the output and passed over."""
    given = [sources] if isinstance(sources, str | os.PathLike | MailMessage) else sources
    found = [one for source in given for one in ([source] if isinstance(source, MailMessage) else _files(source))]
    for one in found:
        if isinstance(one, MailMessage):
            yield one
            continue
        try:
            with explaining(one):
                yield from messages_in(one)
        except DocumentError as error:
            if len(found) == 1:
                raise
            print(error)


def _files(source: str | os.PathLike[str]) -> list[Path]:
    path = Path(source)
    if not path.is_dir():
        return [path] if path.exists() else [*map(Path, sorted(glob.glob(str(path), recursive=True)))] or [path]
    # Apple Mail exports a folder Inbox.mbox, with the messages in a file called mbox.
    named = (one for one in sorted(path.rglob("*")) if one.suffix.lower() in (".eml", ".mbox") or one.name == "mbox")
    return [one for one in named if one.is_file() and not one.name.startswith(".")]


def _safe(name: str) -> Path:
    """The sender chose the name, so it may lead out of the folder, hide the file or be too long for the disk."""
    last = re.split(r"[/\\]", name)[-1]
    plain = _FORBIDDEN.sub("_", "".join(filter(str.isprintable, " ".join(last.split())))).lstrip("-. ").rstrip(". ")
    path = Path(f"_{plain}" if _DEVICE.match(plain) else plain or "attachment")
    limits = ((path.stem, _LONGEST_STEM), (path.suffix, _LONGEST_SUFFIX))
    return Path("".join(text.encode()[:most].decode(errors="ignore") for text, most in limits))
