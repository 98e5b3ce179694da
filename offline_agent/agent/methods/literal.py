"""Tasks whose own words say it all, so that no model is asked: one name for another, or one file moved."""

import posixpath
import re

from offline_agent.agent import prompts
from offline_agent.agent.effects import harm, shortfall
from offline_agent.agent.methods.base import Messages, Method, Trial
from offline_agent.agent.mood import CHANGE_VERBS
from offline_agent.agent.phrasing import essence, may_mean_emptying, plainly
from offline_agent.agent.reading import text_of
from offline_agent.agent.state import Agent, Brief
from offline_agent.agent.survey import EDITABLE
from offline_agent.agent.wording import UNPACKS, file_names, says
from offline_agent.commands import Python

_TERM = r""""[^"]+"|'[^']+'|`[^`]+`|[\w.@:/-]*[\w/](?:\(\))?"""
_WHAT = (
    "(?:(?:all|every|each|the|our|old|function|method|class|variable|constant|word|name|helper|occurrences?"
    "|mentions?|of) )*"
)
_WHERE = r"(?:,? (?:everywhere|throughout|across|in|including)\b(?:(?! but | only | except )[^.;]|\.\w)*)?"
_USES = (
    r"[,.;]? (?:and |then |please |also )*(?:update|fix|change|adjust|including) (?:[\w']+ ){0,5}"
    r"(?:call|us[ea]|import|refer|tests?\b|everywhere)[\w ]*"
)
_REPLACE = re.compile(
    rf"(?:[^.:]*[.:] )?(?:please )?(?P<verb>rename|replace|change(?=.*\b(?:everywhere|every|all)\b)) {_WHAT}"
    rf"(?P<old>{_TERM})(?: function| method| class)?{_WHERE}? (?:to|with|by) (?P<new>{_TERM})"
    rf"(?P<where>{_WHERE})(?:{_USES})?\.?",
    re.IGNORECASE,
)
_FROM_TO = re.compile(
    rf"(?:change|update|bump|switch) (?:[\w']+ ){{1,4}}from (?P<old>{_TERM}) to (?P<new>{_TERM})(?P<where>{_WHERE})\.?",
    re.IGNORECASE,
)
_ADDRESS = r"(?:https?://)?[\w.+-]*[a-z][\w-]*[.@][\w./-]*[a-z]"
_OF_ADDRESSES = r"host\w*|servers?|domains?|urls?|address\w*|endpoints?|e-?mails?|\w*site|moved"
_MOVED = re.compile(rf"\bfrom ({_ADDRESS}) to ({_ADDRESS})(?![\w/:])", re.IGNORECASE)
_MOST_FILES = 2000
_PATH = r"(?:the )?(?:whole |file |folder |directory |package )?({})(?: file| folder| directory| package)?"
_ON_ONE_PATH = re.compile(
    rf"(?:please )?(delete|remove|rename|move|copy) {_PATH.format(_TERM)}(?: (?:to|into|as) {_PATH.format(_TERM)})?"
    rf"(?P<uses>{_USES})?\.?",
    re.IGNORECASE,
)
_NEW_FOLDERS = re.compile(
    r"(?:make|create|add) (?:an? |the )?(?:new |empty )*"
    rf"(?:(?:sub-?)?(?:folder|directory) (?:called |named )?({_TERM})|(?!an? |new )({_TERM}) (?:folder|directory)"
    rf"|(?:sub-?)?(?:folders|directories):? (?:called |named )?((?:(?:{_TERM}), )*(?:{_TERM}),? and (?:{_TERM})))/?\.?",
    re.IGNORECASE,
)


class Literal(Method):
    repeatable = False

    def __init__(self, agent: Agent, brief: Brief, code: str) -> None:
        super().__init__(agent, brief)
        self._code = code

    def opening(self, variant: int, lesson: str) -> Messages:
        return ()

    def play(self, messages: Messages, variant: int) -> Trial:
        agent, brief = self.agent, self.brief
        step = self.step(Python(code=self._code), lambda did: harm(agent, brief, did) or shortfall(agent, brief, did))
        return Trial(fault=None if step.ok else step.output)


def literal_script(agent: Agent, brief: Brief) -> str | None:
    """None unless the whole task is such an order."""
    files = agent.steps.workspace.files()
    task = plainly(brief.task.text).strip()
    # No name may be taken that the user did not write.
    if may_mean_emptying(brief.task.text) or not set(_words(task)[1:]) <= {*_words(brief.task.text), "to"}:
        task = brief.task.text.strip()
    if order := _NEW_FOLDERS.fullmatch(task):
        names = re.split(r",? and |, ", order[order.lastindex or 0])
        return prompts.render("new_folders", paths=[_bare(name) for name in names])
    if (order := UNPACKS.fullmatch(task)) and order[1] in files:
        return prompts.render("on_one_path", verb="unpack", arguments=[order[1], order[2] or "."])
    script = _on_one_path(task, files) or _replacement(agent, brief, task, files)
    return script or _new_value(agent, brief, task) or _new_address(agent, brief, task)


