"""Real training on two processes over gloo."""

import json
from pathlib import Path

import flopsheet
import pytest
import with_trainer
from flopsheet.trainer import BalancedTrainer
from made_up import tiny_model

WRAPPERS = pytest.mark.parametrize("wrapper", ["ddp", "fsdp2"])
HERE = Path(__file__).parent


@pytest.fixture(scope="module")
def results(on_two_ranks, tmp_path_factory):
    folder = tmp_path_factory.mktemp("training")
    on_two_ranks(HERE / "two_ranks.py", folder)
    return json.loads((folder / "results.json").read_text())


@WRAPPERS
@pytest.mark.parametrize(
    ("data", "steps", "fillers"),
    [
        ("whole steps", 2, 0),
        ("a short last step", 3, 0),
        ("a last step of one sequence", 2, 1),
        ("fewer sequences than ranks", 1, 1),
        ("three full micro-batches", 1, 1),
    ],
)
def test_the_gradients_are_those_of_plain_batches(results, wrapper, data, steps, fillers):
    found = results[f"{data}, {wrapper}"]
    assert (len(found["differences"]), found["fillers"]) == (steps, fillers)
    assert max(found["differences"]) < 1e-5


@WRAPPERS
def test_the_plain_loop_learns_and_resumes_exactly(results, wrapper):
    whole, pieces = results[f"loop, {wrapper}"].values()
    assert len(whole) == 6
    assert whole[-1] < 0.8 * whole[0]
    assert pieces == [whole[:2], whole[2:3], whole[3:4], whole[4:]]
    assert whole == pytest.approx(results["loop, ddp"]["whole"], rel=1e-3)


@pytest.mark.parametrize("name", ["BalancedTrainer", "BalancedTrainer, resumed"])
def test_the_trainer_takes_the_steps_that_the_plain_one_takes(results, name):
    assert len(results["Trainer"]["losses"]) == 6
    for series in ["losses", "norms"]:
        assert results[name][series] == pytest.approx(results["Trainer"][series], rel=1e-3)


def test_the_trainer_refuses_a_plan_for_other_ranks(tmp_path):
    with pytest.raises(flopsheet.Error, match="for 8 ranks, and 1 run"):
        BalancedTrainer(tiny_model(), with_trainer.arguments(str(tmp_path)), balance={"capacity": 128, "ranks": 8})


def test_the_trainer_takes_a_list_of_rows_without_labels(tmp_path):
    rows = [{"input_ids": list(range(length))} for length in [5, 9, 3]]
    trainer = BalancedTrainer(tiny_model(), with_trainer.arguments(str(tmp_path)), None, rows, balance={"capacity": 32})
    [step] = trainer.get_train_dataloader()
    assert [one["num_items_in_batch"] for one in step["micro_batches"]] == [14]


def test_the_code_that_the_page_writes_runs(results):
    assert results["page, PyTorch loop"]["moved"] > 0
    assert results["page, transformers Trainer"]["moved"] > 0
    plan = results["page, RL trainer"]["plan"]
    assert sorted(index for rank in plan for micro_batch in rank for index in micro_batch) == list(range(48))


def test_the_examples_start_as_their_docs_say(on_two_ranks, tmp_path):
    assert "step 1: loss 4." in on_two_ranks(HERE.parent / "examples/plain_loop.py", "--fsdp", "--stop-after=1")
    on_two_ranks(HERE.parent / "examples/with_trainer.py", tmp_path)
    assert (tmp_path / "checkpoint-6/model.safetensors").exists()
