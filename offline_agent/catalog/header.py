"""Reading what the agent needs from a GGUF without loading it.

`gguf.GGUFReader` makes an array of every token and merge, which takes seconds; this steps over them.
"""

import hashlib
import math
import mmap
import re
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from offline_agent.units import format_size

_SCALARS = {0: "B", 1: "b", 2: "H", 3: "h", 4: "I", 5: "i", 6: "f", 7: "?", 10: "Q", 11: "q", 12: "d"}
_STRING, _ARRAY = 8, 9
_LONGEST_KEPT_ARRAY = 1024  # Enough for one value a layer; the longer ones are the vocabulary.
_SPLIT_NAME = re.compile(r"(.*)-\d{5}-of-(\d{5})\.gguf", re.DOTALL)
_SAMPLES, _SAMPLE_BYTES = 64, 4096
_FETCH_AGAIN = "copy or download it again"


class BadModelError(Exception):
    """A file that cannot be used. The caller may know a better fix than the one given here."""

    def __init__(self, cause: str, fix: str = _FETCH_AGAIN) -> None:
        super().__init__(f"{cause}: {fix}.")
        self.cause = cause


class NotForChatError(BadModelError):
    """A sound GGUF file of another kind, such as an embedder or the part of a model that sees pictures."""

    def __init__(self, cause: str) -> None:
        super().__init__(cause, "use a chat model's GGUF")


@dataclass(frozen=True)
class Header:
    architecture: str
    chat_template: str
    context_length: int
    layers: int
    vocab_size: int
    kv_bytes_per_token: int
    """With an f16 cache. An upper bound for models with sliding windows."""


@dataclass(frozen=True)
class Inspection:
    path: Path
    """The file to give to llama.cpp: the first part, when the model is split."""
    size: int
    fingerprint: str
    header: Header


@dataclass(frozen=True)
class _Part:
    metadata: dict[str, Any]
    tensors: int
    size: int
    digest: bytes


def inspect(path: Path) -> Inspection:
    """Check that `path`, with its other parts if it is split, is a whole chat model."""
    given = _read_part(path)
    paths = _part_paths(path, given.metadata.get("split.count", 1))
    parts = [given if other == path else _read_part(other) for other in paths]
    if not any(part.tensors for part in parts):
        raise BadModelError(f"{path} holds no weights", "use the GGUF of a whole model")
    try:
        header = _header(path, parts[0].metadata)
    except (KeyError, TypeError, ValueError, ZeroDivisionError) as error:
        raise NotForChatError(f"{path} does not describe a language model") from error
    fingerprint = hashlib.sha256(b"".join(part.digest for part in parts)).hexdigest()[:32]
    return Inspection(paths[0], sum(part.size for part in parts), fingerprint, header)


def part_paths(path: Path) -> list[Path]:
    """All the files of a model, which are several when it is split."""
    return _part_paths(path, _read_part(path).metadata.get("split.count", 1))


def _part_paths(path: Path, count: object) -> list[Path]:
    if count in (0, 1):
        return [path]
    match = _SPLIT_NAME.fullmatch(path.name)
    if not match or int(match[2]) != count:
        raise BadModelError(
            f"{path} is one of {count} parts, but is not named like one",
            "give the parts back their names, which end like -00001-of-00002.gguf",
        )
    return [path.with_name(f"{match[1]}-{n + 1:05}-of-{match[2]}.gguf") for n in range(int(match[2]))]


def _header(path: Path, metadata: dict[str, Any]) -> Header:
    architecture = metadata["general.architecture"]
    shape = {key.removeprefix(f"{architecture}."): value for key, value in metadata.items()}
    layers, vocabulary = int(shape["block_count"]), len(metadata["tokenizer.ggml.tokens"])
    template = metadata.get("tokenizer.chat_template")
    if not isinstance(template, str) or not template.strip():
        if "pooling_type" in shape:
            raise NotForChatError(f"{path} is an embedder")
        raise BadModelError(
            f"{path} has no chat template", "use the chat or instruct version of the model, not the base one"
        )
    context = int(shape["context_length"])
    return Header(architecture, template, context, layers, vocabulary, _kv_bytes(shape, layers))


