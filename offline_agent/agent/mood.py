"""Whether a task orders a change, asks something, or does both."""

import re
from dataclasses import dataclass

from offline_agent.agent.phrasing import essence, pattern, plainly

CHANGE_VERBS = (
    r"add|append|apply|archive|bump|change|clean|combine|comment|compress|convert|copy|correct|create|de-?dup\w+|delete"
    "|disable|drop|enable|export|extract|filter|fix|flatten|format|generate|get rid|implement|increase|insert|join"
    "|lower|lowercase|make|merge|move|normali[sz]e|organi[sz]e|pack|point|prefix|produce|pull|put|raise|refactor"
    "|reformat|remove|rename|replace|rewrite|save|set|sort|split|store|strip|swap|switch|tidy|translate|trim|turn"
    "|edit|upgrade|fill in|mark|pin|tick|gather|collect|back up|extend|uncomment|unpack|unzip|update|write|g?zip"
    r"|(?!summari[sz]e|analy[sz]e|identify|verify|specify|\w*wise)\w{3,}(?:i[sz]e|ify)|adjust|annotate|concatenate"
    "|decrease|fill|inline|mask|overwrite|pad|prepend|redact|renumber|reorder|repair|reset|shorten|shuffle|transform"
    "|multiply|transpose|truncate|untar|uppercase|wrap"
)
DESTINATION = r"\b(?:in)?to [\w-]+/(?!\S*\.\w)|\binto (?:[\w-]+ ){0,3}(?:sub-?)?(?:folder|director)"
_REPORT_VERBS = (
    r"count|list|find|sum|total|average|calculate|compute|work out|number of|look (?:for|up)|search|summari[sz]e"
    r"|explain|describe|show|print|name (?:the|all)|compare|identify|determine|verify|rank|analy[sz]e"
)
# These may be only steps on the way to an answer.
_THINKING_VERBS = "sort|filter|join|combine|merge|pull|extract|convert|format|collect|gather"
# There is no end to the verbs that change things, but few other words can open a clause and stand before an object.
_NO_CHANGE = (
    f"{_REPORT_VERBS}|tell|give|get|check|look|see|go|read|open|run|scan|review|inspect|dig|ask|answer|say|report|name"
    "|use|ignore|exclude|include|skip|omit|consider|assume|treat|keep|leave|note|remember|think|guess|thank|estimate"
    "|pick|choose|select|match|locate|spot|confirm|measure|quote|return|output|display|mind|let|try|start|follow|do"
    "|in|on|at|of|for|from|to|by|with|without|about|across|after|before|during|over|under|among|between|inside|within"
    "|through|throughout|per|since|until|into|out|like|than|given|and|or|but|if|so|not|no|then|now|also|only|just|all"
    "|both|half|maybe|either|even|here|there|that|though|while|once|what|which|who|when|where|why|how|whether"
    r"|are|were|am|be|did|have|had|can|could|should|would|will|may|must|need|want|i|we|you|it|they|\w+(?:[^s]s|ed|ing|ly)"
)
OBJECT = r"(?:the|an?|all|every\w*|each|any\w*|them|it|th[ei]se?|that|those|my|our|him|her|off|down|away)\b|[\"'`]"
# Where a verb is an order, and not a noun or a part of a question.
CLAUSE = r"(?:^|[;:,!?\n]\s*|\.\s+|\b(?:and|then|but|so|please|you|to|just|also|now|should|in \S*\.\w+)\s+)"
_QUESTION = (
    r"(?:what|which|who|whose|when(?! (?:i|we|you) [^?]*$)|where|why|how|is there|are there|did|does"
    r"|(?:do|have|can|should|am) (?:we|i|they)|^(?:is|are|was|were|has)"
    r"|^any(?:one|thing)?(?![^?]* (?:should|must|can go)\b[^?]*$))\b"
)

