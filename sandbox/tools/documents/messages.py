"""Mail: one message in an .eml file, or many in an mbox."""

import email
import email.policy
import email.utils
import mimetypes
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from email.message import EmailMessage
from pathlib import Path

from decoding import printable

from .content import FormatError, Page, Paragraph, Reading, page, paragraph
from .reader import check_size
from .webpage import blocks_of, text_in

_LARGEST_MESSAGE = 100 << 20
_SHOWN = ("From", "To", "Cc", "Date", "Subject")
# The line that starts a message in an mbox has a time, which a sentence that starts with "From" has not.
_SEPARATOR = re.compile(rb"From \S* .*\d\d:\d\d.*\d{4}|From \r?$")


@dataclass(frozen=True)
class Attachment:
    name: str
    """As the sender wrote it, which may not be safe as a path."""
    data: bytes = field(repr=False)


@dataclass(frozen=True)
class MailMessage:
    sender: str
    to: str
    cc: str
    subject: str
    date: datetime | None
    """On the sender's clock and without a time zone, so that any two can be compared."""
    body: str
    attachments: list[Attachment]
    headers: dict[str, str] = field(repr=False)
    """All of them, under names such as "Reply-To" and "Message-Id"."""
    path: Path

    def __getitem__(self, name: str) -> object:
        """`message["Subject"]` and `message["body"]` work too, as scripts expect from other libraries."""
        return vars(self).get(name, self.headers.get(name.title()))


def pages(path: Path, reading: Reading) -> Iterator[Page]:
    places = _places(path)
    for number in reading.numbers(len(places)):
        message = _message(path, places[number - 1])
        lines = [f"{name}: {message.headers[name]}" for name in _SHOWN if message.headers.get(name)]
        if message.attachments:
            lines.append(f"Attachments: {', '.join(one.name for one in message.attachments)}")
        label = "" if path.suffix.lower() == ".eml" and len(places) == 1 else f"message {number}"
        yield page(label, [paragraph("\n".join(lines)), Paragraph(message.body)])


def messages_in(path: Path) -> Iterator[MailMessage]:
    return (_message(path, place) for place in _places(path))


def _places(path: Path) -> list[range]:
    """Where each message lies in the file. The standard library's mailbox would cut one at any "From " in its text."""
    with path.open("rb") as file:
        if file.read(5) != b"From ":
            return [range(size)] if (size := path.stat().st_size) else []
        file.seek(0)
        starts, offset = [], 0
        for line in file:
            if not offset or _SEPARATOR.match(line):
                starts.append(offset)
            offset += len(line)
    return [range(start, end) for start, end in zip(starts, [*starts[1:], offset], strict=True)]


def _message(path: Path, place: range) -> MailMessage:
    check_size(len(place), _LARGEST_MESSAGE)
    with path.open("rb") as file:
        file.seek(place.start)
        data = file.read(len(place)).removeprefix(b"\xef\xbb\xbf").lstrip()
    if data.startswith(b"From "):
        data = re.sub(rb"(?m)^>(>*From )", rb"\1", data)
    parsed = email.message_from_bytes(data, policy=email.policy.default)
    headers = {name.title(): _header(value) for name, value in reversed(list(parsed.raw_items()))}
    if not headers and not place.start:
        raise FormatError("is not mail: save the message as .eml from your mail program")
    date = None
    with suppress(ValueError, OverflowError):
        date = email.utils.parsedate_to_datetime(headers.get("Date", "")).replace(tzinfo=None)
    sender, to, cc, subject = (headers.get(name, "") for name in ("From", "To", "Cc", "Subject"))
    texts, attachments = [], []
    for part in _leaves(parsed):
        if _is_text(part):
            texts.append(_text(part))
        else:
            attachments.append(_attachment(part))
    return MailMessage(sender, to, cc, subject, date, "\n\n".join(filter(None, texts)), attachments, headers, path)


def _header(value: str) -> str:
    """Every one is decoded as free text, since the stricter parsers fail on addresses that real mail has."""
    text = text_in(value.encode(errors="surrogateescape"), "utf-8")
    return " ".join(printable(str(email.policy.default.header_factory("Subject", " ".join(text.split())))).split())


def _leaves(part: EmailMessage) -> Iterator[EmailMessage]:
    """The texts and the files. The pictures of an HTML body, such as logos, are neither."""
    if part.get_content_maintype() != "multipart":
        yield part
        return
    inner = [one for one in part.iter_parts() if isinstance(one, EmailMessage)]
    if part.get_content_subtype() == "alternative":
        versions = [list(_leaves(one)) for one in inner]
        # The last version is the richest: its HTML has the tables that the plain text has flattened.
        readable = [leaves for leaves in versions if any(_is_text(leaf) and _text(leaf) for leaf in leaves)]
        yield from filter(_is_text, readable[-1] if readable else [])
        files = (leaf for leaves in versions for leaf in leaves if not _is_text(leaf))
        yield from (leaf for leaf in files if leaf.get_filename() or leaf.is_attachment())
        return
    for one in inner:
        embedded = part.get_content_subtype() == "related" and one.get_content_maintype() == "image"
        if one.is_attachment() or not embedded:
            yield from _leaves(one)


def _is_text(part: EmailMessage) -> bool:
    return part.get_content_type() in ("text/plain", "text/html") and not (part.is_attachment() or part.get_filename())


def _text(part: EmailMessage) -> str:
    text = text_in(_bytes(part), part.get_content_charset() or "utf-8")
    if part.get_content_subtype() == "html":
        return page("", blocks_of(text)).text
    return text.replace("\r\n", "\n").strip()


def _attachment(part: EmailMessage) -> Attachment:
    name = part.get_filename() or f"attachment{mimetypes.guess_extension(part.get_content_type()) or ''}"
    return Attachment(printable(name), _bytes(part))


def _bytes(part: EmailMessage) -> bytes:
    if part.is_multipart():  # a forwarded message
        return b"".join(one.as_bytes() for one in part.get_payload() if isinstance(one, EmailMessage))
    data = part.get_payload(decode=True)
    return data if isinstance(data, bytes) else b""
