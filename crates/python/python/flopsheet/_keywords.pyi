# Generated from the command's flags by crates/cli/tests/python_types.rs.
from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Any, Literal, Protocol, TypeAlias

from typing_extensions import Required, TypedDict

class _Config(Protocol):
    def to_json_string(self) -> str: ...

class _HasConfig(Protocol):
    @property
    def config(self) -> _Config: ...

Source: TypeAlias = str | bytes | PathLike[str] | Iterable[Any]
Lengths: TypeAlias = Source
Model: TypeAlias = str | bytes | PathLike[str] | Mapping[str, Any] | _Config | _HasConfig

class LengthsKeywords(TypedDict, total=False):
    read_as: str | None
    """How to read the lengths: an id that a refusal offered, or columns, as in length=num_tokens."""
    model_key: str | None
    """Which model to take from a file that holds several, as in actor.model."""

class ModelKeywords(LengthsKeywords, total=False):
    mode: Literal["full", "lora", "forward"] | None
    """Which passes run, and which weights learn [default: full]."""
    recompute: Literal["none", "attention", "full"] | None
    """Activation checkpointing: what the backward pass computes again [default: none]."""
    lora_rank: int | str | None
    """The inner width of each adapter [default: 16]."""
    attention: Literal["document", "row"] | None
    """How far attention reaches in a packed row [default: document]."""
    lora_targets: str | Iterable[int | str] | None
    """The matrices that get an adapter, under LoRA [default: q,v]."""
    freeze: str | Iterable[int | str] | None
    """In full training, the components whose weights do not learn."""
    pad: bool
    """Pad each row to the capacity. The padding costs as much as one more sequence."""
    mtp: bool
    """Run the config's multi-token-prediction modules, and the LM head again for each."""
    block_mask: bool
    """Let the tokens of each conditional image all see each other."""
    timestep_token: bool
    """Put one timestep token before each sample's diffusion tokens."""

class FlopsKeywords(ModelKeywords, total=False):
    cost: str | Iterable[float] | None
    """In place of a model: n tokens cost LINEAR·n + PAIR·n(n+1)/2."""
    capacity: int | str | None
    """The most tokens in one bin: one micro-batch of one rank."""
    overlong: Literal["truncate", "drop", "split", "refuse"] | None
    """What becomes of a sequence above the capacity, or above the max length [default: truncate]."""

class PackKeywords(LengthsKeywords, total=False):
    capacity: Required[int | str]
    """The most tokens in one bin: one micro-batch of one rank."""
    overlong: Literal["truncate", "drop", "split", "refuse"] | None
    """What becomes of a sequence above the capacity, or above the max length [default: truncate]."""
    packer: Literal["best", "ffd", "bfd", "first-fit", "next-fit", "chunk", "pad-to-longest", "none", "llama-factory", "ms-swift", "axolotl", "trl-dataset", "transformers", "group-by-length"] | None
    """How a whole input is packed, as when packing first [default: best]."""
    buffer: int | str | None
    """How many sequences the packer sees at a time. Without it, all of them, or as many as its trainer takes."""
    shuffle: bool
    """Shuffle a list before it is packed. A histogram has no order, and is always shuffled."""
    max_length: int | str | None
    """A limit on a sequence's length that is below the capacity."""
    pad_multiple: int | str | None
    """Padding takes room and costs FLOPs. It stops at the capacity, and chunking pads none [default: 1]."""
    seed: int | str | None
    """Shuffles a histogram or a distribution, and bins that were packed first. A list keeps its order, unless it is shuffled before packing [default: 0]."""
    assignment: bool
    """Also list the input indices in each bin."""

class CountKeywords(LengthsKeywords, total=False):
    convention: Required[Literal["exact", "6n", "hf-trainer", "kaplan", "palm", "chinchilla", "megatron-2021", "megatron", "torchtitan", "verl", "prime-rl", "prime-rl-packing", "sum-of-squares", "hyper-parallel", "hyper-parallel-square", "open-instruct", "open-instruct-2025", "areal", "deepspeed", "deepspeed-fixed"]]
    """Whose way to count."""
    input: Required[Source]
    """A JSON object such as {"seqlens": [4096, 512]}, in a file or - for standard input."""

