"""Telling a task about files as wholes from one about what is in them, and what it wants done with them."""

import posixpath
import re
from collections.abc import Sequence

from offline_agent.agent.mood import DESTINATION
from offline_agent.agent.phrasing import EXAMPLE
from offline_agent.agent.state import Brief
from offline_agent.agent.survey import DATA, Source
from offline_agent.agent.wording import says

# Cues, each a pattern of whole words.
_TYPES = (
    r"(?:photo|pic|picture|image|pdf|screenshot|scan|video|song|mp3|jpe?g|png|gif|attachment|download)s?|documents|docs"
)
_THINGS = rf"files|(?:sub-?)?folders?|director(?:y|ies)|logs|(?:every|each) log|extensions?|{_TYPES}"
_INSIDES = (
    "rows?|columns?|lines?|functions?|methods?|class(?:es)?|variables?|imports?|keys?|settings?|sections?|headers?"
    "|entries|records?|words?|whitespace|comments?|constants?|calls?|typos?"
)
_OF_NAMES = (
    r"file ?names?|(?:from|in|of) (?:all )?(?:the |their |its |each )?(?:\w+'?s )?names?|suffix|\w+'s name"
    r"|(?:their|its) extensions?"
)
_ACTIONS = {
    "rename": r"rename|prefix|suffix|renumber|(?<![\w ])number (?:the|all|them)|(?:lower|upper)[- ]?case"
    r"|(?:change|replace|add|strip|fix|remove|delete|drop|clean|make|give)\b"
    rf"(?:(?! (?:files|those|ones|\w+thing|{_TYPES}) (?:with|that|whose) | by | per ).)*"
    r" (?:(?:file ?)?names?|extensions?)"
    r"|name\b.* in front"
    r"|\w+ \.\w+ (?:files )?(?:to|into|should be|become) \.\w+",
    "move": (
        r"move|sort|organi[sz]e|tidy|flatten|put|gather|collect|group|split\b.*folders"
        r"|archive(?!.*\.(?:zip|tar|tgz))"
    ),
    "copy": r"copy(?! of)|put an? copy|back ?up (?:the|all|every|my)",
    "add_to_zip": r"(?<!\.)(?<!the )zip|compress"
    r"|(?:to|as|called|archive,?|(?:make|create)(?: an?)?|(?:put|need|want)\b.* in) \S+\.(?:zip|tar|tgz|tar\.gz)",
    "gzip_file": r"(?<!\.)gzip",
    "delete": r"delete|remove|clean|de-?dup\w*|^(?:only keep|keep only)",
}
_IN_A_FOLDER = r"\bin (?:an?|one|their own|its own|separate) (?:\S+ )?(?:sub-?)?folders?"
_OUT_OF_NAMES = r"(?:delete|remove|clean)\b(?:(?! and | with |s that | whose |files |, [a-z])[^;])* (?:file ?)?names?"
_ON_ONE_FILE = r"(?:rename|move|copy|delete|remove|g?zip|unzip|unpack|extract) (?:the )?(?:file )?[\w./-]+\.\w+"
_ON_ALL_FILES = r"(?:delete|remove|move|rename|copy) (?:all|every|any)\b(?:(?: \S+){1,5} files?| \.\w+$)"
_ON_SEVERAL = rf"(?:rename|move|copy|delete|remove|sort|zip) (?:\S+ ){{0,3}}(?:{_THINGS}|(?:each|every) file)"
_GUIDED_BY = (
    r"(?:using|according to|based on|going by|(?:listed|named|given|as|names?|list|mapping) (?:in|from)) "
    r"(?:\S*/)?{name}|{name} (?:lists|maps|says|has the)"
)
_COUNTING = r"(?:how many|count|number of) (?:(?!in |across |are |over )\S+ ){0,3}"
ABOUT_FILES = (
    rf"{_COUNTING}(?:files|folders)|(?:largest|biggest|smallest|newest|oldest|longest) (?:\S+ )?(?:files?|folders?)"
    r"|(?:names? of|list(?: of|ing)?|which|any) (?:all |the )*(?:\S+ )?files|(?:each|every) file's|listing every file"
    r"|(?:file|folder) is the \w+est|(?:disk|total|most) (?:size|space)"
    r"|how (?:big|large) (?:is|are)\b.*(?:folder|files)|files\b.* in their names?|files? (?:called|named) \S+ any\w+"
    r"|(?:sizes?|paths?)\b.* of (?:everything|every file|each file|all (?:the )?files)"
)
MEASURES = (
    rf"{ABOUT_FILES}|{_COUNTING}(?:lines|words|times|pages|notes|todos?|fixmes?|functions|tests|{_TYPES})"
    rf"|(?:{_TYPES}) is the \w+est|\w+est (?:{_TYPES})|(?:list(?: of)?|which) (?:all |the )*(?:{_TYPES})|duplicates"
    r"|which (?:\w+ ){0,2}(?:notes|files|documents) (?:mention|contain)"
    r"|where\b.* (?:used|called|imported|defined)"
)
_EMPTY_WORDS = "what which that this with from have there here many much most their into does file files"
_GATHERS = (
    r"(?:collect|gather|list|extract) (?:all|every)|(?:list|names) of (?:all|every\w*|what|the files)|join|concatenate"
    r"|combine|merge|together|one after|in(?:to)? (?:a single|one) file"
)
_IN_EACH = r"(?:every|each|all)\b(?: \S+){0,3} files?"
_MECHANICAL = r"top|start|beginning|end|bottom|prepend|append|trailing|tabs|line endings|crlf"


