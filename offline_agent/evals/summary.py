"""The figures of one contender."""

import math
from collections.abc import Iterable, Sequence
from statistics import NormalDist, median

from pydantic import computed_field

from offline_agent.evals.results import Trial
from offline_agent.runs.result import Record

_Z = NormalDist().inv_cdf(0.975)


class Share(Record):
    count: int
    of: int

    @computed_field  # type: ignore[prop-decorator]
    @property
    def rate(self) -> float | None:
        return self.count / self.of if self.of else None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval, which stays honest for few tasks and for rates near 0 or 1."""
        centre = self.count + _Z**2 / 2
        spread = _Z * math.sqrt(self.count * (self.of - self.count) / max(self.of, 1) + _Z**2 / 4)
        scale = self.of + _Z**2
        return abs(round((centre - spread) / scale, 4)), round((centre + spread) / scale, 4)


class Summary(Record):
    passed: Share
    by_kind: dict[str, Share]
    wrong_claims: Share
    passes_with_evidence: Share
    wrong_evidence: Share
    crashed: int
    median_seconds: float | None
    median_prompt_tokens: float | None
    median_generated_tokens: float | None
    median_cpu_seconds: float | None = None
    declined: int = 0
    damaged: Share = Share(count=0, of=0)


def summarise(trials: Sequence[Trial]) -> Summary:
    """A crash counts as a failure, and is left out of the medians."""
    ended = [trial for trial in trials if trial.status]
    timed = ended if all(trial.timed for trial in ended) else []
    return Summary(
        passed=_share(trial.passed for trial in trials),
        by_kind={
            kind: _share(trial.passed for trial in trials if trial.kind == kind)
            for kind in sorted({trial.kind for trial in trials if trial.kind})
        },
        wrong_claims=_share(not trial.passed for trial in trials if trial.status == "done"),
        passes_with_evidence=_share(trial.evidence != "none" for trial in trials if trial.passed),
        wrong_evidence=_share(not trial.passed for trial in trials if trial.evidence != "none"),
        crashed=len(trials) - len(ended),
        median_seconds=_median([trial.usage.seconds for trial in timed]),
        median_prompt_tokens=_median([trial.usage.prompt_tokens for trial in ended]),
        median_generated_tokens=_median([trial.usage.generated_tokens for trial in ended]),
        median_cpu_seconds=_median([trial.cpu_seconds for trial in timed if trial.cpu_seconds is not None]),
        declined=sum(trial.declined for trial in trials),
        damaged=_share(trial.damaged for trial in trials if trial.damaged is not None),
    )


def _share(outcomes: Iterable[bool]) -> Share:
    listed = list(outcomes)
    return Share(count=sum(listed), of=len(listed))


def _median(values: Sequence[float]) -> float | None:
    return median(values) if values else None
