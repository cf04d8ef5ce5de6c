"""Times the forward and backward pass of packed micro-batches, and records their peak memory.

The model is built from its config, with random weights. `flopsheet calibrate` and the page read the output.
"""

import argparse
import importlib.util
import os
import statistics
import sys
from collections.abc import Callable
from pathlib import Path

from .. import Error
from .._native import whole_number
from ._micro_batches import micro_batches


def main() -> None:
    parser = _options()
    args = parser.parse_args()
    if not all(map(importlib.util.find_spec, ["torch", "transformers"])):
        parser.exit(1, "flopsheet: It needs PyTorch and transformers: pip install torch transformers\n")
    if args.output and not args.output.parent.is_dir():
        parser.error(f"argument --output: There is no folder {args.output.parent}.")
    try:
        text = _measured(args)
    except Error as refusal:
        parser.exit(1, f"flopsheet: {refusal}\n")
    if args.output:
        args.output.write_text(text, encoding="utf-8")
    else:
        sys.stdout.write(text)


def _options() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m flopsheet.measure", description=__doc__)
    add = parser.add_argument
    add("--model", required=True, help="a config.json, its folder, a preset, or a name on the Hugging Face Hub")
    add("--capacity", required=True, type=_at_least(2), help="the most tokens in a micro-batch, such as 16k")
    add("--max-length", type=_at_least(2), help="the longest sequence (default: the capacity)")
    add("--micro-batches", type=_at_least(4), default=32, help="how many to time (default: 32)")
    add("--repeats", type=_at_least(1), default=3, help="each time is the median of so many (default: 3)")
    add("--device", help="PyTorch's name, such as cuda:1 or cpu (default: the accelerator, if there is one)")
    add("--dtype", choices=["bfloat16", "float16", "float32"], help="default: bfloat16, or float32 on a CPU")
    add("--attention", help="a kernel of transformers (default: flash_attention_2, or else SDPA on each sequence)")
    add("--recompute", choices=["none", "full"], default="none", help="activation checkpointing (default: none)")
    add("--seed", type=int, default=0, help="chooses the lengths (default: 0)")
    add("--output", type=Path, help="a file (default: standard output)")
    return parser


def _at_least(least: int) -> Callable[[str], int]:
    def read(text: str) -> int:
        try:
            number = whole_number(text, "")
        except Error as refusal:
            raise argparse.ArgumentTypeError(f"{refusal.problem} {refusal.advice}") from None
        if number < least:
            raise argparse.ArgumentTypeError(f"Give at least {least}.")
        return number

    return read


def _measured(args: argparse.Namespace) -> str:
    # Otherwise the profiler that finds a CPU's peak memory logs each start and stop.
    os.environ.setdefault("KINETO_LOG_LEVEL", "6")
    from ._model import Subject, explaining_failures

    longest = min(args.max_length or args.capacity, args.capacity)
    all_lengths = micro_batches(args.micro_batches, args.capacity, longest, args.seed)
    with explaining_failures():
        subject = Subject(args.model, args.device, args.dtype, args.attention, args.recompute == "full")
        for line in [subject.describe(), *(f"note: {doubt}" for doubt in subject.doubts(longest))]:
            _say(line)
        # This also warms up every shape.
        peaks = [subject.peak_bytes(lengths) for lengths in all_lengths]
        # In rounds, so that a slow spell of the machine does not spoil all times of one micro-batch.
        rounds = []
        for number in range(1, args.repeats + 1):
            _say(f"timing {len(all_lengths)} micro-batches, round {number} of {args.repeats}")
            rounds.append([subject.seconds(lengths) for lengths in all_lengths])
    rows = [
        f"{1e3 * statistics.median(times):.3f},{' '.join(map(str, lengths))},{peak}\n"
        for lengths, peak, times in zip(all_lengths, peaks, zip(*rounds))
    ]
    return f"# {subject.describe()}\nms,lengths,peak_bytes\n{''.join(rows)}"


def _say(line: str) -> None:
    print(f"flopsheet: {line}", file=sys.stderr)


if __name__ == "__main__":
    main()
