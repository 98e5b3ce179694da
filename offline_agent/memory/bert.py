"""BERT's forward pass in numpy, on a model's own files. Importing torch to do this takes nine seconds and 450 MB."""

import json
import math
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits
from tokenizers import Encoding, Tokenizer

Floats = NDArray[np.float32]
_LONGEST_HEADER = 1 << 20
_BATCH_TOKENS = 384  # a layer's activations then stay in the processor's cache


def is_bert(folder: Path) -> bool:
    config = json.loads((folder / "config.json").read_bytes())
    traits = config.get("model_type"), config.get("hidden_act"), config.get("position_embedding_type", "absolute")
    return traits == ("bert", "gelu", "absolute")


class Bert:
    def __init__(self, folder: Path, max_tokens: int, threads: int) -> None:
        self._config = json.loads((folder / "config.json").read_bytes())
        self._threads = threads
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(min(max_tokens, self._config["max_position_embeddings"]))
        self._weights = dict(_tensors(folder / "model.safetensors"))

    def means(self, texts: Sequence[str]) -> Floats:
        """For each text, the mean of its tokens' vectors."""
        return self._map([self._tokenizer.encode(text) for text in texts], lambda tokens: tokens.mean(axis=0))

    def logits(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        """A cross-encoder's verdict on each query with its text."""

        def classify(tokens: Floats) -> Floats:
            return self._dense(np.tanh(self._dense(tokens[0], "pooler.dense")), "classifier")

        return self._map([self._tokenizer.encode(*pair) for pair in pairs], classify)[:, 0]

    def _map(self, texts: Sequence[Encoding], pool: Callable[[Floats], Floats]) -> Floats:
        def work(batch: list[Encoding]) -> list[Floats]:
            return [pool(tokens) for tokens in self._forward(batch)]

        # BLAS would start a thread for each core of the host, whatever the caps, and they spin while they wait.
        with threadpool_limits(1, "blas"), ThreadPoolExecutor(self._threads) as workers:
            return np.stack([row for rows in workers.map(work, _batches(texts)) for row in rows])

    def _forward(self, batch: list[Encoding]) -> list[Floats]:
        """The texts lie end to end, so nothing is spent on padding. Only attention takes them one by one."""
        ends = np.cumsum([len(text.ids) for text in batch])[:-1]
        lookups = {
            "word": np.concatenate([text.ids for text in batch]),
            "token_type": np.concatenate([text.type_ids for text in batch]),
            "position": np.concatenate([np.arange(len(text.ids)) for text in batch]),
        }
        x = np.sum([self._weights[f"embeddings.{name}_embeddings.weight"][ids] for name, ids in lookups.items()], 0)
        x = self._norm(x, "embeddings")
        for number in range(self._config["num_hidden_layers"]):
            at = f"encoder.layer.{number}"
            parts = (np.split(self._dense(x, f"{at}.attention.self.{p}"), ends) for p in ("query", "key", "value"))
            attended = np.concatenate([self._attend(*text) for text in zip(*parts, strict=True)])
            x = self._norm(x + self._dense(attended, f"{at}.attention.output.dense"), f"{at}.attention.output")
            wide = _gelu(self._dense(x, f"{at}.intermediate.dense"))
            x = self._norm(x + self._dense(wide, f"{at}.output.dense"), f"{at}.output")
        return np.split(x, ends)

    def _attend(self, query: Floats, key: Floats, value: Floats) -> Floats:
        shape = (len(query), self._config["num_attention_heads"], -1)
        q, k, v = (part.reshape(shape).transpose(1, 0, 2) for part in (query, key, value))
        scores = (q * q.shape[-1] ** -0.5) @ k.transpose(0, 2, 1)
        scores -= scores.max(axis=-1, keepdims=True)
        np.exp(scores, out=scores)
        mixed: Floats = (scores @ v) / scores.sum(axis=-1, keepdims=True)
        return mixed.transpose(1, 0, 2).reshape(query.shape)

    def _dense(self, x: Floats, name: str) -> Floats:
        y = x @ self._weights[f"{name}.weight"].T
        y += self._weights[f"{name}.bias"]
        return y

    def _norm(self, x: Floats, name: str) -> Floats:
        x -= x.mean(axis=-1, keepdims=True)
        x /= np.sqrt((x * x).mean(axis=-1, keepdims=True) + self._config["layer_norm_eps"])
        x *= self._weights[f"{name}.LayerNorm.weight"]
        x += self._weights[f"{name}.LayerNorm.bias"]
        return x


def _tensors(path: Path) -> Iterator[tuple[str, Floats]]:
    """The vocabulary is mapped and not read: it is half of a small model, and a query touches a few of its rows."""
    with path.open("rb") as file:
        start = 8 + int.from_bytes(file.read(8), "little")
        header = json.loads(file.read(min(start - 8, _LONGEST_HEADER)))
    for name, about in header.items():
        if kind := {"F32": "<f4", "F16": "<f2"}.get(about.get("dtype")):
            shape, offset = tuple(about["shape"]), start + about["data_offsets"][0]
            if "word_embeddings" in name:
                values = np.asarray(np.memmap(path, kind, "r", offset, shape))
            else:
                values = np.fromfile(path, kind, math.prod(shape), offset=offset).reshape(shape)
            yield name.removeprefix("bert."), values.astype(np.float32, copy=False)


def _gelu(x: Floats) -> Floats:
    """The usual approximation, since numpy has no erf. In place, because this is the widest array."""
    y = x * x
    y *= 0.0356774081
    y += 0.7978845608
    y *= x
    np.tanh(y, out=y)
    y += 1
    y *= x
    y *= 0.5
    return y


def _batches(texts: Sequence[Encoding]) -> Iterator[list[Encoding]]:
    batch: list[Encoding] = []
    for text in texts:
        if batch and sum(len(other.ids) for other in batch) + len(text.ids) > _BATCH_TOKENS:
            yield batch
            batch = []
        batch.append(text)
    yield batch
