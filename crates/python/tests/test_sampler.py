import itertools
import pickle
import random

import flopsheet
import numpy
import pytest
import torch
from datasets import Dataset
from flopsheet import BalancedBatchSampler, Error, balance
from torch.utils.data import BatchSampler, DataLoader, DistributedSampler
from torchdata.stateful_dataloader import StatefulDataLoader

JOB = {"model": "llama-3.1-8b", "capacity": 4096}


def long_tailed(count, seed=0):
    draw = random.Random(seed)
    return [min(4096, 1 + round(draw.lognormvariate(6.5, 1.2))) for _ in range(count)]


def sampler(lengths=None, **more):
    keywords = {**JOB, "ranks": 2, "rank": 1, "batch": 16, **more}
    return BalancedBatchSampler(long_tailed(70) if lengths is None else lengths, **keywords)


def by_step(micro_batches):
    return [list(step) for _, step in itertools.groupby(micro_batches, lambda one: one.step)]


@pytest.mark.parametrize("seed", range(30))
def test_every_sequence_comes_once_and_the_ranks_stay_in_step(seed):
    draw = random.Random(seed)
    lengths, ranks, batch = long_tailed(draw.randint(1, 90), seed), draw.randint(1, 6), draw.randint(1, 40)
    sync = draw.choice(["step", "microbatch"])
    samplers = [sampler(lengths, ranks=ranks, rank=rank, batch=batch, seed=seed, sync=sync) for rank in range(ranks)]
    epochs = [list(one) for one in samplers]
    assert {len(one) for one in samplers} == {len(epoch) for epoch in epochs} == {len(epochs[0])}
    trained = [index for epoch in epochs for one in epoch if not one.is_filler for index in one]
    assert sorted(trained) == list(range(len(lengths)))
    steps = list(zip(*map(by_step, epochs), strict=True))
    assert len(steps) == samplers[0].steps == -(-len(lengths) // batch)
    for step in steps:
        ends = [False] * (len(step[0]) - 1) + [True]
        assert all([one.ends_step for one in rank] == ends for rank in step)
        slots = [one for rank in step for one in rank]
        rows = [index for one in slots if not one.is_filler for index in one]
        tokens = sum(lengths[index] for index in rows)
        assert sum(one.is_filler for one in slots) == max(0, len(slots) - len(rows))
        for one in slots:
            assert 0 < sum(lengths[index] for index in one) <= 4096
            assert (one.step_tokens, one.step_labels) == (tokens, tokens - len(rows))
            assert one.step_micro_batches == min(len(slots), len(rows))
            assert one.loss_scale == (0 if one.is_filler else ranks)


@pytest.mark.parametrize(
    ("seed", "epoch", "shuffle"), [(0, 0, True), (7, 3, True), (2**40 + 1, 1, True), (1, 1, False)]
)
def test_a_step_has_the_sequences_that_pytorch_gives_it(seed, epoch, shuffle):
    expected, found = [set() for _ in range(5)], [set() for _ in range(5)]
    for rank in range(4):
        plain = DistributedSampler(range(104), num_replicas=4, rank=rank, seed=seed, shuffle=shuffle)
        ours = sampler(long_tailed(104), ranks=4, rank=rank, batch=24, seed=seed, shuffle=shuffle)
        plain.set_epoch(epoch)
        ours.set_epoch(epoch)
        for step, indices in enumerate(BatchSampler(plain, 6, drop_last=False)):
            expected[step].update(indices)
        for one in ours:
            found[one.step].update(one)
    assert found == expected


def test_a_named_strategy_gives_the_plan_of_the_command(command, tmp_path):
    lengths = long_tailed(64)
    (file := tmp_path / "lengths.json").write_text(str(lengths))
    line = "plan --model llama-3.1-8b --capacity 4096 --ranks 4 --json --lengths"
    for strategy in ["best", "slime"]:
        expected = command(line, file, "--strategy", strategy)["steps"][0]["ranks"]
        assert balance(lengths, **JOB, ranks=4, strategy=strategy) == expected


@pytest.mark.parametrize("sync", ["step", "microbatch"])
def test_the_short_search_comes_near_the_full_one(command, tmp_path, sync):
    lengths = long_tailed(256)
    (file := tmp_path / "lengths.json").write_text(str(lengths))
    line = f"plan --cost 6000,2 --capacity 16384 --ranks 8 --strategy best --sync {sync} --json --lengths"
    plan = balance(numpy.array(lengths), cost=(6000, 2), capacity=16384, ranks=8, sync=sync)
    costs = [[sum(lengths[i] * (6001 + lengths[i]) for i in one) for one in rank] for rank in plan]
    cost = max(map(sum, costs)) if sync == "step" else sum(map(max, zip(*costs)))
    assert cost < 1.01 * command(line, file)["steps"][0]["step_cost"]


def test_a_pipeline_gets_a_count_of_micro_batches_that_it_can_run():
    layout = {"device": "h100-sxm", "pp": 4, "virtual_stages": 2, "pp_group": 4}
    plan = balance(long_tailed(60), **JOB, ranks=2, **layout)
    assert len(plan[0]) == len(plan[1])
    assert len(plan[0]) % 4 == 0
    assert balance([], **JOB, ranks=2) == [[], []]


def test_it_resumes_from_every_micro_batch():
    first = sampler()
    first.set_epoch(2)
    states, whole = [first.state_dict()], []
    for one in first:
        whole.append(one)
        states.append(first.state_dict())
    for done, state in enumerate(states):
        again = sampler()
        again.load_state_dict(state)
        assert state["yielded"] == done
        assert again.state_dict() == state
        assert list(iter(again)) == whole[done:]
        assert list(again) == whole


def with_places(rows):
    return list(rows), rows.micro_batch.step, rows.micro_batch.ends_step


@pytest.mark.parametrize(
    "workers", [{}, {"num_workers": 2}, {"num_workers": 2, "persistent_workers": True, "snapshot_every_n_steps": 3}]
)
def test_it_resumes_behind_a_stateful_loader(workers):
    def run(state=None, first_epoch=0):
        ours = sampler(long_tailed(40))
        loader = StatefulDataLoader(
            flopsheet.StepDataset(range(40)), batch_sampler=ours, collate_fn=with_places, **workers
        )
        if state:
            loader.load_state_dict(state)
        for epoch in range(first_epoch, 2):
            ours.set_epoch(epoch)
            for batch in loader:
                yield batch, pickle.loads(pickle.dumps(loader.state_dict())), epoch
            yield "end", loader.state_dict(), epoch + 1

    whole = list(run())
    batches = [batch for batch, _, _ in whole]
    end = batches.index("end")
    assert batches[:end] != batches[end + 1 : -1]
    for done in [0, 1, 3, end - 1, end, end + 2]:
        _, state, epoch = whole[done]
        assert [batch for batch, _, _ in run(state, epoch)] == batches[done + 1 :]


@pytest.mark.parametrize("has_begun", [False, True])
def test_it_goes_back_to_an_earlier_epoch(has_begun):
    ours = sampler()
    taken, state = list(itertools.islice(ours, 3)), ours.state_dict()
    ours.set_epoch(2)
    list(itertools.islice(ours, has_begun))
    ours.load_state_dict(state)
    ours.set_epoch(0)
    assert taken + list(ours) == list(sampler())


@pytest.mark.parametrize("is_loaded_first", [False, True])
def test_a_loop_that_starts_before_the_saved_epoch_gets_a_warning(is_loaded_first):
    first, again = sampler(), sampler()
    first.set_epoch(1)
    calls = [lambda: again.set_epoch(0), lambda: again.load_state_dict(first.state_dict())]
    calls[is_loaded_first]()
    with pytest.warns(flopsheet.Note, match="saved in 1"):
        calls[not is_loaded_first]()


def test_rows_that_are_all_equally_long_get_a_warning():
    with pytest.warns(flopsheet.Note, match="Every row has 5 tokens"):
        sampler(torch.ones(8, 5))


def test_a_loaded_state_lasts_until_a_plain_loader_starts():
    first, again = sampler(), sampler()
    taken = list(itertools.islice(first, 3))
    again.load_state_dict(first.state_dict())
    rest = list(DataLoader(range(70), batch_sampler=again, collate_fn=list, num_workers=1))
    assert taken + rest == list(sampler())


def test_a_state_of_another_job_is_refused_unless_the_steps_stay_the_same():
    first = sampler()
    micro_batches = iter(first)
    assert not next(micro_batches).ends_step
    for other, words in [
        (sampler(seed=1), "seed = 0"),
        (sampler(long_tailed(70, 1)), "lengths"),
        (sampler(ranks=3), "within"),
    ]:
        with pytest.raises(Error, match=words):
            other.load_state_dict(first.state_dict())
    while not next(micro_batches).ends_step:
        pass
    wider = sampler(ranks=3)
    wider.load_state_dict(first.state_dict())
    assert next(iter(wider)).step == 1


def test_more_ranks_than_processes_get_a_warning():
    torch.distributed.init_process_group("gloo", store=torch.distributed.HashStore(), rank=0, world_size=1)
    try:
        with pytest.warns(flopsheet.Note, match="2 ranks, but 1 processes"):
            sampler()
    finally:
        torch.distributed.destroy_process_group()


def test_it_can_be_pickled():
    assert list(pickle.loads(pickle.dumps(sampler()))) == list(sampler())


def test_lengths_and_labels_come_in_many_forms():
    rows = [[7] * length for length in [5, 9, 3, 6]]
    labels = [[-100, -100, *row[2:]] for row in rows]
    dataset = Dataset.from_dict({"ids": rows[::-1], "labels": labels[::-1], "n": [6, 3, 9, 5]}).select([3, 2, 1, 0])
    for lengths, counted in [
        (rows, labels),
        (numpy.array([5.0, 9.0, 3.0, 6.0]), numpy.array([3, 6, 1, 4])),
        (dataset["ids"], dataset["labels"]),
        (dataset.with_format("torch")["n"], list(dataset.with_format("torch")["labels"])),
    ]:
        cut = {"capacity": 8, "overlong": "truncate", "ranks": 1, "rank": 0}
        micro_batches = list(sampler(lengths, labels=counted, **cut))
        assert {index: n for one in micro_batches for index, n in zip(one, one.lengths)} == {0: 5, 1: 8, 2: 3, 3: 6}
        assert (micro_batches[0].step_tokens, micro_batches[0].step_labels) == (22, 14)


def test_sequences_are_left_out_only_when_that_is_asked_for():
    one_rank = {"ranks": 1, "rank": 0, "batch": 2}
    assert sorted(itertools.chain(*sampler([10, 5000, 20, 30], overlong="drop", **one_rank))) == [0, 2, 3]
    assert sorted(itertools.chain(*sampler([10, 20, 30], drop_last=True, shuffle=False, **one_rank))) == [0, 1]
    assert balance([10, 5000, 20], **JOB, ranks=2, overlong="drop") in ([[[0]], [[2]]], [[[2]], [[0]]])


@pytest.mark.parametrize(
    ("lengths", "more", "input", "words"),
    [
        ([10, 5000], {}, "capacity", "index 1 has 5,000 tokens.*Raise it to 5,000"),
        ([10, 0], {}, "lengths", "index 1 has no tokens"),
        ([10, -3], {}, "lengths", "index 1 is -3"),
        ([10, 2.5], {}, "lengths", "index 1 is 2.5"),
        ([10, float("nan")], {}, "lengths", "index 1 is nan"),
        (numpy.array([[5], [9]]), {}, "lengths", "one dimension too many"),
        ([torch.ones(1, 5)], {}, "lengths", "one dimension too many"),
        ([10], {"batch": "lots"}, "batch", "lots"),
        (["some text"], {}, "lengths", "Tokenize"),
        ("lengths.txt", {}, "lengths", "an item for each sequence"),
        ([], {}, "lengths", "0 sequences"),
        ([10], {"drop_last": True}, "lengths", "keep the last step"),
        ([10], {"rank": 2}, "rank", "from 0 to 1"),
        ([10], {"batch": 0}, "batch", "from 1"),
        ([10], {"ranks": 0}, "ranks", "from 1"),
        ([10], {"overlong": "split"}, "overlong", "piece"),
        ([10], {"labels": [1, 2]}, "labels", "2 rows of labels"),
        ([3000] * 5, {"micro_batches": 2}, "micro_batches", "needs 3"),
        ([10] * 3, {"strategy": "verl"}, "strategy", "equally many"),
    ],
)
def test_a_refusal_says_where_and_what_to_try(lengths, more, input, words):
    with pytest.raises(Error, match=words) as refusal:
        list(sampler(lengths, **more))
    assert refusal.value.input == input