class ImportKeywords(LengthsKeywords, total=False):
    device: Literal["v100-sxm", "a100-40-pcie", "a100-40-sxm", "a100-80-pcie", "a100-80-sxm", "a800-pcie", "a800-sxm", "a40", "a6000", "h100-sxm", "h100-pcie", "h100-nvl", "h800-sxm", "h800-pcie", "h20", "h200-sxm", "h200-nvl", "gh200-96", "b200", "gb200", "b300", "gb300", "l4", "l20", "l40", "l40s", "rtx-4090", "rtx-5090", "rtx-pro-6000", "rtx-pro-6000-server", "mi250x", "mi300x", "mi325x", "mi350x", "mi355x", "tpu-v4", "tpu-v5e", "tpu-v5p", "tpu-v6e", "tpu-v7", "ascend-910b", "gaudi2", "gaudi3", "trainium2", "other"] | None
    """What the job runs on. `flopsheet mfu --help` lists the devices."""

class RunKeywords(LengthsKeywords, total=False):
    svg: str | PathLike[str] | None
    """Also write the view's charts into this folder."""
    max_idle: float | str | None
    """Exit with 3 if ranks idle more than this, on average over the planned steps, or if a plan breaks a rule."""
    must_fit: bool
    """Exit with 3 if the job does not fit in the device's memory. It plans up to 1,024 steps for that."""

class MfuKeywords(ModelKeywords, total=False):
    capacity: int | str | None
    """The length of a packed row, for tools that know only that [default: the longest document]."""
    precision: Literal["bf16", "fp16", "fp8", "tf32", "fp32", "fp4"] | None
    """The number format of the matrix products [default: bf16]."""
    bandwidth_gb_s: float | str | None
    """One GPU's memory bandwidth, which limits generation, small products and the work between products. The default is the device's."""
    memory_gib: float | str | None
    """The memory that a process sees on one GPU. The default is the device's."""
    gpus_per_node: int | str | None
    """The GPUs that share NVLink or its like. The default is 8, or 72 for GB200 and GB300, or a TPU's pod."""
    link_gb_s: float | str | None
    """The links within a node: the bus bandwidth of a large all-gather, as nccl-tests prints it. That is about 70% of their nominal rate in one direction. The default is the device's."""
    network_gbit: float | str | None
    """The network between nodes, for each GPU. The default is 400 for Hopper and Blackwell, and otherwise 200."""
    anchor: float | str | None
    """How many times the estimate a step really takes on your cluster. One measured step time gives it."""
    sharding: Literal["ddp", "zero1", "zero2", "zero3"] | None
    """What is sharded over the ranks. It decides when they wait, unless that is given too."""
    stack: Literal["pytorch", "megatron"] | None
    """The framework, which decides how much communication is hidden [default: pytorch]."""
    attention_kernel: Literal["triton", "flash2", "flash3", "cudnn"] | None
    """The attention kernel. The default is flash2, or cudnn on Blackwell."""
    fusion: Literal["none", "some", "full"] | None
    """How much of the work between matrix products is fused [default: some]."""
    optimizer: Literal["adamw", "adamw-offload", "sgd"] | None
    """What updates the weights [default: adamw]."""
    loss: Literal["plain", "chunked"] | None
    """Whether the logits of a whole micro-batch exist at once [default: plain]."""
    master_weights: Literal["fp32", "bf16"] | None
    """The number format of trained weights, their gradients and the optimizer's state [default: fp32]."""
    frozen_weights: Literal["bf16", "4bit"] | None
    """The number format of the layers' weights that do not learn [default: bf16]."""
    gpus: Required[int | str]
    """All the job's GPUs."""
    seq_len: int | str | None
    """The length of every row, taken as one document. Without it, the rows are packed from the job's lengths."""
    step_rows: int | str | None
    """The packed rows of one step, over all replicas and micro-batches."""
    step_tokens: int | str | None
    """The tokens of one step, over all replicas and micro-batches. Give these or the rows."""
    reported: float | str | None
    """The MFU that a dashboard shows, to explain."""
    model_parallel: int | str | None
    """The ways that each layer is split. A token counts once, however it is split [default: 1]."""
    pp: int | str | None
    """The stages that the layers are dealt to. A token counts once, however it is split [default: 1]."""
    cp: int | str | None
    """The ways that each sequence is split. A token counts once, however it is split [default: 1]."""
    real_percent: float | str | None
    """How many of the tokens that are run are not padding [default: 100]."""
    micro_batch: int | str | None
    """Sequences in one pass of one replica. A packed row holds many [default: 1]."""
    accumulation: int | str | None
    """The micro-batches of one replica in one step [default: 1]."""
    percent_of_peak: float | str | None
    """An assumed MFU, to forecast a step time and GPU-hours from [default: 40]."""
    tokens_per_second: float | str | None
    """For the whole job, each token once."""
    tokens_per_second_per_gpu: float | str | None
    """The whole job's, over all its GPUs."""
    step_seconds: float | str | None
    """One optimizer step, with all its micro-batches."""
    timers_ms: str | Iterable[float] | None
    """Forward, backward and optimizer time, each over all of a step's micro-batches."""
    device: Required[str]
    """The GPU, which gives the peak and the bandwidth. With one, a step's time and memory are estimated from its operations. For one that is not listed, choose `other` and give its figures."""
    peak_tflops: float | str | None
    """One GPU's dense peak, without structured sparsity. The default is the device's, or else 989."""
    tool: str | None
    """The convention of the tool that logged it."""

