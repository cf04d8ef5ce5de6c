"""What the sampler yields."""


class MicroBatch(list[int]):
    """The indices of one micro-batch, and its place in its step."""

    step: int
    """Its optimizer step, from 0 in each epoch."""
    ends_step: bool
    """Whether the optimizer runs after it. That is the same on all ranks."""
    is_filler: bool
    """Whether it runs only to keep the ranks in step. It then repeats a sequence, which must not be trained on."""
    lengths: list[int]
    """The tokens to take from each of its sequences."""
    max_length: int
    """A longer sequence is cut to this."""
    labels: int
    """How many of those tokens have a loss."""
    step_tokens: int
    """The tokens of its step, on all ranks."""
    step_labels: int
    """How many of those have a loss. Divide the sum of the tokens' losses by this."""
    step_micro_batches: int
    """Those of its step on all ranks, fillers aside. Divide a loss that is a mean over one micro-batch by this."""
    loss_scale: int
    """Multiply the loss by this. It is the number of ranks, over which DDP and FSDP average, or 0 for a filler."""
