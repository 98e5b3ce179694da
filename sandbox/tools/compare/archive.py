"""Zip and tar archives."""

import io
import tarfile
import zipfile
import zlib
from typing import IO, NamedTuple

from .findings import MAX_LISTED, Finding, counted, loss, opening, some


class Member(NamedTuple):
    size: int
    checksum: int


def read(data: bytes, ending: str) -> dict[str, Member]:
    with opening("an archive"):
        if ending == "zip":
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                files = [entry for entry in archive.infolist() if not entry.is_dir()]
                for entry in files:
                    if not entry.flag_bits & 1:  # what has a password cannot be checked
                        _checksum(archive.open(entry))
                return {entry.filename: Member(entry.file_size, entry.CRC) for entry in files}
        with tarfile.open(fileobj=io.BytesIO(data)) as tar:
            streams = ((item, tar.extractfile(item)) for item in tar if item.isfile())
            return {item.name: Member(item.size, _checksum(stream)) for item, stream in streams if stream}


def compare(before: dict[str, Member] | None, after: dict[str, Member]) -> Finding:
    before = before or {}
    gone = [name for name in before if name not in after]
    members = [{"name": name, "change": "removed", "size": before[name].size} for name in gone]
    members += [
        {"name": name, "change": "changed" if name in before else "added", "size": member.size}
        for name, member in after.items()
        if before.get(name) != member
    ]
    lost = loss("members", f"lost {counted(len(gone), 'members')} ({some(gone)})", collateral=False)
    return {"members": members[:MAX_LISTED], "losses": [lost] * bool(gone)}


def _checksum(stream: IO[bytes]) -> int:
    value = 0
    with stream:
        while chunk := stream.read(1 << 20):
            value = zlib.crc32(chunk, value)
    return value