class TuneKeywords(ModelKeywords, total=False):
    price: float | str | None
    """What one GPU costs for an hour, in any currency."""
    token_budget: float | str | None
    """Hours and cost are for so many tokens. The default is one epoch."""
    shorter_lengths: str | Iterable[int | str] | None
    """Up to four max lengths that lose tokens, each to be set against the hours that it saves."""
    capacity: int | str | None
    """The most tokens in one bin: one micro-batch of one rank."""
    ranks: int | str | None
    """Data-parallel replicas, not GPUs: 64 GPUs with tensor parallel 8 are 8 ranks."""
    gpus_per_rank: int | str | None
    """Tensor × context × pipeline parallel, which is its default. Alone, it is taken as tensor parallel."""
    overlong: Literal["truncate", "drop", "split", "refuse"] | None
    """What becomes of a sequence above the capacity, or above the max length [default: truncate]."""
    pack_first: bool
    """Pack the whole dataset, shuffle the bins, and deal some to each rank. Otherwise each step's sequences are packed and balanced, as in RL."""
    strategy: Literal["prime-rl", "best", "best-plus-one", "verl", "verl-strict", "areal", "areal-kk", "slime", "slime-round-robin", "nemo-rl", "trl", "multipack", "hyper-parallel", "hyper-parallel-window", "openrlhf"] | None
    """Whose pipeline makes the plan [default: prime-rl]."""
    balance_by: Literal["own", "flops", "n2", "tokens", "n2-padded", "custom", "column", "time", "estimate"] | None
    """The cost that the strategy evens out [default: own]."""
    packer: Literal["best", "ffd", "bfd", "first-fit", "next-fit", "chunk", "pad-to-longest", "none", "llama-factory", "ms-swift", "axolotl", "trl-dataset", "transformers", "group-by-length"] | None
    """How a whole input is packed, as when packing first [default: best]."""
    buffer: int | str | None
    """How many sequences the packer sees at a time. Without it, all of them, or as many as its trainer takes."""
    shuffle: bool
    """Shuffle a list before it is packed. A histogram has no order, and is always shuffled."""
    mini_batches: int | str | None
    """The optimizer updates that verl spends a step in: train_batch_size ÷ ppo_mini_batch_size [default: 1]."""
    custom_cost: str | Iterable[float] | None
    """Your own cost to balance by: n tokens are taken to cost a·n + b·n²."""
    micro_batches: int | str | None
    """For best, hyper-parallel and packing first. Without it, as many as the step's sequences need."""
    sync: Literal["microbatch", "step"] | None
    """When ranks wait for each other. The default follows from the sharding, or else is microbatch."""
    max_length: int | str | None
    """A limit on a sequence's length that is below the capacity."""
    pad_multiple: int | str | None
    """Padding takes room and costs FLOPs. It stops at the capacity, and chunking pads none [default: 1]."""
    steps: int | str | None
    """The most steps to plan, or all for a whole epoch [default: 64]."""
    seed: int | str | None
    """Shuffles a histogram or a distribution, and bins that were packed first. A list keeps its order, unless it is shuffled before packing [default: 0]."""
    measured_step_seconds: float | str | None
    """What a step of this job takes on your cluster, on average. It gives the anchor."""
    precision: Literal["bf16", "fp16", "fp8", "tf32", "fp32", "fp4"] | None
    """The number format of the matrix products [default: bf16]."""
    peak_tflops: float | str | None
    """One GPU's dense peak, without structured sparsity. The default is the device's, or else 989."""
    percent_of_peak: float | str | None
    """How much of the peak a GPU reaches while it is not waiting, for a plan with no device and for an RL step [default: 40]."""
    bandwidth_gb_s: float | str | None
    """One GPU's memory bandwidth, which limits generation, small products and the work between products. The default is the device's."""
    memory_gib: float | str | None
    """The memory that a process sees on one GPU. The default is the device's."""
    gpus_per_node: int | str | None
    """The GPUs that share NVLink or its like. The default is 8, or 72 for GB200 and GB300, or a TPU's pod."""
    link_gb_s: float | str | None
    """The links within a node: the bus bandwidth of a large all-gather, as nccl-tests prints it. That is about 70% of their nominal rate in one direction. The default is the device's."""
    network_gbit: float | str | None
    """The network between nodes, for each GPU. The default is 400 for Hopper and Blackwell, and otherwise 200."""
    anchor: float | str | None
    """How many times the estimate a step really takes on your cluster. One measured step time gives it."""
    tp: int | str | None
    """The GPUs that share each matrix. The default is 1, or the GPUs per rank if nothing else splits a rank."""
    cp: int | str | None
    """The shards that each micro-batch is cut into. The capacity is still that of all of them [default: 1]."""
    pp: int | str | None
    """The stages that the layers are dealt to [default: 1]."""
    ep: int | str | None
    """The GPUs that each layer's experts are spread over, among those that the job already has [default: 1]."""
    cp_layout: Literal["contiguous", "zigzag-row", "zigzag-document", "ulysses", "dynamic"] | None
    """Which tokens each shard holds. The default follows the trainer."""
    cp_exchange: Literal["all-gather", "ring"] | None
    """How shards get each other's keys. The default is a ring on Megatron, and otherwise an all-gather."""
    pp_schedule: Literal["gpipe", "1f1b", "interleaved", "zero-bubble"] | None
    """The order of each stage's passes. The default is 1f1b, or interleaved with virtual stages."""
    virtual_stages: int | str | None
    """The chunks of layers on each stage [default: 1]."""
    pp_split: str | Iterable[int | str] | None
    """The layers of each chunk, from the embedding to the head. The default is torchtitan's split."""
    pp_group: int | str | None
    """The micro-batches that pass one chunk before a stage turns to its next. The default is the least that runs."""
    sharding: Literal["ddp", "zero1", "zero2", "zero3"] | None
    """What is sharded over the ranks. It decides when they wait, unless that is given too."""
    shard_group: int | str | None
    """The GPUs that one copy of the state is sharded over, as in HSDP. The default is all that hold the same weights."""
    stack: Literal["pytorch", "megatron"] | None
    """The framework, which decides how much communication is hidden [default: pytorch]."""
    attention_kernel: Literal["triton", "flash2", "flash3", "cudnn"] | None
    """The attention kernel. The default is flash2, or cudnn on Blackwell."""
    fusion: Literal["none", "some", "full"] | None
    """How much of the work between matrix products is fused [default: some]."""
    optimizer: Literal["adamw", "adamw-offload", "sgd"] | None
    """What updates the weights [default: adamw]."""
    loss: Literal["plain", "chunked"] | None
    """Whether the logits of a whole micro-batch exist at once [default: plain]."""
    master_weights: Literal["fp32", "bf16"] | None
    """The number format of trained weights, their gradients and the optimizer's state [default: fp32]."""
    frozen_weights: Literal["bf16", "4bit"] | None
    """The number format of the layers' weights that do not learn [default: bf16]."""
    threads: int | str | None
    """How many threads search. The answer does not depend on it [default: all cores]."""
    device: Required[str]
    """The GPU, which gives the peak and the bandwidth. With one, a step's time and memory are estimated from its operations. For one that is not listed, choose `other` and give its figures."""
    batch: Required[int | str]
    """The global batch, over all ranks. Without it, all the lengths are one step."""
    gpus: int | str | None
    """How many GPUs train. With --capacity, the default is your job's."""
    trainer: Literal["verl", "slime", "prime-rl", "nemo-rl", "trl", "axolotl", "llama-factory", "ms-swift", "megatron", "torchtitan"] | None
    """Whose settings are searched. The default is verl, or with --capacity your job's."""

