"""The embedder and the reranker. Each is loaded from disk when it is first needed, and given back on `close`."""

import hashlib
import json
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from offline_agent.errors import UserError
from offline_agent.linux.hardware import cpu_limit
from offline_agent.memory.bert import Bert, Floats, is_bert
from offline_agent.memory.models import RERANKER, locate

_MOST_THREADS = 8
_PAIR_TOKENS = 256


class Encoders:
    """Without `hold` only one of the two is in memory at a time, since loading one takes a tenth of a second."""

    def __init__(self, name: str, threads: int | None = None, *, hold: bool = False) -> None:
        self.name, self._hold = name, hold
        self._folder, self._reranker_folder = locate(name), locate(RERANKER)
        self._threads = threads or min(cpu_limit() or _MOST_THREADS, os.cpu_count() or 1, _MOST_THREADS)

    @cached_property
    def identity(self) -> str:
        """Changes with the weights, so that two models' vectors are never compared, whatever their names."""
        with _loading(self._folder), (self._folder / "model.safetensors").open("rb") as file:
            file.seek(file.seek(0, os.SEEK_END) * 3 // 4)
            return hashlib.sha256(file.read(1 << 16)).hexdigest()[:12]

    def embed(self, texts: Sequence[str]) -> Floats:
        """Vectors of length one."""
        self._let_go("_reranker")
        vectors = self._embedder.means(texts)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors

    def rerank(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        if not pairs:
            return []
        self._let_go("_embedder")
        return [float(logit) for logit in self._reranker.logits(pairs)]

    def close(self) -> None:
        vars(self).pop("_reranker", None)
        if isinstance(embedder := vars(self).pop("_embedder", None), SentenceTransformers):
            embedder.close()

    def _let_go(self, name: str) -> None:
        if not self._hold and isinstance(vars(self).get(name), Bert):
            del vars(self)[name]

    @cached_property
    def _embedder(self) -> "Bert | SentenceTransformers":
        with _loading(self._folder):
            tokens = _mean_of_bert(self._folder)
            return Bert(self._folder, tokens, self._threads) if tokens else SentenceTransformers(self._folder)

    @cached_property
    def _reranker(self) -> Bert:
        with _loading(self._reranker_folder):
            return Bert(self._reranker_folder, _PAIR_TOKENS, self._threads)


class SentenceTransformers:
    """Any embedder, in a process of its own: on macOS, torch and FAISS in one process crash it."""

    def __init__(self, folder: Path) -> None:
        if not find_spec("sentence_transformers"):
            raise UserError(
                f"The embedder in {folder} needs sentence-transformers, which is not installed: install offline-agent "
                "with its `embedders` extra, or choose the default with `offline-agent memory embedder`."
            )
        self._folder = folder
        self._child = subprocess.Popen(
            [sys.executable, "-P", str(Path(__file__).with_name("reference.py")), str(folder)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"HF_HUB_OFFLINE": "1"},
        )

    def means(self, texts: Sequence[str]) -> Floats:
        assert self._child.stdin and self._child.stdout
        with suppress(BrokenPipeError):  # its last words are read below
            self._child.stdin.write(json.dumps(list(texts)).encode() + b"\n")
            self._child.stdin.flush()
        reply = json.loads(self._child.stdout.readline() or '"it was stopped"')
        if isinstance(reply, str):
            raise UserError(
                f"sentence-transformers cannot run the model in {self._folder} ({reply}): fetch it again, or choose "
                "another with `offline-agent memory embedder`."
            )
        return np.array(reply, np.float32)

    def close(self) -> None:
        with suppress(BrokenPipeError), self._child:
            self._child.kill()


def _mean_of_bert(folder: Path) -> int:
    """The most tokens that the model takes, if it is one that `Bert` runs exactly. Otherwise zero."""
    modules = json.loads((folder / "modules.json").read_bytes())
    steps = [module["type"].rpartition(".")[2] for module in modules]
    options = folder / "sentence_bert_config.json"
    if steps[:2] != ["Transformer", "Pooling"] or set(steps[2:]) - {"Normalize"} or not options.exists():
        return 0
    pooling = json.loads((folder / modules[1]["path"] / "config.json").read_bytes())
    modes = [name for name, on in pooling.items() if name.startswith("pooling_mode") and on]
    given = json.loads(options.read_bytes())
    plain = modes == ["pooling_mode_mean_tokens"] and not given.get("do_lower_case") and is_bert(folder)
    return int(given.get("max_seq_length") or 0) if plain else 0


@contextmanager
def _loading(folder: Path) -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    except Exception as error:  # tokenizers raises nothing narrower
        raise UserError(
            f"The model in {folder} is damaged ({str(error)[:100]}): delete that folder, and run `offline-agent setup`."
        ) from error
