"""The Trainer of transformers on balanced micro-batches.

    torchrun --nproc-per-node 2 with_trainer.py FOLDER

The model and the data are tiny and made up, so that it runs on a CPU.
"""

import sys

import torch
from flopsheet.trainer import BalancedTrainer
from made_up import conversations, tiny_model
from transformers import TrainingArguments


def arguments(folder: str) -> TrainingArguments:
    return TrainingArguments(
        output_dir=folder,
        # With the number of ranks, these two still say how many sequences a step has.
        per_device_train_batch_size=4,
        gradient_accumulation_steps=2,
        num_train_epochs=2,
        learning_rate=1e-2,
        logging_steps=1,
        save_steps=2,
        use_cpu=not torch.accelerator.is_available(),
    )


def trainer(folder: str) -> BalancedTrainer:
    return BalancedTrainer(tiny_model(), arguments(folder), train_dataset=conversations(), balance={"capacity": 128})


if __name__ == "__main__":
    trainer(sys.argv[1]).train()
