// Generated from the declared inputs by crates/views/tests/suite/typescript.rs.

/** A later release may have more of these. The command's help lists them. */
export type Id = string;

export interface Training {
  /** Which passes run, and which weights learn. */
  mode?: "full" | "lora" | "forward";
  /** Activation checkpointing: what the backward pass computes again. */
  recompute?: "none" | "attention" | "full";
  /** The inner width of each adapter. */
  lora_rank?: number;
  /** How far attention reaches in a packed row. */
  attention?: "document" | "row";
  /** The matrices that get an adapter, under LoRA. */
  lora_targets?: readonly ("q" | "k" | "v" | "o" | "gate" | "up" | "down")[];
  /** In full training, the components whose weights do not learn. */
  frozen?: readonly Id[];
  /** Pad each row to the capacity. The padding costs as much as one more sequence. */
  pad?: boolean;
  /** Run the config's multi-token-prediction modules, and the LM head again for each. */
  mtp?: boolean;
  /** Let the tokens of each conditional image all see each other. */
  block_mask?: boolean;
  /** Put one timestep token before each sample's diffusion tokens. */
  timestep_token?: boolean;
}

export interface Hardware {
  /** The GPU, which gives the peak and the bandwidth. With one, a step's time and memory are estimated from its operations. For one that is not listed, choose `other` and give its figures. */
  device?: Id | null;
  /** The number format of the matrix products. */
  precision?: Id;
  /** One GPU's dense peak, without structured sparsity. The default is the device's, or else 989. */
  peak_tflops?: number;
  /** How much of the peak a GPU reaches while it is not waiting, for a plan with no device and for an RL step. */
  percent_of_peak?: number;
  /** One GPU's memory bandwidth, which limits generation, small products and the work between products. The default is the device's. */
  bandwidth_gb_s?: number | null;
  /** The memory that a process sees on one GPU. The default is the device's. */
  memory_gib?: number | null;
  /** The GPUs that share NVLink or its like. The default is 8, or 72 for GB200 and GB300, or a TPU's pod. */
  gpus_per_node?: number | null;
  /** The links within a node: the bus bandwidth of a large all-gather, as nccl-tests prints it. That is about 70% of their nominal rate in one direction. The default is the device's. */
  link_gb_s?: number | null;
  /** The network between nodes, for each GPU. The default is 400 for Hopper and Blackwell, and otherwise 200. */
  network_gbit?: number | null;
  /** How many times the estimate a step really takes on your cluster. One measured step time gives it. */
  anchor?: number | null;
}

export interface Parallelism {
  /** The GPUs that share each matrix. The default is 1, or the GPUs per rank if nothing else splits a rank. */
  tp?: number | null;
  /** The shards that each micro-batch is cut into. The capacity is still that of all of them. */
  cp?: number;
  /** The stages that the layers are dealt to. */
  pp?: number;
  /** The GPUs that each layer's experts are spread over, among those that the job already has. */
  ep?: number;
  /** Which tokens each shard holds. The default follows the trainer. */
  cp_layout?: Id | null;
  /** How shards get each other's keys. The default is a ring on Megatron, and otherwise an all-gather. */
  cp_exchange?: "all-gather" | "ring" | null;
  /** The order of each stage's passes. The default is 1f1b, or interleaved with virtual stages. */
  pp_schedule?: Id | null;
  /** The chunks of layers on each stage. */
  virtual_stages?: number;
  /** The layers of each chunk, from the embedding to the head. The default is torchtitan's split. */
  pp_split?: readonly number[];
  /** The micro-batches that pass one chunk before a stage turns to its next. The default is the least that runs. */
  pp_group?: number | null;
  /** What is sharded over the ranks. It decides when they wait, unless that is given too. */
  sharding?: "ddp" | "zero1" | "zero2" | "zero3" | null;
  /** The GPUs that one copy of the state is sharded over, as in HSDP. The default is all that hold the same weights. */
  shard_group?: number | null;
}

