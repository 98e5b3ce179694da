"""Chores on files, for throwaway scripts: they make the folders that they need, and never overwrite."""

from .archives import add_to_zip, delete_zipped, gzip_file, require_zipped, unpack
from .files import File, all_files, all_folders, matching
from .moves import copy, delete, delete_empty_folders, move, rename, rename_by
from .names import folded, shown
from .places import keep_both, keep_subfolders, stay_inside, straight_into
from .words import rename_module, replace_word

__all__ = [
    "File",
    "add_to_zip",
    "all_files",
    "all_folders",
    "copy",
    "delete",
    "delete_empty_folders",
    "delete_zipped",
    "folded",
    "gzip_file",
    "keep_both",
    "keep_subfolders",
    "matching",
    "move",
    "rename",
    "rename_by",
    "rename_module",
    "replace_word",
    "require_zipped",
    "shown",
    "stay_inside",
    "straight_into",
    "unpack",
]