class BalanceKeywords(ModelKeywords, total=False):
    cost: str | Iterable[float] | None
    """In place of a model: n tokens cost LINEAR·n + PAIR·n(n+1)/2."""
    timings: Source | None
    """Measured micro-batches to fit a time to, as for calibrate. They make time the default of --score-by."""
    capacity: Required[int | str]
    """The most tokens in one bin: one micro-batch of one rank."""
    ranks: Required[int | str]
    """Data-parallel replicas, not GPUs: 64 GPUs with tensor parallel 8 are 8 ranks."""
    gpus_per_rank: int | str | None
    """Tensor × context × pipeline parallel, which is its default. Alone, it is taken as tensor parallel."""
    overlong: Literal["truncate", "drop", "split", "refuse"] | None
    """What becomes of a sequence above the capacity, or above the max length [default: truncate]."""
    strategy: Literal["prime-rl", "best", "best-plus-one", "verl", "verl-strict", "areal", "areal-kk", "slime", "slime-round-robin", "nemo-rl", "trl", "multipack", "hyper-parallel", "hyper-parallel-window", "openrlhf"] | None
    """Whose pipeline makes the plan [default: prime-rl]."""
    balance_by: Literal["own", "flops", "n2", "tokens", "n2-padded", "custom", "column", "time", "estimate"] | None
    """The cost that the strategy evens out [default: own]."""
    custom_cost: str | Iterable[float] | None
    """Your own cost to balance by: n tokens are taken to cost a·n + b·n²."""
    micro_batches: int | str | None
    """For best, hyper-parallel and packing first. Without it, as many as the step's sequences need."""
    score_by: Literal["flops", "time"] | None
    """What plans are scored by [default: flops]."""
    sync: Literal["microbatch", "step"] | None
    """When ranks wait for each other. The default follows from the sharding, or else is microbatch."""
    max_length: int | str | None
    """A limit on a sequence's length that is below the capacity."""
    pad_multiple: int | str | None
    """Padding takes room and costs FLOPs. It stops at the capacity, and chunking pads none [default: 1]."""
    device: str | None
    """The GPU, which gives the peak and the bandwidth. With one, a step's time and memory are estimated from its operations. For one that is not listed, choose `other` and give its figures."""
    precision: Literal["bf16", "fp16", "fp8", "tf32", "fp32", "fp4"] | None
    """The number format of the matrix products [default: bf16]."""
    bandwidth_gb_s: float | str | None
    """One GPU's memory bandwidth, which limits generation, small products and the work between products. The default is the device's."""
    memory_gib: float | str | None
    """The memory that a process sees on one GPU. The default is the device's."""
    gpus_per_node: int | str | None
    """The GPUs that share NVLink or its like. The default is 8, or 72 for GB200 and GB300, or a TPU's pod."""
    link_gb_s: float | str | None
    """The links within a node: the bus bandwidth of a large all-gather, as nccl-tests prints it. That is about 70% of their nominal rate in one direction. The default is the device's."""
    network_gbit: float | str | None
    """The network between nodes, for each GPU. The default is 400 for Hopper and Blackwell, and otherwise 200."""
    tp: int | str | None
    """The GPUs that share each matrix. The default is 1, or the GPUs per rank if nothing else splits a rank."""
    cp: int | str | None
    """The shards that each micro-batch is cut into. The capacity is still that of all of them [default: 1]."""
    pp: int | str | None
    """The stages that the layers are dealt to [default: 1]."""
    ep: int | str | None
    """The GPUs that each layer's experts are spread over, among those that the job already has [default: 1]."""
    cp_layout: Literal["contiguous", "zigzag-row", "zigzag-document", "ulysses", "dynamic"] | None
    """Which tokens each shard holds. The default follows the trainer."""
    cp_exchange: Literal["all-gather", "ring"] | None
    """How shards get each other's keys. The default is a ring on Megatron, and otherwise an all-gather."""
    pp_schedule: Literal["gpipe", "1f1b", "interleaved", "zero-bubble"] | None
    """The order of each stage's passes. The default is 1f1b, or interleaved with virtual stages."""
    virtual_stages: int | str | None
    """The chunks of layers on each stage [default: 1]."""
    pp_split: str | Iterable[int | str] | None
    """The layers of each chunk, from the embedding to the head. The default is torchtitan's split."""
    pp_group: int | str | None
    """The micro-batches that pass one chunk before a stage turns to its next. The default is the least that runs."""
    sharding: Literal["ddp", "zero1", "zero2", "zero3"] | None
    """What is sharded over the ranks. It decides when they wait, unless that is given too."""
    shard_group: int | str | None
    """The GPUs that one copy of the state is sharded over, as in HSDP. The default is all that hold the same weights."""
    stack: Literal["pytorch", "megatron"] | None
    """The framework, which decides how much communication is hidden [default: pytorch]."""
    attention_kernel: Literal["triton", "flash2", "flash3", "cudnn"] | None
    """The attention kernel. The default is flash2, or cudnn on Blackwell."""
    fusion: Literal["none", "some", "full"] | None
    """How much of the work between matrix products is fused [default: some]."""
    optimizer: Literal["adamw", "adamw-offload", "sgd"] | None
    """What updates the weights [default: adamw]."""
    loss: Literal["plain", "chunked"] | None
    """Whether the logits of a whole micro-batch exist at once [default: plain]."""
    master_weights: Literal["fp32", "bf16"] | None
    """The number format of trained weights, their gradients and the optimizer's state [default: fp32]."""
    frozen_weights: Literal["bf16", "4bit"] | None
    """The number format of the layers' weights that do not learn [default: bf16]."""
    peak_tflops: float | str | None
    """One GPU's dense peak, without structured sparsity. The default is the device's, or else 989."""

