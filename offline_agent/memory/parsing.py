"""Having the sandbox read documents. Many share one command, and it is given their bytes and no folder."""

import signal
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from pydantic import BaseModel, ValidationError

from offline_agent.folders import mountable_dir
from offline_agent.sandbox import Kind, Outcome, Sandbox, SandboxSpec, open_sandbox
from offline_agent.sandbox.contract import AGENT_TOOLS
from offline_agent.units import MIB

# Those of sandbox/tools/documents, which a test holds them to.
DOCUMENTS = frozenset(
    {".docx", ".docm", ".dotx", ".pptx", ".pptm", ".ppsx", ".odt", ".ott", ".odp", ".pdf", ".rtf"}
    | {".html", ".htm", ".xhtml", ".eml", ".mbox"}
)
PICTURES = frozenset({".avif", ".bmp", ".gif", ".heic", ".heif", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"})
LONGEST_WAIT = 3600.0
_SECONDS_A_COMMAND = 5.0
_MAX_REPLIES = 128 * MIB


class Parsed(BaseModel):
    pages: list[tuple[str, str]] = []
    """The label of each, and its text as Markdown."""
    notes: list[str] = []
    fault: str = ""
    """Why it could not be read, as the rest of a sentence that starts with "it"."""


@dataclass(frozen=True)
class Parser:
    sandbox: Sandbox
    ocr: bool

    def parse(self, files: Sequence[tuple[str, bytes]], seconds: float) -> list[Parsed]:
        """Each file is a suffix and a content. There is a result for the first, and for as many more as were quick."""
        argv = ["env", f"PYTHONPATH={AGENT_TOOLS}", "python", "-m", "documents", str(min(seconds, _SECONDS_A_COMMAND))]
        stdin = b"".join(part for suffix, data in files for part in (f"{suffix} {len(data)}\n".encode(), data))
        outcome = self.sandbox.run(
            [*argv, *["--ocr"] * self.ocr], stdin=stdin, timeout=seconds, max_output=_MAX_REPLIES
        )
        results = []
        for line in outcome.stdout.splitlines()[: len(files)]:
            try:
                results.append(Parsed.model_validate_json(line))
            except ValidationError:
                break
        # A file that ended the command after others is tried again as the first, as they may have filled the memory.
        return results or [Parsed(fault=_cause(outcome))]


@contextmanager
def open_parser(kind: Kind, *, ocr: bool) -> Iterator[Parser]:
    spec = SandboxSpec(kind, lifetime=2 * LONGEST_WAIT)
    # In the home folder, which is all that some container engines share.
    with mountable_dir() as empty, open_sandbox(spec, empty) as sandbox:
        yield Parser(sandbox, ocr)


def _cause(outcome: Outcome) -> str:
    if outcome.limit == "time" or outcome.exit_code == 128 + signal.SIGALRM:
        return "takes too long to read: split it"
    if outcome.limit == "memory":
        return "takes too much memory to read: split it"
    return "stopped the program that reads it: open it and save it again"
