import flopsheet
import pytest
import torch
from made_up import tiny_model
from transformers import BloomConfig, BloomForCausalLM, DataCollatorWithFlattening

ROWS = [{"input_ids": [5, 6, 7], "labels": [-100, -100, 7]}, {"input_ids": [8, 9], "labels": [8, 9]}]


def batches(rows, lengths, **more):
    keywords = {"cost": (1, 1), "capacity": 8, "ranks": 1, "rank": 0, "batch": 8, **more}
    sampler = flopsheet.BalancedBatchSampler(lengths, **keywords)
    loader = torch.utils.data.DataLoader(
        flopsheet.StepDataset(rows), batch_sampler=sampler, collate_fn=flopsheet.collate
    )
    return list(loader)


def test_it_packs_as_the_collator_of_transformers_does():
    ours, theirs = flopsheet.collate(ROWS), DataCollatorWithFlattening(return_flash_attn_kwargs=True)(ROWS)
    for key, expected in theirs.items():
        torch.testing.assert_close(ours[key], expected)
    assert (ours["cu_seqlens"].tolist(), ours["max_seqlen"]) == ([0, 3, 5], 3)


def test_a_model_that_ignores_the_bounds_is_found_out():
    model = tiny_model()
    assert flopsheet.check_packing(model)
    assert model.training
    with pytest.warns(flopsheet.Note, match="see each other"):
        assert not flopsheet.check_packing(BloomForCausalLM(BloomConfig(vocab_size=64, hidden_size=256, n_layer=2)))


def test_the_rows_stay_as_they_were():
    row = torch.tensor([1, 2, 3])
    assert flopsheet.collate([row])["labels"].tolist() == [[-100, 2, 3]]
    assert row.tolist() == [1, 2, 3]


def test_a_long_row_is_cut_as_planned_and_a_filler_has_no_labels():
    [cut] = batches([list(range(20))], [20], overlong="truncate")
    assert (cut["input_ids"].tolist(), cut["num_items_in_batch"]) == ([list(range(8))], 7)
    both = [batches([[4, 5, 6]], [3], ranks=2, rank=rank)[0] for rank in range(2)]
    assert sorted(one["labels"].tolist() for one in both) == [[[-100, -100]], [[-100, 5, 6]]]


@pytest.mark.parametrize(
    ("rows", "lengths", "words"),
    [
        (ROWS, [3, 2], "2 tokens of a micro-batch have a loss, but the sampler counted 3"),
        ([[1, 2, 3]], [2], "Row 0 has 3 tokens, but the sampler planned for 2"),
        ([{"input_ids": [1, 2, 0], "attention_mask": [1, 1, 0]}], [3], "padded"),
        ([{"input_ids": [1, 2], "completion_mask": [0, 1]}], [2], "completion_mask, which would be left out"),
        ([{"text": "a"}], [1], "no input_ids"),
        ([{"input_ids": [1, 2], "labels": [2]}], [2], "equally long"),
    ],
)
def test_rows_that_would_give_a_wrong_loss_are_refused(rows, lengths, words):
    with pytest.raises(flopsheet.Error, match=words):
        batches(rows, lengths)
