"""A goal that tells the agent to remember something. Its own words are the fact, so no model is asked."""

import re

from offline_agent.agent.mood import gives_order

# "Remember to empty the bin" is an order, and "remember what we did?" a question.
_OPENING = re.compile(
    r"\s*(?:please |can you )?(?:remember|memori[sz]e)(?: this| for (?:later|next time))?(?:[:,]| that\b|(?= ))\s*"
    r"(?!\s|(?:to|not to|what|when|where|how|which|who|why|it)\b)",
    re.IGNORECASE,
)
_NEXT = re.compile(r"(?<=[.!?;])\s+(?:(?:and )?(?:then|now),? )?|,? (?:and )?then (?=\w)|\n+", re.IGNORECASE)


def dictated(task: str) -> tuple[str, str]:
    """The fact, if there is one, and whatever else the task asks."""
    if not (opening := _OPENING.match(task)):
        return "", task
    rest = task[opening.end() :].strip()
    for gap in _NEXT.finditer(rest):
        if gives_order(_NEXT.split(rest[gap.end() :])[0]) and not re.search(
            r"\b(?:if|when|first)\b", rest[: gap.start()]
        ):
            return rest[: gap.start()], rest[gap.end() :]
    return rest.rstrip("?"), ""