def _on_one_path(task: str, files: list[str]) -> str | None:
    if not (order := _ON_ONE_PATH.fullmatch(task)):
        return None
    verb, path = order[1].lower().replace("remove", "delete"), posixpath.normpath(_bare(order[2]))
    exists = any(f"{file}/".startswith(f"{path}/") for file in files)
    # "Remove tests" could mean many things. A folder is taken literally only when it is called one.
    if not exists or not (path in files or says(task, "folder|directory|package") or order[2].endswith("/")):
        return None
    if (verb == "delete") != (order[3] is None):
        return None
    target = _bare(order[3] or "")
    is_package = f"{path}/__init__.py" in files and target.isidentifier()
    if verb == "rename" and (is_package or (path.endswith(".py") and re.fullmatch(r"\w+\.py", target))):
        return prompts.render("on_one_path", verb="rename_module", arguments=[path, target])
    if order["uses"]:
        return None
    is_backup = verb == "copy" and target.startswith(f"{path}.")
    if verb != "rename" and not is_backup and posixpath.splitext(target)[1] not in ("", posixpath.splitext(path)[1]):
        return None  # to another type of file, which is a conversion
    return prompts.render("on_one_path", verb=verb, arguments=[path, *map(_bare, filter(None, [order[3]]))])


def _replacement(agent: Agent, brief: Brief, task: str, files: list[str]) -> str | None:
    if not (order := _REPLACE.fullmatch(task)) or file_names(order["old"]):
        return None
    verb, old, new = order["verb"].lower(), _bare(order["old"]), _bare(order["new"])
    asks_more = says(order["where"], f"and (?:then |also )?(?:{CHANGE_VERBS})")
    # "Change debug to false everywhere" gives a setting a value. It does not replace the word.
    sets_value = verb == "change" and re.fullmatch(r"[a-zA-Z_]+ (?:[a-z]+|[\d.]+|True|False)", f"{old} {new}")
    about_names = says(brief.task.text, "(?:file|folder) ?names?") or any(old in path.split("/") for path in files)
    texts = (text_of(agent, source.path) or "" for source in brief.survey.sources if source.kind in EDITABLE)
    if asks_more or sets_value or about_names or not any(old in text for text in texts):
        return None
    named = [source.path for source in brief.survey.sources if source.named]
    if any(source.named and source.kind not in EDITABLE for source in brief.survey.sources):
        return None
    # A function that is renamed in one file must be renamed wherever it is used.
    everywhere = verb == "rename" and all(path.endswith((".py", ".js", ".ts")) for path in named)
    within = ["."] if everywhere else named or list(brief.wording.folders) or ["."]
    return prompts.render("replace", old=old, new=new, within=within, skip=list(brief.wording.ruled_out))


def _new_value(agent: Agent, brief: Brief, task: str) -> str | None:
    """In files that each have the old value once, it can only be that one."""
    if not (order := _FROM_TO.fullmatch(task)) or says(order["where"], f"and (?:then |also )?(?:{CHANGE_VERBS})"):
        return None
    files = agent.steps.workspace.files()
    types = tuple(f".{word}" for word in re.findall(r"(\w+) files", task.lower()))
    named = [source.path for source in brief.survey.sources if source.named and source.kind in EDITABLE]
    old, paths = _bare(order["old"]), named or [path for path in files if path.lower().endswith(types)]
    if (
        brief.wording.folders
        or len(paths) > _MOST_FILES
        or not any(s.kind in EDITABLE for s in brief.survey.sources[:1])
    ):
        return None
    counts = {path: len(re.findall(rf"(?<!\w){re.escape(old)}(?!\w)", text_of(agent, path) or "")) for path in paths}
    within = [path for path in paths if counts[path] and path not in brief.wording.ruled_out]
    if len(within) < 2 or any(counts[path] > 1 for path in within):
        return None
    skip = list(brief.wording.ruled_out)
    return prompts.render("replace", old=old, new=_bare(order["new"]), within=within, skip=skip)


def _new_address(agent: Agent, brief: Brief, task: str) -> str | None:
    """A host or an email address that has changed is to change wherever it stands, which a model leaves half done."""
    if not (order := _MOVED.search(task)) or file_names(order[0]) or not says(task, _OF_ADDRESSES):
        return None
    rest = essence(task).replace(order[0], "")
    if re.search(r"[\d\"]", rest) or says(rest, f"only|section|block|and (?:then |also )?(?!update)(?:{CHANGE_VERBS})"):
        return None
    texts = [source for source in brief.survey.sources if source.kind in EDITABLE]
    texts = [source for source in texts if source.path not in brief.wording.ruled_out]
    having = [source for source in texts if order[1] in (text_of(agent, source.path) or "")]
    meant = [source for source in having if source.named] or [source for source in having if source.titled] or having
    within = [source.path for source in meant]
    # In one file it may stand for several things, of which the task means one.
    if len(within) < 2 or brief.wording.folders:
        return None
    return prompts.render("replace", old=order[1], new=order[2], within=within, skip=[])


def _words(text: str) -> list[str]:
    return [word.rstrip(".,") for word in text.split()]


def _bare(term: str) -> str:
    return term.strip("\"'`").removesuffix("()")
