from collections import Counter
from random import sample

from datasets import load_dataset
from transformers import AutoTokenizer

MODEL = "Qwen/Qwen3-8B"
FILE = "train.jsonl"

tokenizer = AutoTokenizer.from_pretrained(MODEL)
rows = load_dataset("json", data_files=FILE)["train"]
lengths: Counter[int] = Counter()
for i in sample(range(len(rows)), min(len(rows), 10_000)):
    row = rows[i]
    if "messages" in row:
        ids = tokenizer.apply_chat_template(
            row["messages"], tokenize=True, return_dict=True
        )
    else:
        ids = tokenizer(row["text"])
    lengths[len(ids["input_ids"])] += 1
print(lengths)
