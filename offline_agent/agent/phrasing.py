"""Many ways to say one thing, brought to the one that the rules know. The model still reads the user's own words."""

import re
from functools import lru_cache


def pattern(*alternatives: str) -> re.Pattern[str]:
    return re.compile("|".join(alternatives), re.IGNORECASE | re.DOTALL)


_REST = r"(?:[^.;,?!\n]|\.\w)"  # of a clause
NEGATION = pattern(
    rf"\b(?:don'?t|do not|never|without) (?:touch|chang|modif|edit|delet|remov|mov|renam|overwrit){_REST}*",
    rf"\b(?:except|apart from|other than|but not)\b(?:(?! into | to [\w-]+/| in \S+\.zip){_REST})*",
    rf"\bleave\b{_REST}*?\b(?:alone|untouched|unchanged|as is|(?:as|where) (?:it is|they are))",
)
EXAMPLE = pattern(
    r"\b(?:(?<!'d )(?<!would )like|e\.g\.|such as|for example|for instance|so(?= (?:\S+ )?\S+\.\w+ ))(?!\w)"
    rf"(?:(?!\)){_REST})*",
    r"\S+\.\w+ (?:should become|would become|becomes) \S+",
)
# The verbs in "so that I can delete them later" order nothing.
_PURPOSE = pattern(
    rf",? so (?:that )?(?:i|we|you|they|it|s?he|the|my)\b(?!{_REST}*\b(?:need|want|should|must)){_REST}*"
)
_QUOTED = pattern(r"""(?<!\w)(["'])[^"'\n]+\1(?!\w)""")

_START = r"(?:^|(?<=[.;:,!?] )|(?<=\n)|(?<=\band )|(?<=\bthen ))"
_COURTESY = (
    r"(?:hi|hey|ok|okay|so|now|first|please|pls|kindly|just|let's|go ahead and|help me(?: to)?|try to|is it possible to"
    r"|is there a way to|(?:can|could|would|will) (?:you|we)"
    r"|i(?:'d| would)? (?:like|want|need) (?:you )?to(?! know| see))"
)
_WANT = r"(?:i|we)(?:'d| would)? (?:like|want|need)"
_FOLDER = r"(?:(?:an?|one|the|their own|separate) (?:\S+ )?\w*folders?|\S+/(?!\w))"
_WH = "how|which|what|who|when|where|why|whether|if"
_THING = r"(?:(?!and )[^\s,;]+ ){1,5}?"

