"""A model of transformers with random weights, and what one micro-batch costs it."""

import json
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.utils import is_flash_attn_2_available

from .. import Error, collate
from .._collate import to_device
from .._native import preset_config

PER_SEQUENCE = "sdpa_per_sequence"


def _attend_per_sequence(module: Any, query: Any, key: Any, value: Any, _mask: Any, **more: Any) -> tuple[Any, None]:
    """Costs Σn², as a varlen kernel does. Plain SDPA masks a packed row, and so costs (Σn)²."""
    lengths = more["cu_seq_lens_q"].diff().tolist()
    parts = zip(*(one.split(lengths, dim=2) for one in (query, key, value)))
    return torch.cat([sdpa_attention_forward(module, *part, None, **more)[0] for part in parts], dim=1), None


transformers.AttentionInterface.register(PER_SEQUENCE, _attend_per_sequence)


class Subject:
    def __init__(self, model: str, device: str | None, dtype: str | None, attention: str | None, recompute: bool):
        self.device = torch.device(device or torch.accelerator.current_accelerator(check_available=True) or "cpu")
        self.is_cpu = self.device.type == "cpu"
        if self.device.index is not None and not self.is_cpu:
            torch.accelerator.set_device_index(self.device)
        self.dtype = dtype or ("float32" if self.is_cpu else "bfloat16")
        has_flash = self.device.type == "cuda" and self.dtype != "float32" and is_flash_attn_2_available()
        self.attention = attention or ("flash_attention_2" if has_flash else PER_SEQUENCE)
        self.recompute = recompute
        with self.device:
            self.model = transformers.AutoModelForCausalLM.from_config(
                _config(model), dtype=getattr(torch, self.dtype), attn_implementation=self.attention
            ).train()
        if recompute:
            self.model.gradient_checkpointing_enable()
        # A step's later micro-batches add to gradients that are there already.
        for weight in self.model.parameters():
            weight.grad = torch.zeros_like(weight)

    def describe(self) -> str:
        name = torch.cuda.get_device_name(self.device) if self.device.type == "cuda" else self.device.type
        return (
            f"{self.model.config.model_type} on {name}: {self.dtype}, {self.attention}, "
            f"recompute {'full' if self.recompute else 'none'}, "
            f"torch {torch.__version__}, transformers {transformers.__version__}"
        )

    def doubts(self, longest: int) -> list[str]:
        window = getattr(self.model.config.get_text_config(), "sliding_window", None) or longest
        ignores_window = self.attention == PER_SEQUENCE and window < longest
        packs_by_mask = self.attention in ("sdpa", "eager")
        return [
            words
            for holds, words in [
                (ignores_window, "This kernel ignores the sliding window. Use flash_attention_2 for that."),
                (packs_by_mask, "This kernel attends over the whole packed row, which the fit has no term for."),
            ]
            if holds
        ]

    def seconds(self, lengths: list[int]) -> float:
        batch = self._batch(lengths)
        self._wait()
        start = time.perf_counter()
        self.model(**batch).loss.backward()
        self._wait()
        return time.perf_counter() - start

    def peak_bytes(self, lengths: list[int]) -> int:
        """Of live tensors, with the weights and their gradients, and with no optimizer state."""
        batch = self._batch(lengths)
        if not self.is_cpu:
            torch.accelerator.reset_peak_memory_stats(self.device)
            self.model(**batch).loss.backward()
            return int(torch.accelerator.max_memory_allocated(self.device))
        # A CPU's allocator keeps no statistics, but it tells the profiler.
        with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU], profile_memory=True) as profile:
            self.model(**batch).loss.backward()
        with tempfile.TemporaryDirectory() as folder:
            profile.export_chrome_trace(str(trace := Path(folder, "trace.json")))
            events = [one["args"] for one in json.loads(trace.read_text())["traceEvents"] if one["name"] == "[memory]"]
        before = events[0]["Total Allocated"] - events[0]["Bytes"]
        resident = sum(2 * weight.nbytes for weight in self.model.parameters())
        return int(resident + max(event["Total Allocated"] for event in events) - before)

    def _batch(self, lengths: list[int]) -> dict[str, Any]:
        vocabulary = self.model.get_input_embeddings().num_embeddings
        batch = collate([torch.randint(vocabulary, (length,)) for length in lengths])
        return to_device(batch, self.device)

    def _wait(self) -> None:
        if not self.is_cpu:
            torch.accelerator.synchronize(self.device)


def _config(model: str) -> Any:
    preset = None if Path(model).exists() else preset_config(model)
    if preset:
        return transformers.AutoConfig.for_model(**json.loads(preset))
    try:
        return transformers.AutoConfig.from_pretrained(model)
    except (OSError, ValueError) as fault:
        advice = "Give a config.json of transformers, or a preset from `flopsheet model --help`."
        raise Error(f"{model} cannot be read: {fault}", advice, "--model") from None


@contextmanager
def explaining_failures() -> Iterator[None]:
    try:
        yield
    except torch.OutOfMemoryError:
        advice = "Lower it, or give --recompute full. The weights and their gradients must fit one device."
        raise Error("The device ran out of memory.", advice, "--capacity") from None
    except Error:
        raise
    # PyTorch asserts that it has the device.
    except (AssertionError, ImportError, IndexError, RuntimeError, ValueError) as fault:
        advice = "Check --device, --attention and --dtype, and that --max-length is within the model's positions."
        raise Error(f"The model cannot run: {fault}\n", advice) from None
