#!/bin/bash
#SBATCH --nodes=2
#SBATCH --gres=gpu:h100:8
SHAPE=(--num-layers 16 --hidden-size 2048 --num-attention-heads 16 --vocab-size 32000 --max-position-embeddings 4096)
srun torchrun --nnodes $SLURM_NNODES --nproc_per_node 8 pretrain_gpt.py "${SHAPE[@]}" \
  --seq-length 4096 --micro-batch-size 2 --global-batch-size 32 \
  --tensor-model-parallel-size 2 --context-parallel-size 2 --pipeline-model-parallel-size 2