_CHANGES = pattern(rf"{CLAUSE}({CHANGE_VERBS})\b")
# These count only where nothing is asked: "the answer should be rounded" changes no file.
_WISHES = pattern(
    rf"(?:^|[.;!?] |, (?:so )?)(?!(?:{_NO_CHANGE}) )[a-z]+ (?:{OBJECT}|\S+\.\w+ (?:up|down|together|into|by)\b)",
    r"^(?:blank|cap|document|handle|hide|mention|reduce|reverse|round|note (?:it|the|this))\b",
    r"\b(?:should|must|ought to|has to|needs to) (?:\w+ly )?(?!(?:i|we|be in|be somewhere)\b)[a-z]+\b",
    r"\b(?:needs|(?<!\bi )(?<!\bwe )(?<!^)need|is missing) (?:an?|\w+ing)\b|\bneed an? \w+\(|\w\ws need (?!to )",
    r"^(?:group (?:these|them|everything|(?:\S+ ){1,2}(?:files|photos))|number (?:the|all|them)|keep only|only keep)\b",
    r"\b(?:an?|the) (?:typo|misspelling|spelling mistake)\b|^give (?!me|us)|\. use \w+ instead",
    r"^no (?:more )?\w+ in (?:the )?(?:file ?)?names\b",
    r"\bone (?:file|csv|sheet|\w*folder) (?:per|for each|each)\b",
    DESTINATION,
)
_ONE_QUESTION = pattern(rf"{_QUESTION}(?!.*[.?!]\s+(?:then |also |please )?(?:{CHANGE_VERBS})\b)")
_ASKS = pattern(rf"(?:^|[.:;!?]\s+|\band\s+){_QUESTION}", r"\b(?:show|give) me\b", r"\b(?:want|need|like) to know\b")
# After an order these are no questions: "add spread(xs), which returns", "I need the pdfs on a stick".
_MAY_ASK = pattern(rf",\s+(?!which \w+s (?:{OBJECT})){_QUESTION}", r"\b(?:want|need|like) the\b")
_TO_BE_TOLD = pattern(
    r"\b(?:tell me|let me know|and (?:say|report))\b", rf"[.,]\s+(?:and |also )?{_QUESTION}(?:[^.?]|\.\w)*\?\s*$"
)
_IS_A_SUBJECT = r"\(| (?:is|fails|crashes|breaks|returns|gives|raises|throws|does|should|blows)"
_REPORTS = pattern(rf"^\W*(?:{_REPORT_VERBS})\b(?!{_IS_A_SUBJECT})", r"\?")
_ENDS_IN_A_FIGURE = pattern(r"(?:,|\band|\bthen) (?:count|sum|total|average|calculate|compute|list)\b")
_KEEPS_SOMETHING = pattern(r"\w\.[a-z]{2,}\b|\b(?:files?|folders?|save|write|store|sheet)\b|\w/")


@dataclass(frozen=True)
class Mood:
    changes: bool
    asks: bool
    only_asks: bool  # it is one question, whatever verbs that holds


def mood(task: str, *, has_outputs: bool) -> Mood:
    whole, text = plainly(task), essence(task)
    verbs = _CHANGES.findall(text)
    asked = bool(_TO_BE_TOLD.search(whole) or (not has_outputs and _ASKS.search(whole)))
    only_thinks = all(re.fullmatch(_THINKING_VERBS, verb.lower()) for verb in verbs)
    thinks_aloud = only_thinks and not _KEEPS_SOMETHING.search(text) and (asked or _ENDS_IN_A_FIGURE.search(text))
    if not has_outputs and (_ONE_QUESTION.match(whole) or thinks_aloud):
        return Mood(changes=False, asks=True, only_asks=bool(_ONE_QUESTION.match(whole)))
    seems_to_ask = bool(_MAY_ASK.search(whole) or _REPORTS.search(text))
    changes = bool(has_outputs or verbs or (_WISHES.search(text) and not (asked or seems_to_ask)))
    return Mood(changes, asks=asked or (seems_to_ask and not changes), only_asks=False)


def gives_order(text: str) -> bool:
    return any(cue.search(plainly(text)) for cue in (_CHANGES, _WISHES, _ASKS, _MAY_ASK, _TO_BE_TOLD, _REPORTS))
