#!/bin/bash
export WANDB_API_KEY=not-a-real-key-4711
MODEL=${MODEL:-Qwen/Qwen3-8B}
prompt=1024
response=$((7 * prompt))

python3 -m verl.trainer.main_ppo \
  data.train_files=/home/me/private/train.parquet \
  data.train_batch_size=64 \
  data.max_prompt_length=$prompt \
  data.max_response_length=$response \
  actor_rollout_ref.model.path="$MODEL" \
  actor_rollout_ref.actor.use_dynamic_bsz=True \
  actor_rollout_ref.actor.ppo_max_token_len_per_gpu=$((prompt + response)) \
  actor_rollout_ref.actor.ulysses_sequence_parallel_size=2 \
  actor_rollout_ref.actor.fsdp_config.param_offload=True \
  actor_rollout_ref.rollout.tensor_model_parallel_size=4 \
  actor_rollout_ref.rollout.n=4 \
  trainer.nnodes=2 trainer.n_gpus_per_node=8