def _kv_bytes(shape: dict[str, Any], layers: int) -> int:
    def per_layer(value: Any) -> list[int]:
        return value if isinstance(value, list) else [int(value)] * min(layers, _LONGEST_KEPT_ARRAY)

    heads = shape.get("attention.head_count", 0)
    if not (most_heads := max(per_layer(heads))):
        return 0  # A recurrent model's state does not grow.
    head_size = shape["embedding_length"] // most_heads
    key, value = shape.get("attention.key_length", head_size), shape.get("attention.value_length", head_size)
    # Gemma 4 has narrower heads in its layers with a sliding window, and its last layers have no cache of their own.
    narrow = shape.get("attention.key_length_swa", key) + shape.get("attention.value_length_swa", value)
    slides = per_layer(shape.get("attention.sliding_window_pattern", 0))
    widths = [narrow if is_sliding else key + value for is_sliding in slides]
    own = layers - shape.get("attention.shared_kv_layers", 0)
    # A hybrid model either gives its recurrent layers no heads, or says how often a layer attends.
    interval = shape.get("full_attention_interval", 1)
    caches = list(zip(widths, per_layer(shape.get("attention.head_count_kv", heads)), strict=False))
    return int(2 * sum(width * count for width, count in caches[interval - 1 : own : interval]))


def _read_part(path: Path) -> _Part:
    try:
        if path.exists() and not path.is_file():
            raise BadModelError(f"{path} is not a file", "give the path of a .gguf file")
        with path.open("rb") as file:
            if file.read(4) != b"GGUF":
                raise BadModelError(f"{path} is not a GGUF file", "use a model in llama.cpp's GGUF format")
            with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
                return _parse(path, data)
    except FileNotFoundError as error:
        raise BadModelError(f"The model file {path} is missing", "check the path") from error
    except OSError as error:
        raise BadModelError(f"Cannot read {path} ({error.strerror})", "check its path and permissions") from error
    except (struct.error, KeyError, TypeError, ValueError, OverflowError, ZeroDivisionError) as error:
        raise BadModelError(f"{path} is cut off or damaged in its header") from error


def _parse(path: Path, data: mmap.mmap) -> _Part:
    cursor = _Cursor(data, 4)
    if (version := cursor.number("I")) not in (2, 3):
        raise BadModelError(f"{path} is GGUF version {version}", "use a little-endian file of version 2 or 3")
    tensors, keys = cursor.count(), cursor.count()
    metadata: dict[str, Any] = {}
    for _ in range(keys):
        key = cursor.string()
        if not key:
            raise ValueError("empty key")  # Stops at once in a file that is only zeros from here on.
        metadata[key] = cursor.value(cursor.number("I"))
    weights = max((_tensor_end(cursor) for _ in range(tensors)), default=0)
    start = cursor.offset + -cursor.offset % metadata.get("general.alignment", 32)
    if tensors and len(data) < start + weights:
        missing = format_size(start + weights - len(data))
        raise BadModelError(f"{path} is cut off, {missing} short of {format_size(start + weights)}")
    # Fine-tunes of one model can share their header and size, so the weights are sampled too.
    digest = hashlib.sha256(data[: cursor.offset])
    for offset in range(start, start + weights, weights // _SAMPLES + 1):
        digest.update(data[offset : offset + _SAMPLE_BYTES])
    return _Part(metadata, tensors, len(data), digest.digest())


def _tensor_end(cursor: "_Cursor") -> int:
    from gguf.constants import GGML_QUANT_SIZES  # The package imports numpy.

    name, dimensions = cursor.string(), cursor.number("I")
    if not name or dimensions > 4:
        raise ValueError("not a tensor")
    elements = math.prod(cursor.number("Q") for _ in range(dimensions))
    # For a type newer than the gguf library, only the tensor's first byte can be accounted for.
    block, block_bytes = GGML_QUANT_SIZES.get(cursor.number("I"), (elements, 1))
    return int(cursor.number("Q") + elements // block * block_bytes)


@dataclass
class _Cursor:
    data: mmap.mmap
    offset: int

    def number(self, code: str) -> Any:
        (value,) = struct.unpack_from("<" + code, self.data, self.offset)
        self.offset += struct.calcsize("<" + code)
        return value

    def count(self) -> int:
        count: int = self.number("Q")
        if count > min(len(self.data) - self.offset, 1 << 25):
            raise ValueError("more than the file can hold")
        return count

    def string(self) -> str:
        length = self.count()
        self.offset += length
        return self.data[self.offset - length : self.offset].decode(errors="replace")

    def value(self, kind: int) -> object:
        if kind == _STRING:
            return self.string()
        if kind != _ARRAY:
            return self.number(_SCALARS[kind])
        kind, count = self.number("I"), self.count()
        if kind == _STRING:
            self._skip_strings(count)
        elif count > _LONGEST_KEPT_ARRAY:
            self.offset += count * struct.calcsize("<" + _SCALARS[kind])
        else:
            return [self.number(_SCALARS[kind]) for _ in range(count)]
        return range(count)  # Only its length is of use.

    def _skip_strings(self, count: int) -> None:
        unpack, data, offset = struct.Struct("<Q").unpack_from, self.data, self.offset
        for _ in range(count):
            offset += 8 + unpack(data, offset)[0]
        self.offset = offset
