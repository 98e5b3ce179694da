"""What a run was asked to do, kept beside its log so that it can be resumed."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from pydantic import TypeAdapter

from offline_agent.agent.runtime.job import Job
from offline_agent.errors import UserError
from offline_agent.runs.log import RunFolder

_VERSION = 1


@dataclass(frozen=True)
class StoredJob:
    job: Job
    recording: Sequence[dict[str, Any]] | None = None  # the commands of a replay

    def save(self, folder: RunFolder) -> None:
        # The user's own commands are not kept: they come from the config as it is then.
        record = {"version": _VERSION} | asdict(replace(self, job=replace(self.job, commands=())))
        text = json.dumps(record, default=lambda value: sorted(value) if isinstance(value, frozenset) else str(value))
        partial = folder.order.with_suffix(".partial")
        partial.write_text(text)
        partial.replace(folder.order)

    @classmethod
    def load(cls, folder: RunFolder) -> "StoredJob":
        try:
            record = json.loads(folder.order.read_text())
            if record.pop("version") > _VERSION:
                raise UserError(f"Run {folder.id} was made by a newer offline-agent: upgrade to resume it.")
            return TypeAdapter(cls).validate_python(record)
        except FileNotFoundError:
            raise UserError(
                f"Run {folder.id} is of a recipe or an older offline-agent, and cannot be resumed: start it again."
            ) from None
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise UserError(f"{folder.order} is damaged: restore it, or start a new run.") from error
