"""Each command declared once: its fields give the grammar, the validation and the help."""

from offline_agent.commands.base import Bench, Command, Observation
from offline_agent.commands.builtin import COMMANDS, Finish, GiveUp, Python, Shell, from_record, is_replayed, outline
from offline_agent.commands.files import EditFile, ListFiles, ReadFile, WriteFile
from offline_agent.commands.forms import Form, Offer, grammar, parse, spell

__all__ = [
    "COMMANDS",
    "Bench",
    "Command",
    "EditFile",
    "Finish",
    "Form",
    "GiveUp",
    "ListFiles",
    "Observation",
    "Offer",
    "Python",
    "ReadFile",
    "Shell",
    "WriteFile",
    "from_record",
    "grammar",
    "is_replayed",
    "outline",
    "parse",
    "spell",
]
