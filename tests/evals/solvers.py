"""Plain functions that stand where the agent would."""

from offline_agent.runs.result import Result, Usage


def ending(answer="Done.", status="done", evidence="none", changes=()):
    usage = Usage(prompt_tokens=100, generated_tokens=20, seconds=3.0)
    return Result(
        run_id="r1",
        status=status,
        evidence=evidence,
        answer=answer,
        steps=1,
        changes=[{"path": path, "change": "added"} for path in changes],
        applied=status == "done",
        sandbox="none",
        usage=usage,
    )
