"""What a chore's model is told that a file has. Only what the task calls for, since it uses whatever it is shown."""

import re

from offline_agent.agent.state import Brief
from offline_agent.agent.wording import says

ON_FOLDERS = r"(?:empty|delete|remove|rename|many) (?:all |the |every |any )*(?:\S+ )?(?:sub-?)?(?:folders|directories)"
_CUES = {
    "date": r"years?|months?|dates?|dated",
    "age_in_days": r"(?:older|newer)(?!.*\b(?:19|20)\d\d\b)|days|weeks",
    "modified": r"modified|newest|oldest|latest|recent\w*",
    "size": r"size|space|larger?|largest|bigg\w+|small\w*|[kmg]b|bytes",
    "is_duplicate": r"duplicat\w+|identical|de-?dup\w*|same (?:content|bytes|file|photo|picture)s?|byte.for.byte"
    r"|exact cop\w+",
    "is_old_version": r"(?:old(?:er)?|earlier|(?:keep|but)\b.* (?:highest|latest|newest|last)) versions?",
    "is_empty": r"empty(?! out)|(?:zero|0)[- ]bytes?",
    "is_image": r"(?<!/)(?<!to )(?:pictures|photos|pics|images)(?!/| folder)",
    "all_folders": ON_FOLDERS,
    "emails": r"e-?mail address\w*",
    "urls": r"urls|(?:the|all) links|web address\w*",
    "text": r"contain\w*|(?:its|their|the) (?:text|contents?)(?! files)|mention\w*"
    r"|lines?|(?<!the )words?|todos?|fixmes?|imports?|functions?"
    r"|where.* (?:used|called|defined)",
}
_OF_DUPLICATE_FILES = r"(?:duplicate|identical) (?:files|photos|images|pictures)|same content|the duplicates"
_NOT_THE_TEXT = r"(?<!function )names?|paths?|sizes?|list of|list the (?:\w+ )?files|links?|e-?mail address\w*|urls"
_VERSIONED = re.compile(r"(?:v|version|rev)[-_ ]?\d", re.IGNORECASE)


def attributes(task: str, brief: Brief, *, acts: bool) -> list[str]:
    found = [name for name, cue in _CUES.items() if says(task, cue)]
    if "is_old_version" in found:
        if any(map(_VERSIONED.search, brief.survey.sample)):
            return ["is_old_version"]
        found.remove("is_old_version")
    if "is_duplicate" in found and brief.wording.outputs and not says(task, _OF_DUPLICATE_FILES):
        found.remove("is_duplicate")
    if acts or says(task, _NOT_THE_TEXT):
        return found
    return [*dict.fromkeys([*found, "text"]), *["write_text"] * (not brief.wording.outputs)]
