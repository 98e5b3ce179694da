"""What compiled code needs of a machine. Other systems have none of it, so the answers are empty."""

import ctypes
import os
import re
from pathlib import Path


def glibc_version() -> str:
    try:
        return (os.confstr("CS_GNU_LIBC_VERSION") or "").removeprefix("glibc ")
    except (ValueError, OSError):
        return ""


def has_libstdcxx(version: str) -> bool:
    """Whether the libstdc++ that the loader finds defines GLIBCXX_`version`."""
    try:
        ctypes.CDLL("libstdc++.so.6")
        loaded = re.findall(rb"(?m) (/.*/libstdc\+\+\.so\.6.*)$", Path("/proc/self/maps").read_bytes())
        return any(f"GLIBCXX_{version}\0".encode() in Path(os.fsdecode(path)).read_bytes() for path in set(loaded))
    except OSError:
        return False


def processor_features() -> set[str]:
    try:
        listed = re.search(r"(?m)^(?:flags|Features)\s*:(.*)", Path("/proc/cpuinfo").read_text(errors="replace"))
    except OSError:
        return set()
    return set(listed[1].split()) if listed else set()
