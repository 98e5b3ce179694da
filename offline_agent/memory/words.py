"""The words of a text that say what it is about. The common ones that are left out are English."""

import re
import sqlite3
from contextlib import closing
from functools import lru_cache

# The memory's index and `stems` both use it, so a word that one finds is never missed by the other.
TOKENIZER = "porter unicode61 remove_diacritics 2"
_COMMON = frozenset(
    """a about all am an and any are as at be been but by can could did do does each every for from had has have he her
    his how i if in into is it its me my of on or our please s she should so some t tell than that the their them then
    there these they this those to us was we were what when where which who whose why will with would you your
    """.split()  # noqa: SIM905 (easier to read)
)
_WORD = re.compile(r"[^\W_]+")
_PARTICULAR = re.compile(r"""(?<!\w)(["'`]).*?\1(?!\w)|(?<!\S)[^\s/]*/\S*""")
_FILE_NAME = re.compile(r"(?<!\S)\S*\w\.[a-z]\w{0,3}\b")


def keywords(text: str) -> list[str]:
    return list(dict.fromkeys(word for word in _WORD.findall(text.lower()) if word not in _COMMON))


@lru_cache(maxsize=1024)
def stems(text: str) -> frozenset[str]:
    """`groceries` and `grocery` both give `groceri`."""
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute(f"CREATE VIRTUAL TABLE words USING fts5 (text, tokenize = '{TOKENIZER}')")
        db.execute("CREATE VIRTUAL TABLE stems USING fts5vocab (words, row)")
        db.execute("INSERT INTO words VALUES (?)", (" ".join(keywords(text)),))
        return frozenset(stem for (stem,) in db.execute("SELECT term FROM stems"))


def coverage(query: str, text: str) -> float:
    """The share of the query's words that the text has."""
    wanted = stems(query)
    return len(wanted & stems(text)) / len(wanted) if wanted else 0.0


def in_general(query: str) -> str:
    """Without its paths and quoted values. A how-to has other ones, and they pull the query's vector away from it."""
    general = " ".join(_FILE_NAME.sub("file", _PARTICULAR.sub("", query)).split())
    return general if len(keywords(general)) > 1 else query