# Applied in this order.
_PLAINER = {
    "\u2019": "'",
    r",? (?:can|could|will|would) you (?:do (?:that|it|this)|help|sort (?:that|it) out)(?: for me)?(?: please)?\?": ".",
    rf"{_START}(?:{_COURTESY},? )+": "",
    r"(?<=\w\.\w\w\w),? (?:afterwards|too|as well|at the end|when (?:you're |you are )?done)(?=\.?$)": "",
    r"\b(what|who|where|when|how)'?s\b": r"\1 is",
    r"\b(?:i'?m |i am |i was |i )?(?:wonder(?:ing)?|curious|(?:want|need|like)s? to know|ask(?:ed|ing|s)"
    r"|check|see|work out|figure out|find out|look up|not sure)"
    rf"(?= (?!why)(?:{_WH})\b)": "tell me",
    rf"\b(?:remind me|i forg[eo]t|i (?:can't|cannot|don't) (?:remember|recall|find))\b|{_START}any idea": "tell me",
    rf"{_START}(?:pull up|bring up|get me|break down|figure out(?! why))\b": "show me",
    rf"{_START}get(?= (?!into ).* into )": "put",
    r"\b(?:add|sum|total|tot) up\b|\btally\b": "sum",
    rf"\b(?:i|we) (?:don'?t|do not|no longer) (?:need|want) ({_THING})(?:any ?more|any longer)": r"delete \1",
    rf"{_START}(?:throw (?:away|out)|get rid of|clear(?: out| away)?|weed out|take out|nuke|wipe|trash|bin|toss|ditch"
    r"|discard|erase|purge|prune|scrap|kill|lose|rm|zap|junk(?= the| all))\b(?! (?:is|are|was|of) )": "delete",
    rf"{_START}({_THING})(?:can|should|must) go(?=[.!,]|$)": r"delete \1",
    rf"{_START}(?:the )?(?:function|method|class|variable|constant) (\S+) should be (?:called|named|renamed to)": (
        r"rename \1 to"
    ),
    r"^(?:the \w+ )?(\w+)(?:\(\))? is [^.,;]*\bname\b[^.,;]*[.,;] (?:call it|rename it to|name it)\b": r"rename \1 to",
    rf"{_START}(?:we|i)(?:'re|'m| are| am) renaming\b": "rename",
    rf"{_START}duplicate (?=\S+ (?:as|to) )": "copy ",
    (
        rf"{_START}(?:call|name)(?= (?:the \w+s|them|each|every) (?!that|who|which|with|in)\S*[\d_.])"
        r"|\bbe (?:named|called)\b"
    ): "rename",
    r"\b(?:take|throw) (it|them) (?:out|away)\b": r"delete \1",
    rf"{_START}(?:take|chop|cut|lop|knock)(?= [^.]*\b(?:out of|off|from) [^.]*names?\b)": "remove",
    (
        r"\bkeep (?:only |just )?one(?: copy| version)?(?: of each| per"
        r"|(?=\.?$))"
    ): "delete the duplicates, keep one of each",
    r"\bdupe?s\b": "duplicates",
    rf"\b(?:put|add|stick) ({_THING})(?:in front of|before|at the (?:start|front|beginning) of)(?= [^.]*\b(?:names?|"
    r"filenames?|pdfs?|photos?|images?|pictures?)\b)": r"prefix with \1",
    r"\b(?:put|add|stick) (\S+ )at the (?:start|front|beginning) of (?=(?:every|each) (?!line|row|file|\S*\.))": (
        r"prefix with \1"
    ),
    rf"{_START}{_WANT} (?:an? )?cop(?:y|ies) of (?={_THING}in \S+/\.?$)": "copy ",
    rf"{_START}{_WANT} (?=(?:all|the|every|my) {_THING}in {_FOLDER}\.?$)": "move ",
    rf"\b(?:needs?|ha(?:s|ve)) to (?:end up|go|be|live)(?= (?:in|under) {_FOLDER})": "should move",
    r"\bback ?up (?=\S+\.\w+ (?:as|to) )": "copy ",
    r"\b(?:make|take|create|keep) an? (?:backup|copy|backup copy) of\b": "copy",
    (
        r"\b(?:(?:should|must|can|to) go|(?<=s )go)\b(?= (?:in|into|to|under)\b)"
        r"|\bbelongs?(?= (?:in|under) )|\bshould (?:be|sit|live)(?= (?:directly|straight) in )"
    ): "should move",
    rf"{_START}(?:bring|relocate|shift|transfer|stick|shove|chuck|mv|file(?= (?:the|all|these|every|my)\b))\b": "move",
    rf"{_START}(?:arrange|separate|reorgani[sz]e|divide|distribute|declutter)\b": "organise",
    rf"{_START}(?:bundle|pack|package)\b(?=.*\.zip\b)": "zip",
}
# No rule applies to a piece of a path, such as the start of tally.csv.
_RULES = [
    (re.compile(rf"(?<![./_-])(?:{said})(?!(?<=\w)(?:/|[._-]\w))", re.IGNORECASE), plain)
    for said, plain in _PLAINER.items()
]


@lru_cache(maxsize=64)
def plainly(text: str) -> str:
    for said, plain in _RULES:
        text = said.sub(plain, text)
    return text


@lru_cache(maxsize=64)
def essence(text: str) -> str:
    """The plain words, less what they forbid, what it is all for, and what they only quote."""
    return NEGATION.sub("", plainly(_PURPOSE.sub("", _QUOTED.sub('""', text))))


def may_mean_emptying(text: str) -> bool:
    """To clear a file is not always to delete it, so no order in these words is carried out to the letter."""
    return bool(re.search(r"\b(?:clear|wipe|erase|purge|prune|weed)\b", text, re.IGNORECASE))
