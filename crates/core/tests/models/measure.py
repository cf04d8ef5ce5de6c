"""Measure a small config in PyTorch, and write the counts into its fixture.

Usage: python measure.py FIXTURE...    (needs torch and transformers)

A fixture is {"config": ...}. The model runs one sequence with random weights. Products with
weights are counted as PyTorch runs them; attention is counted from the scores that its masks leave.
"""

import json
import sys
from pathlib import Path
from typing import Any

import torch
import transformers
from torch.utils._python_dispatch import TorchDispatchMode

TOKENS = 23
aten = torch.ops.aten


class Counter(TorchDispatchMode):
    def __init__(self) -> None:
        super().__init__()
        self.linear = self.scores = self.key_width = self.open_pairs = 0

    def __torch_dispatch__(self, op: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = op(*args, **(kwargs or {}))
        if op.overloadpacket in (aten.mm, aten.addmm):
            left, right = args[-2:]
            self.linear += 2 * left.numel() * right.shape[1]
        elif op.overloadpacket in (aten.bmm, aten.baddbmm):
            if self.open_pairs:
                self.scores += 2 * self.open_pairs * (self.key_width + result.shape[-1])
            self.key_width, self.open_pairs = args[-1].shape[1], 0
        elif op.overloadpacket is aten._softmax and result.dim() == 4:
            self.open_pairs = int((args[0][..., :TOKENS] > -1e30).sum())
        return result


def measure(keys: dict[str, Any]) -> dict[str, int]:
    config = transformers.AutoConfig.for_model(**keys)
    masked = config.model_type == "bert"
    loader = transformers.AutoModelForMaskedLM if masked else transformers.AutoModelForCausalLM
    model = loader.from_config(config, attn_implementation="eager", experts_implementation="eager")
    counts = {"params_total": sum(weights.numel() for weights in model.parameters())}
    with torch.no_grad(), Counter() as counter:
        model.eval()(torch.randint(3, config.vocab_size, (1, TOKENS)), use_cache=False)
    # Llama 4 runs every expert on every token, and an indexer's scores reach no softmax.
    if config.model_type != "llama4_text":
        counts["linear_flops_per_token"] = counter.linear // TOKENS
        if not hasattr(config, "index_topk"):
            counts |= {"tokens": TOKENS, "forward_flops": counter.linear + counter.scores}
    return counts


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:]):
        config = json.loads(path.read_text())["config"]
        path.write_text(json.dumps({"config": config, **measure(config)}, indent=1) + "\n")
