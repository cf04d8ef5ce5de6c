"""Whether a model keeps packed sequences apart."""

from typing import Any

from ._collate import collate, to_device
from ._errors import warn

# Above the rounding of 16 bits, and far below what another context does.
_MOST_CHANGE = 0.02


def check_packing(model: Any) -> bool:
    """Runs two short rows through a model of transformers, and warns if one sequence can see another.

    Some models ignore the bounds that `collate` gives, and would then train on other gradients.
    If the model is sharded, call it on every rank.
    """
    import torch

    device, was_training = next(model.parameters()).device, model.training
    second = [9, 10, 11, 12]

    def logits_after(first: list[int]) -> Any:
        batch = to_device(collate([first, second]), device)
        del batch["labels"]
        return model(**batch).logits[0, len(first) :].float()

    model.eval()
    try:
        with torch.no_grad():
            one, other = logits_after([1, 2, 3, 4]), logits_after([5, 6, 7, 8])
    finally:
        model.train(was_training)
    is_apart = bool((one - other).norm() <= _MOST_CHANGE * one.norm())
    if not is_apart:
        warn(["This model lets packed sequences see each other. Try flash_attention_2, or do not pack for it."])
    return is_apart