class PlanKeywords(BalanceKeywords, total=False):
    batch: int | str | None
    """The global batch, over all ranks. Without it, all the lengths are one step."""
    pack_first: bool
    """Pack the whole dataset, shuffle the bins, and deal some to each rank. Otherwise each step's sequences are packed and balanced, as in RL."""
    packer: Literal["best", "ffd", "bfd", "first-fit", "next-fit", "chunk", "pad-to-longest", "none", "llama-factory", "ms-swift", "axolotl", "trl-dataset", "transformers", "group-by-length"] | None
    """How a whole input is packed, as when packing first [default: best]."""
    buffer: int | str | None
    """How many sequences the packer sees at a time. Without it, all of them, or as many as its trainer takes."""
    shuffle: bool
    """Shuffle a list before it is packed. A histogram has no order, and is always shuffled."""
    mini_batches: int | str | None
    """The optimizer updates that verl spends a step in: train_batch_size ÷ ppo_mini_batch_size [default: 1]."""
    steps: int | str | None
    """The most steps to plan, or all for a whole epoch [default: 64]."""
    seed: int | str | None
    """Shuffles a histogram or a distribution, and bins that were packed first. A list keeps its order, unless it is shuffled before packing [default: 0]."""
    measured_step_seconds: float | str | None
    """What a step of this job takes on your cluster, on average. It gives the anchor."""
    percent_of_peak: float | str | None
    """How much of the peak a GPU reaches while it is not waiting, for a plan with no device and for an RL step [default: 40]."""
    anchor: float | str | None
    """How many times the estimate a step really takes on your cluster. One measured step time gives it."""
    trace: str | PathLike[str] | None
    """Also write the first step as a trace that opens in Perfetto. It needs a device."""

