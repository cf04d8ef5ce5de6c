import csv
import sys

import flopsheet
import pytest
import torch
from flopsheet.measure import __main__ as measure
from flopsheet.measure._model import PER_SEQUENCE
from made_up import VOCABULARY, tiny_model


@pytest.fixture
def run(monkeypatch, tmp_path):
    def main(line):
        tiny_model().config.save_pretrained(tmp_path)
        monkeypatch.setattr(sys, "argv", ["measure", "--device=cpu", f"--model={tmp_path}", *line.split()])
        measure.main()

    return main


def test_calibrate_reads_its_output(run, tmp_path):
    run(f"--capacity 1k --max-length 400 --micro-batches 12 --repeats 1 --output {tmp_path}/timings.csv")
    rows = list(csv.DictReader((tmp_path / "timings.csv").read_text().splitlines()[1:]))
    lengths = [[int(length) for length in row["lengths"].split()] for row in rows]
    assert lengths[0] == [400, 400, 224]
    assert all(sum(one) <= 1024 and max(one) <= 400 for one in lengths)
    fit = flopsheet.calibrate(tmp_path / "timings.csv")
    assert [(one["ms"], one["tokens"]) for one in fit["measured"]] == [
        (float(row["ms"]), sum(one)) for row, one in zip(rows, lengths)
    ]
    assert not any("apart" in warning for warning in fit["warnings"])
    # At its peak it holds the weights, their gradients and the logits, and some tens of activations for each token.
    weights = 2 * 4 * tiny_model().num_parameters()
    for row, one in zip(rows, lengths):
        assert 4 * VOCABULARY < (int(row["peak_bytes"]) - weights) / sum(one) < 4 * 32 * 100


def test_its_own_kernel_gives_each_sequence_what_it_gets_alone():
    model, rows = tiny_model(), [[3, 1, 4, 1, 5], [9, 2, 6]]
    alone = torch.cat([model(torch.tensor([row])).logits for row in rows], dim=1)
    model.set_attn_implementation(PER_SEQUENCE)
    torch.testing.assert_close(model(**flopsheet.collate(rows)).logits, alone)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("--capacity lots", "--capacity"),
        ("--capacity 64 --micro-batches 2", "at least 4"),
        ("--capacity 64 --output /no/such/folder/timings.csv", "no folder"),
        ("--capacity 64 --model /no/such/config.json", "cannot be read"),
        ("--capacity 64 --attention none", "Check --device, --attention"),
    ],
)
def test_bad_input_gets_a_message(run, capsys, line, words):
    with pytest.raises(SystemExit) as stopped:
        run(line)
    assert stopped.value.code in (1, 2)
    assert words in capsys.readouterr().err