export interface Software {
  /** The framework, which decides how much communication is hidden. */
  stack?: Id;
  /** The attention kernel. The default is flash2, or cudnn on Blackwell. */
  attention_kernel?: Id | null;
  /** How much of the work between matrix products is fused. */
  fusion?: "none" | "some" | "full";
  /** What updates the weights. */
  optimizer?: Id;
  /** Whether the logits of a whole micro-batch exist at once. */
  loss?: Id;
  /** The number format of trained weights, their gradients and the optimizer's state. */
  master_weights?: Id;
  /** The number format of the layers' weights that do not learn. */
  frozen_weights?: Id;
}

export interface Packing {
  /** The most tokens in one bin: one micro-batch of one rank. */
  capacity: number;
  /** What becomes of a sequence above the capacity, or above the max length. */
  overlong?: "truncate" | "drop" | "split" | "refuse";
  /** How a whole input is packed, as when packing first. */
  packer?: Id;
  /** How many sequences the packer sees at a time. Without it, all of them, or as many as its trainer takes. */
  buffer?: number | null;
  /** Shuffle a list before it is packed. A histogram has no order, and is always shuffled. */
  shuffle?: boolean;
  /** A limit on a sequence's length that is below the capacity. */
  max_length?: number | null;
  /** Padding takes room and costs FLOPs. It stops at the capacity, and chunking pads none. */
  pad_multiple?: number;
  /** Shuffles a histogram or a distribution, and bins that were packed first. A list keeps its order, unless it is shuffled before packing. */
  seed?: number;
}

export interface Settings extends Packing {
  /** The global batch, over all ranks. Without it, all the lengths are one step. */
  batch?: number | null;
  /** Data-parallel replicas, not GPUs: 64 GPUs with tensor parallel 8 are 8 ranks. */
  ranks: number;
  /** Tensor × context × pipeline parallel, which is its default. Alone, it is taken as tensor parallel. */
  gpus_per_rank?: number;
  /** Pack the whole dataset, shuffle the bins, and deal some to each rank. Otherwise each step's sequences are packed and balanced, as in RL. */
  pack_first?: boolean;
  /** Whose pipeline makes the plan. */
  strategy?: Id;
  /** The cost that the strategy evens out. */
  balance_by?: Id;
  /** The optimizer updates that verl spends a step in: train_batch_size ÷ ppo_mini_batch_size. */
  mini_batches?: number;
  /** Your own cost to balance by: n tokens are taken to cost a·n + b·n². */
  custom_cost?: { linear: number; quadratic: number } | null;
  /** For best, hyper-parallel and packing first. Without it, as many as the step's sequences need. */
  micro_batches?: number | null;
  /** What plans are scored by. */
  score_by?: "flops" | "time";
  /** When ranks wait for each other. The default follows from the sharding, or else is microbatch. */
  sync?: "microbatch" | "step";
  /** The most steps to plan, or all for a whole epoch. */
  steps?: number | null;
  /** What a step of this job takes on your cluster, on average. It gives the anchor. */
  measured_step_seconds?: number | null;
  training?: Training;
  hardware?: Hardware;
  parallelism?: Parallelism;
  software?: Software;
}

export interface Goal {
  /** Whose settings are searched. The default follows the strategy. */
  trainer?: Id | null;
  /** How many GPUs train. The default is the job's. */
  tuned_gpus?: number | null;
  /** What one GPU costs for an hour, in any currency. */
  price?: number | null;
  /** Hours and cost are for so many tokens. The default is one epoch. */
  token_budget?: number | null;
  /** Up to four max lengths that lose tokens, each to be set against the hours that it saves. */
  shorter_lengths?: readonly number[];
}

export interface Questions {
  /** The cost that the verdict and the sweeps are about. */
  proxy?: Id;
  /** Up to four, for the fine-tuning table. The default is a quarter, a half and all of what the data needs. */
  max_lengths?: readonly number[];
  /** Up to four, for the fine-tuning table. The default is half the capacity, and all of it. */
  capacities?: readonly number[];
  /** The packers of the fine-tuning table. */
  packers?: readonly Id[];
  /** The strategy that the others' savings are measured against. The default is the job's own. */
  savings_against?: Id | null;
}
