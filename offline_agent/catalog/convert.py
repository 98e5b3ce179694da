"""Turning a Llama-family model's safetensors into an unquantized GGUF, one tensor in memory at a time."""

import json
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from gguf.utility import LocalTensor, SafetensorsLocal
from numpy.typing import NDArray

from offline_agent.catalog.progress import Progress
from offline_agent.errors import UserError

_ARCHITECTURES = {"LlamaForCausalLM": gguf.MODEL_ARCH.LLAMA, "SmolLM3ForCausalLM": gguf.MODEL_ARCH.SMOLLM3}
_F32 = gguf.GGMLQuantizationType.F32
# numpy has no bfloat16, and needs none to move the bits.
_STORAGE: dict[str, np.dtype[Any]] = {"BF16": np.dtype("<u2"), "F16": np.dtype("<f2"), "F32": np.dtype("<f4")}
_LLAMA3_SPLIT = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)


def convert(folder: Path, target: Path, name: str, progress: Progress) -> None:
    """Write the model in `folder`, laid out as on the hub, to `target`."""
    try:
        _convert(folder, target, name, progress)
    except (KeyError, IndexError, TypeError, ValueError) as error:
        target.unlink(missing_ok=True)
        raise UserError(
            f"Cannot convert {name} ({error}): get it as a GGUF and run `offline-agent models add PATH`."
        ) from error


def _convert(folder: Path, target: Path, name: str, progress: Progress) -> None:
    config = json.loads((folder / "config.json").read_bytes())
    if (architecture := _ARCHITECTURES.get(config["architectures"][0])) is None:
        raise ValueError(f"{config['architectures'][0]} is not of the Llama family")
    writer = gguf.GGUFWriter(target, gguf.MODEL_ARCH_NAMES[architecture])
    writer.add_name(name)
    _add_shape(writer, config)
    _add_vocabulary(writer, folder, config["vocab_size"])

    tensors = _tensors(folder, gguf.get_tensor_name_map(architecture, config["num_hidden_layers"]))
    for gguf_name, tensor in tensors.items():
        # llama.cpp wants norms and biases in 32 bits; matrices keep the publisher's type.
        kind = _F32 if len(tensor.shape) == 1 else gguf.GGMLQuantizationType[tensor.dtype]
        storage = _STORAGE[kind.name]
        size = int(np.prod(tensor.shape)) * storage.itemsize
        writer.add_tensor_info(gguf_name, tensor.shape, storage, size, raw_dtype=kind)

    heads = {"attn_q": config["num_attention_heads"], "attn_k": _kv_heads(config)}
    done, total = 0, sum(tensor.data_range.size for tensor in tensors.values())
    try:
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        for gguf_name, tensor in tensors.items():
            values = _load(tensor)
            if rotary_heads := heads.get(gguf_name.split(".")[-2]):
                values = _interleave(values, rotary_heads)
            writer.write_tensor_data(values)
            done += tensor.data_range.size
            progress("Converting to GGUF", done, total)
    finally:
        writer.close()


def _kv_heads(config: dict[str, Any]) -> int:
    return int(config.get("num_key_value_heads") or config["num_attention_heads"])


def _add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    rope = config.get("rope_parameters") or config.get("rope_scaling") or {}
    if rope.get("rope_type", rope.get("type", "default")) != "default":
        raise ValueError("it scales its rotary positions")
    if any(rotates == (n % 4 == 0) for n, rotates in enumerate(config.get("no_rope_layers", ()), 1)):
        raise ValueError("llama.cpp expects every fourth layer of a SmolLM3 to have no positions")
    head_size = config.get("head_dim") or config["hidden_size"] // config["num_attention_heads"]
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(_kv_heads(config))
    writer.add_key_length(head_size)
    writer.add_value_length(head_size)
    writer.add_rope_dimension_count(head_size)
    writer.add_rope_freq_base(rope.get("rope_theta") or config.get("rope_theta", 10000.0))
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_vocab_size(config["vocab_size"])


def _add_vocabulary(writer: gguf.GGUFWriter, folder: Path, size: int) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    tokens = [f"[PAD{index}]" for index in range(size)]
    kinds = [gguf.TokenType.UNUSED] * size
    for text, index in tokenizer["model"]["vocab"].items():
        tokens[index], kinds[index] = text, gguf.TokenType.NORMAL
    for added in tokenizer["added_tokens"]:
        tokens[added["id"]] = added["content"]
        kinds[added["id"]] = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(_pre_tokenizer(tokenizer))
    writer.add_token_list(tokens)
    writer.add_token_types(kinds)
    special = gguf.SpecialVocab(folder, load_merges=True, n_vocab=size)
    # Left unsaid, llama.cpp starts every text of a Llama 3 vocabulary with a token that SmolLM3 never saw.
    special.add_special_token.setdefault("bos", False)
    special.add_to_gguf(writer, quiet=True)


def _pre_tokenizer(tokenizer: dict[str, Any]) -> str:
    """llama.cpp's name for the way this tokenizer splits text. A wrong one would garble it quietly."""
    steps = (tokenizer["pre_tokenizer"] or {}).get("pretokenizers", [])
    match steps, tokenizer["model"].get("ignore_merges", False), tokenizer.get("normalizer"):
        case [{"type": "Digits", "individual_digits": True}, {"type": "ByteLevel"}], False, None:
            return "smollm"
        case [{"pattern": {"Regex": split}}, {"type": "ByteLevel"}], True, None if split == _LLAMA3_SPLIT:
            return "llama-bpe"
    raise ValueError("its tokenizer is neither SmolLM's nor Llama 3's")


def _tensors(folder: Path, names: gguf.TensorNameMap) -> dict[str, LocalTensor]:
    tensors = {}
    for shard in sorted(folder.glob("*.safetensors")):
        with SafetensorsLocal(shard) as found:
            for name, tensor in found.items():
                if (gguf_name := names.get_name(name, try_suffixes=(".weight", ".bias"))) is None:
                    raise ValueError(f"it has an unknown tensor, {name}")
                tensors[gguf_name] = tensor
    return tensors


def _load(tensor: LocalTensor) -> NDArray[Any]:
    storage, place = _STORAGE[tensor.dtype], tensor.data_range
    values = np.fromfile(place.filename, storage, place.size // storage.itemsize, offset=place.offset)
    if len(tensor.shape) > 1:
        return values.reshape(tensor.shape)
    return (values.astype("<u4") << 16).view("<f4") if tensor.dtype == "BF16" else values.astype("<f4")


def _interleave(values: NDArray[Any], heads: int) -> NDArray[Any]:
    """transformers rotates row i of a head with row i + half; llama.cpp rotates neighbouring rows."""
    first, second = np.split(np.arange(len(values)).reshape(heads, -1), 2, axis=1)
    return values[np.stack([first, second], axis=-1).ravel()]
