"""When a full name is replaced, its short forms: `Dr Brook` after `Dr Ada Brook`, but not `Brook Street`.

Asked whether a word means the same person, a small model says so of nearly all. So only what is sure is replaced.
"""

import re
from collections.abc import Callable

_MOST_TOLD = 5


def short_forms(paragraphs: Callable[[], list[str]], old: str, new: str) -> tuple[dict[str, str], list[str]]:
    """Further replacements, and the phrases in which a piece of the name then still stands."""
    gone, come = (
        [word for word in one.split() if word not in other.split()] for one, other in ((old, new), (new, old))
    )
    if min(len(gone), len(come)) < 2 or not all(word[0].isupper() and word[-1].isalpha() for word in (*gone, *come)):
        return {}, []
    sure = {" ".join(gone): " ".join(come)}
    if (title := old.split()[0]) == new.split()[0]:
        sure[f"{title} {gone[-1]}"] = f"{title} {come[-1]}"
    text = "\n".join(paragraphs()).replace(old, new)
    sure = {short: then for short, then in sure.items() if re.search(rf"(?<!\w){re.escape(short)}(?!\w)", text)}
    for short, then in sure.items():
        text = text.replace(short, then)
    left = re.findall(rf"(?:\w+\.? )?(?<!\w)(?:{re.escape(gone[0])}|{re.escape(gone[-1])})(?!\w)(?: \w+)?", text)
    return sure, [*dict.fromkeys(left)][:_MOST_TOLD]
