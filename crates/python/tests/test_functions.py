import base64
import collections
import doctest
import itertools
import pickle
import re
import sys
import threading
from array import array
from pathlib import Path
from xml.etree import ElementTree

import flopsheet
import numpy
import pandas
import pytest
import torch
from datasets import Dataset
from flopsheet import _balance, _commands, _native
from made_up import tiny_model

LENGTHS = [3000, 1000, 1000, 1000, 250]
JOB = {"model": "qwen3-8b", "lengths": "chat", "capacity": "8k", "ranks": 2, "batch": 16, "steps": 2}
FLAGS = "--model qwen3-8b --lengths chat --capacity 8k --ranks 2 --batch 16 --steps 2"
TIMINGS = [{"ms": 7, "lengths": [1000]}, {"ms": 13, "lengths": [1000, 1000]}, {"ms": 19, "lengths": [2000]}]
TIMINGS += [{"ms": 37, "lengths": [3000]}]
SCRIPT = Path(__file__).parents[2] / "core/tests/jobs/verl.sh"


@pytest.mark.parametrize(
    ("line", "call"),
    [
        ("model qwen3-8b --lora-rank 8", lambda: flopsheet.model("qwen3-8b", lora_rank=8)),
        ("lengths code", lambda: flopsheet.lengths("code")),
        ("flops --cost 9000000000000,7 --lengths code", lambda: flopsheet.flops(cost=(9 * 10**12, 7), lengths="code")),
        ("pack --lengths code --capacity 8k", lambda: flopsheet.pack("code", capacity=8192, assignment=False)),
        (f"plan {FLAGS} --device h100-sxm --pad", lambda: flopsheet.plan(**JOB, device="h100-sxm", pad=True, tp=None)),
        (f"compare {FLAGS} --parts verdict", lambda: flopsheet.compare(**JOB, parts=["verdict"])),
        (
            "tune --model qwen3-8b --lengths chat --device h200-sxm --gpus 2 --batch 8 --steps 1",
            lambda: flopsheet.tune("qwen3-8b", "chat", device="h200-sxm", gpus=2, batch=8, steps=1),
        ),
        (
            "mfu --model qwen3-8b --device h200-sxm --gpus 8 --seq-len 8k --tokens-per-second 5e4",
            lambda: flopsheet.mfu(
                "qwen3-8b", device="h200-sxm", gpus=numpy.int64(8), seq_len="8k", tokens_per_second=5e4
            ),
        ),
        (f"import {SCRIPT}", lambda: flopsheet.import_(SCRIPT.read_text())),
        ("schema", flopsheet.schema),
    ],
)
def test_a_function_returns_what_its_subcommand_prints(command, line, call):
    assert call() == command(f"{line} --json")


def test_inputs_in_memory_count_as_their_files_do(command, tmp_path):
    (file := tmp_path / "case.json").write_text('{"seqlens": [4096, 512]}')
    counted = flopsheet.count("qwen3-8b", convention="verl", input={"seqlens": [4096, 512]})
    assert counted == command("count --convention verl --model qwen3-8b --json --input", file)
    assert flopsheet.calibrate(TIMINGS)["ms_per_token_squared"] == pytest.approx(3e-6)
    assert flopsheet.plan(**JOB, timings=TIMINGS)["steps"][0]["scored_by"] == "time"


def test_lengths_come_in_many_forms(tmp_path):
    ids = [[1] * length for length in LENGTHS]
    masks = [[1] * length + [0] * (3000 - length) for length in LENGTHS]
    dataset = Dataset.from_dict({"n": [*LENGTHS, 9], "input_ids": [*ids, [1]], "attention_mask": [*masks, [1]]})
    dataset = dataset.select([4, 3, 2, 1, 0])
    shards = [tmp_path / "a b.txt", str(tmp_path / "c.npy")]
    shards[0].write_text("3000\n1000\n")
    numpy.save(shards[1], LENGTHS[2:])
    for lengths in [
        *(form(LENGTHS) for form in [list, iter, numpy.array, torch.tensor, pandas.Series, collections.Counter, str]),
        numpy.array(LENGTHS, dtype=numpy.float32),
        list(numpy.array(LENGTHS)),
        collections.Counter(numpy.array(LENGTHS)),
        pandas.Series(LENGTHS).value_counts(),
        dataset.select_columns("input_ids").to_pandas(),
        Dataset.from_dict({"n": [n - 1 for n in LENGTHS]}).with_transform(
            lambda rows: {"n": [n + 1 for n in rows["n"]]}
        )["n"],
        pandas.DataFrame({"id": range(5), "length": LENGTHS}),
        *(dataset[name] for name in dataset.column_names),
        shards,
    ]:
        read = flopsheet.lengths(lengths)
        assert (read["sequences"], read["tokens"], read["max"]) == (5, 6250, 3000), lengths


def test_a_model_comes_in_many_forms(tmp_path):
    model = tiny_model()
    model.config.save_pretrained(tmp_path)
    for form in [model, model.config, model.config.to_dict(), tmp_path / "config.json", str(model.config)]:
        assert flopsheet.model(form)["params_total"] == model.num_parameters()


