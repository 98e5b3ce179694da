"""What the model understood a goal to ask. All later checks hold facts against this, and none against the goal."""
# ruff: noqa: RUF012 (pydantic copies a default list)

from posixpath import splitext
from typing import Literal

from pydantic import Field

from offline_agent.commands import Form

Answer = Literal["none", "number", "name", "list", "text", "summary"]
FILE_KEYS = ("reads", "lists", "edits", "renames", "moves", "copies", "deletes", "keeps")
WHOLE_KEYS = ("lists", "moves", "copies", "deletes")
ENTRIES_IN_A_LIST = 4
ARCHIVES = (".zip", ".tar", ".tgz", ".gz")


class Part(Form):
    """One job. Its files are paths, or go by folder (`photos/`), by ending (`photos/*.jpg`) or by name (`*/a.txt`)."""

    task: str = Field(min_length=1)  # restated first, so that the other choices can lean on it
    answer: Answer  # what the user wants to be told
    impossible: str = ""  # what it needs that is not in the folder
    undo: bool = False  # take back what the last goal of a chat changed
    remembers: str = ""  # a fact to keep for later runs
    follows: str = ""  # a file that holds the instructions
    calls: list[str] = []  # the user's own commands
    reads: list[str] = []
    lists: list[str] = []  # only their names, sizes and dates matter
    edits: list[str] = []
    renames: list[str] = []  # once the goal is read, these are among the moves
    moves: list[str] = []
    copies: list[str] = []
    deletes: list[str] = []
    makes: list[str] = []
    keeps: list[str] = []  # must stay as they are

    @property
    def wholes(self) -> list[str]:
        """The files that are handled whole, without a look inside."""
        return [*self.lists, *self.moves, *self.copies, *self.deletes]

    @property
    def inputs(self) -> list[str]:
        return list(dict.fromkeys([*self.edits, *self.reads, *self.wholes]))

    @property
    def has_effect(self) -> bool:
        return bool(self.edits or self.moves or self.copies or self.deletes or self.makes)

    @property
    def only_makes_folders(self) -> bool:
        is_all = not (self.inputs or self.renames or self.calls)
        return is_all and bool(self.makes) and all(entry.endswith("/") for entry in self.makes)

    @property
    def moves_a_module(self) -> bool:
        return len(self.moves) == 1 and self.moves[0].endswith(".py") and "*" not in self.moves[0]

    @property
    def asks(self) -> bool:
        return self.answer != "none" or (bool(self.inputs) and not self.has_effect)

    @property
    def is_open(self) -> bool:
        """It says nothing of the files, so what is needed has to be found out on the way."""
        return not (self.inputs or self.makes or self.asks)

    def apart(self) -> list["Part"]:
        """No action both edits files and handles them whole, or makes a document beside other files.

        Such a part is worked as several. Edits come first, and documents last.
        """
        documents = [entry for entry in self.makes if entry.endswith((".docx", ".pdf")) and "*" not in entry]
        others = [entry for entry in self.makes if entry not in documents and not entry.endswith("/")]
        if documents and others and not (self.edits or self.wholes):
            first = self.model_copy(update={"makes": [entry for entry in self.makes if entry not in documents]})
            return [first, *(Part(task=self.task, answer="none", makes=[one], reads=self.reads) for one in documents)]
        if not (self.edits and (self.moves or self.copies or self.deletes)):
            return [self]
        folders = [entry for entry in self.makes if entry.endswith("/")]
        # A new name with the ending of the one file that moves is that file's.
        endings = {splitext(entry)[1] for entry in self.moves if len(self.moves) == 1 and "*" not in entry}
        files = [entry for entry in self.makes if entry not in folders and splitext(entry)[1] not in endings]
        whole = self.model_copy(update={"edits": [], "reads": [], "makes": folders, "undo": False})
        if self.moves_a_module and all(entry.endswith(".py") for entry in self.edits):
            return [whole]  # its imports follow by themselves
        inside = {"moves": [], "copies": [], "deletes": [], "lists": [], "makes": files, "answer": "none"}
        return [self.model_copy(update=inside), whole]


class Contract(Form):
    language: str = Field(pattern=r"^[A-Z][a-z]{2,14}$")  # of the goal, and so of the answer
    parts: list[Part] = Field(min_length=1, max_length=6)

    @property
    def text(self) -> str:
        return "\n".join(part.task for part in self.parts)