def actions(task: str) -> list[str]:
    """The helpers that the task calls for. A model uses whatever it is shown."""
    found = [action for action, cue in _ACTIONS.items() if says(task, cue)]
    if {"rename", "delete"} <= set(found) and says(task, _OUT_OF_NAMES):
        found.remove("delete")
    stays = "rename" in found and not (says(task, r"\w*folders?|director\w+|flatten") or re.search(r"\w/", task))
    if ({"add_to_zip", "copy"} & set(found) or stays) and not says(task, "move"):
        found = [action for action in found if action != "move"]
    if not found and says(task, _OF_NAMES):
        return ["rename"]
    return found or ["move"] * bool(re.search(f"{DESTINATION}|{_IN_A_FOLDER}", task))


def is_chore(brief: Brief) -> bool:
    """Whether files are to be renamed, moved, copied, packed, unpacked or deleted."""
    text, wording = brief.task.text, brief.wording
    if says(text, "file ?names?") and not wording.outputs:
        return True
    if any(name.endswith((".zip", ".tar", ".gz", ".tgz")) for name in wording.outputs):
        return True
    if guides(brief):
        return True
    if says(text, _INSIDES):
        return False
    if _names_a_file(brief):
        return says(text, f"{_ON_ONE_FILE}|{_ON_ALL_FILES}")
    if wording.outputs or not (actions(text) or says(text, "unzip|unpack|untar|extract|archive")):
        return False
    # "Remove the duplicates from the contacts" is about the rows of contacts.csv, if there is one.
    best = brief.survey.sources[:1]
    about_one = any(source.titled and source.count == 1 for source in best if source.kind in DATA)
    if says(text, f"{_THINGS}|unzip|unpack|untar|the (?:zip|archive)") or re.search(
        r"(?<![^\s(])\*?\.[A-Za-z]\w+|\w/(?!\S)", text
    ):
        return True
    loosely = says(text, f"file|copies|duplicates|junk|{_OF_NAMES}") or bool(wording.folders) or _names_several(brief)
    # Whatever it is about, it is in none of the texts.
    return (loosely and not about_one) or not any(source.score > 0 for source in best)


def guides(brief: Brief) -> list[Source]:
    """A table or a list that says which files are meant, or what becomes of each."""
    text = brief.task.text
    if not says(text, _ON_SEVERAL):
        return []
    named = [source for source in brief.survey.sources if source.named and source.loader]
    return [
        source for source in named if says(text, _GUIDED_BY.format(name=re.escape(posixpath.basename(source.path))))
    ]


def is_about_no_text(brief: Brief, texts: Sequence[Source]) -> bool:
    """Whether the task speaks of files, and of nothing that these texts hold."""
    text = brief.task.text
    if any(source.named for source in texts) or says(text, r"summar\w+|explain|describe|say|about|read"):
        return False
    words = {word[:5] for word in re.findall(r"[a-z]{4,}", text.lower())} - set(_EMPTY_WORDS.split())
    held = any(word in source.about.lower() for source in texts for word in words)
    return not held and (says(text, f"{_THINGS}|(?:the|which|each|any) (?:\\w+ ){{0,2}}file") or _names_several(brief))


def _names_a_file(brief: Brief) -> bool:
    """As something to work on, and not as an example or an exception."""
    text = EXAMPLE.sub("", brief.task.text).lower()
    named = [source.path for source in brief.survey.sources if source.named]
    others = {*brief.wording.ruled_out, *(source.path for source in guides(brief))}
    return any(path not in others and posixpath.basename(path).lower() in text for path in named)


def _names_several(brief: Brief) -> bool:
    """As "the invoices" and "each invoice" do, where files are called invoice 1, invoice 2."""
    text = brief.task.text.lower()
    stems = re.findall(r"\b([a-z]{4,})s\b", text) + re.findall(r"\b(?:each|every|\w+est) ([a-z]{4,})\b", text)
    return any(sum(stem in path.lower() for path in brief.survey.sample) > 1 for stem in stems)


def is_over_many(brief: Brief) -> bool:
    """Whether the text of many files is to be gathered, or all changed alike. That is work for a script."""
    text = brief.task.text
    if _names_a_file(brief) or says(text, r"summar\w+|(?:combine|merge).*functions"):
        return False
    if not brief.wording.outputs:
        return says(text, _IN_EACH) and says(text, _MECHANICAL)
    of_each = says(text, "each|every|all") and (says(text, f"{_IN_EACH}|{_TYPES}") or _names_several(brief))
    return of_each or says(text, _GATHERS)
