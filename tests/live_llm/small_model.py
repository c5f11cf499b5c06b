"""Converts SmolLM2-135M-Instruct, from the Hugging Face hub, to the GGUF file that llama.cpp serves."""

import json
from pathlib import Path

import gguf
import numpy as np
import safetensors

from governance.inference.runtime import model_file

REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"


def write_gguf(path: Path) -> None:
    config = json.loads(model_file(REPOSITORY, "config.json").read_bytes())
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    _add_vocabulary(writer)
    _add_tensors(writer, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_vocabulary(writer):
    tokenizer = json.loads(model_file(REPOSITORY, "tokenizer.json").read_bytes())
    vocabulary = tokenizer["model"]["vocab"]
    special = {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    model_file(REPOSITORY, "tokenizer_config.json")  # SpecialVocab reads the chat template from the same folder
    gguf.SpecialVocab(model_file(REPOSITORY, "tokenizer.json").parent, load_merges=True).add_to_gguf(writer)


def _add_tensors(writer, config):
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, stored in safetensors.deserialize(model_file(REPOSITORY, "model.safetensors").read_bytes()):
        raw = np.frombuffer(stored["data"], np.uint8)
        tensor = gguf.dequantize(raw, gguf.GGMLQuantizationType.BF16).reshape(stored["shape"])
        if count := heads.get(name.split(".")[-2]):
            # llama.cpp rotates neighbouring pairs, where the hub's layout rotates the two halves of a head.
            tensor = tensor.reshape(count, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
        kind = gguf.GGMLQuantizationType.Q8_0 if tensor.ndim == 2 else gguf.GGMLQuantizationType.F32
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), gguf.quantize(tensor, kind), raw_dtype=kind)
