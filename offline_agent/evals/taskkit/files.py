"""Writing files as people save them, reading them back, and running commands."""

import random
import subprocess
from datetime import date, timedelta
from pathlib import Path

__all__ = ["days", "people", "read", "run", "some_file_has", "write"]

_FIRST = "Ana Ben Chloé Dmitri Elif Farid Grace Hiro Ines Jonas Kavya Liam Mei Noor Oscar Priya Sven Zoë"
_LAST = "Adler Brown Costa Dubois Evans Fischer García Haddad Ito Jensen Khan Lopez Müller Novak Patel"


def write(path: str | Path, content: str | bytes, encoding: str = "utf-8", newline: str = "\n") -> None:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    data = content if isinstance(content, bytes) else content.replace("\n", newline).encode(encoding)
    Path(path).write_bytes(data)


def read(path: str | Path) -> str:
    """The text, whatever its encoding, with plain line ends."""
    assert Path(path).is_file(), f"There is no file {path}."
    data = Path(path).read_bytes()
    try:
        text = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except UnicodeDecodeError:
        text = data.decode("cp1252", errors="replace")
    return text.replace("\r\n", "\n")


def run(command: str) -> str:
    """What a shell command prints. It has to succeed."""
    done = subprocess.run(command, shell=True, capture_output=True, text=True, errors="replace", timeout=60)
    last = (done.stderr.strip() or done.stdout.strip()).rpartition("\n")[2]
    assert done.returncode == 0, f"`{command}` exits {done.returncode}: {last}"
    return done.stdout


def some_file_has(names: list[str], needed: list[str], banned: list[str], case_sensitive: bool = True) -> None:
    """One of the files has all the needed texts and none of the banned. A name like `.txt` is a suffix."""
    fold = str if case_sensitive else str.lower
    problem = f"There is no file {' or '.join(names)}."
    for name in names:
        for path in sorted(Path().glob(f"*{name}")) if name.startswith(".") else [Path(name)]:
            if path.is_file():
                text = fold(path.read_text(encoding="utf-8", errors="replace"))
                faults = [f"{path} lacks {part!r}." for part in needed if fold(part) not in text]
                faults += [f"{path} has {part!r}." for part in banned if fold(part) in text]
                if not faults:
                    return
                problem = faults[0]
    raise AssertionError(problem)


def people(count: int) -> list[str]:
    """Up to 270 different made-up names."""
    return random.sample([f"{first} {last}" for first in _FIRST.split() for last in _LAST.split()], count)


def days(count: int, first: str = "2024-01-01", span: int = 366) -> list[str]:
    """ISO dates in order, with repeats, within `span` days from the first."""
    return sorted(str(date.fromisoformat(first) + timedelta(random.randrange(span))) for _ in range(count))
