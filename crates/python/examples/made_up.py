"""A model and a dataset for the examples. Put your own in their place."""

import random

import torch
from datasets import Dataset
from transformers import LlamaConfig, LlamaForCausalLM

VOCABULARY = 64


def tiny_model() -> LlamaForCausalLM:
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
    return LlamaForCausalLM(LlamaConfig(vocab_size=VOCABULARY, **sizes))


def conversations(count: int = 48) -> Dataset:
    """Each counts upwards, which is easy to learn. The first third is a prompt, and has no loss."""
    draw, rows = random.Random(0), []
    for _ in range(count):
        start, length = draw.randrange(VOCABULARY), min(128, 2 + round(draw.lognormvariate(3, 1)))
        tokens = [(start + place) % VOCABULARY for place in range(length)]
        rows.append({"input_ids": tokens, "labels": [-100] * (length // 3) + tokens[length // 3 :]})
    return Dataset.from_list(rows)