@pytest.mark.parametrize(
    ("change", "input", "problem", "advice"),
    [
        ({"model": "qwen3-8"}, "model", "No model preset", "Did you mean qwen3-8b"),
        ({"model": "Qwen/Qwen3-8B"}, "model", "is no file", "AutoConfig"),
        ({"model": "my folder/config.json"}, "model", "cannot be read", "config.json"),
        ({"lengths": Dataset.from_dict({"n": [1]}).to_iterable_dataset()["n"]}, "lengths", "streamed", "list"),
        ({"model": object()}, "model", "object cannot be read", "file's name"),
        ({"lengths": [5, -1]}, "lengths", "-1", ""),
        ({"lengths": "missing.csv"}, "lengths", "missing.csv cannot be read", "Give files"),
        ({"lengths": Dataset.from_dict({"n": [1]})}, "lengths", "whole dataset", "one column"),
        ({"ranks": -8}, "ranks", "-8", ""),
        ({"max_length": True}, "max_length", "not True or False", "limit"),
        ({"pad": "no"}, "pad", "no other value", "True or False"),
        ({"sync": "never"}, "sync", "never", "microbatch"),
        ({"cost": (1, 2)}, "cost", "with model", "Leave one out"),
        ({"capacity": 64, "overlong": "refuse"}, "capacity", "too small", "Raise it"),
    ],
)
def test_an_error_carries_its_cause_and_advice(change, input, problem, advice):
    with pytest.raises(flopsheet.Error) as caught:
        flopsheet.plan(**{**JOB, **change})
    refusal = pickle.loads(pickle.dumps(caught.value))
    assert (refusal.input, str(refusal)) == (input, f"{input}: {refusal.problem} {refusal.advice}")
    assert problem in refusal.problem
    assert refusal.advice
    assert advice in refusal.advice


def test_a_doubt_offers_each_reading():
    with pytest.raises(flopsheet.Error, match="read_as='ids'") as caught:
        flopsheet.lengths([[100, 5, 7], [200, 3]])
    tokens = {
        way: flopsheet.lengths([[100, 5, 7], [200, 3]], read_as=way)["tokens"] for way in caught.value.alternatives
    }
    assert tokens == {"ids": 5, "flat": 315}


def test_a_wrong_signature_is_a_type_error():
    with pytest.raises(TypeError, match="Did you mean max_length"):
        flopsheet.plan(**JOB, max_lenght=5)
    with pytest.raises(TypeError, match="needs ranks, and model or cost"):
        flopsheet.plan(lengths=LENGTHS, capacity=8)
    with pytest.raises(TypeError, match=r"link\(\)"):
        flopsheet.plan(**JOB, link=True)


def test_a_note_is_a_warning_at_the_callers_line():
    with pytest.warns(flopsheet.Note, match="only with --pp") as notes:
        flopsheet.plan(**JOB, strategy="best", pp_schedule="gpipe")
    assert notes[0].filename == __file__


def test_a_result_has_the_commands_other_forms(command):
    result, page = flopsheet.plan(**JOB), "https://example.org/sheet/"
    assert result.link(page) == command(f"plan {FLAGS} --link --base {page}")
    assert str(result).rstrip() == command(f"plan {FLAGS}")
    assert result.markdown(page).rstrip() == command(f"run --markdown --base {page}", result.link())
    assert flopsheet.run(result.link(), max_idle=100)["steps"] == result["steps"]
    assert pickle.loads(pickle.dumps(result)) == result
    with pytest.raises(flopsheet.CheckFailed, match="ranks idle"):
        flopsheet.run(result.link(), max_idle=0)
    with pytest.raises(flopsheet.Error, match="whole job"):
        flopsheet.lengths(LENGTHS).link()


def test_a_notebook_shows_the_charts(command, tmp_path):
    def charts(result):
        return [base64.b64decode(one).decode() for one in re.findall(r'base64,([^"]+)"', result._repr_html_())]

    result = flopsheet.plan(**JOB)
    command("run --svg", tmp_path, result.link())
    assert sorted(charts(result)) == sorted(file.read_text() for file in tmp_path.iterdir())
    for other in [flopsheet.lengths(LENGTHS), flopsheet.flops("qwen3-8b", LENGTHS), flopsheet.calibrate(TIMINGS)]:
        assert ElementTree.fromstring(charts(other)[0]).tag.endswith("svg")


def test_a_users_text_stays_text_in_a_notebook():
    html = flopsheet.lengths("<img src=x> length,id\n5,1\n7,2\n")._repr_html_()
    assert "&lt;img src=x&gt;" in html
    assert "<img src=x" not in html


def test_other_threads_run_during_a_call():
    """With so long an interval, Python changes threads only where the GIL is given up."""
    keywords = {"cost": ["1,1"], "capacity": ["8k"], "ranks": ["4"]}
    answer, balancer = (
        _native.Answer("plan", {**keywords, "lengths": ["chat"], "batch": ["64"]}),
        _native.Balancer(keywords),
    )
    lengths, interval = array("I", range(1, 2000)).tobytes(), sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        for call in [
            answer.json,
            lambda: balancer.plan(lengths),
            lambda: _native.Answer("lengths", {"files": ["chat"]}),
        ]:
            begun, ran = threading.Event(), []
            thread = threading.Thread(target=lambda begun=begun, ran=ran: ran.append(begun.wait()))
            thread.start()
            begun.set()
            for _ in itertools.takewhile(lambda _, ran=ran: not ran, range(100)):
                call()
            assert ran
    finally:
        sys.setswitchinterval(interval)


@pytest.mark.parametrize("module", [_commands, _balance])
def test_the_examples_in_docstrings_hold(module):
    outcome = doctest.testmod(module)
    assert (outcome.failed, outcome.attempted > 0) == (0, True)