class CompareKeywords(BalanceKeywords, total=False):
    batch: int | str | None
    """The global batch, over all ranks. Without it, all the lengths are one step."""
    pack_first: bool
    """Pack the whole dataset, shuffle the bins, and deal some to each rank. Otherwise each step's sequences are packed and balanced, as in RL."""
    packer: Literal["best", "ffd", "bfd", "first-fit", "next-fit", "chunk", "pad-to-longest", "none", "llama-factory", "ms-swift", "axolotl", "trl-dataset", "transformers", "group-by-length"] | None
    """How a whole input is packed, as when packing first [default: best]."""
    buffer: int | str | None
    """How many sequences the packer sees at a time. Without it, all of them, or as many as its trainer takes."""
    shuffle: bool
    """Shuffle a list before it is packed. A histogram has no order, and is always shuffled."""
    mini_batches: int | str | None
    """The optimizer updates that verl spends a step in: train_batch_size ÷ ppo_mini_batch_size [default: 1]."""
    steps: int | str | None
    """The most steps to plan, or all for a whole epoch [default: 64]."""
    seed: int | str | None
    """Shuffles a histogram or a distribution, and bins that were packed first. A list keeps its order, unless it is shuffled before packing [default: 0]."""
    measured_step_seconds: float | str | None
    """What a step of this job takes on your cluster, on average. It gives the anchor."""
    percent_of_peak: float | str | None
    """How much of the peak a GPU reaches while it is not waiting, for a plan with no device and for an RL step [default: 40]."""
    anchor: float | str | None
    """How many times the estimate a step really takes on your cluster. One measured step time gives it."""
    parts: str | Iterable[int | str] | None
    """The parts to work out [default: verdict,strategies]."""
    proxy: Literal["own", "flops", "n2", "tokens", "n2-padded", "custom", "column", "time", "estimate"] | None
    """The cost that the verdict and the sweeps are about [default: n2]."""
    max_lengths: str | Iterable[int | str] | None
    """Up to four, for the fine-tuning table. The default is a quarter, a half and all of what the data needs."""
    capacities: str | Iterable[int | str] | None
    """Up to four, for the fine-tuning table. The default is half the capacity, and all of it."""
    packers: str | Iterable[int | str] | None
    """The packers of the fine-tuning table [default: bfd,chunk,pad-to-longest,none]."""
    savings_against: Literal["prime-rl", "best", "best-plus-one", "verl", "verl-strict", "areal", "areal-kk", "slime", "slime-round-robin", "nemo-rl", "trl", "multipack", "hyper-parallel", "hyper-parallel-window", "openrlhf"] | None
    """The strategy that the others' savings are measured against. The default is the job's own."""
