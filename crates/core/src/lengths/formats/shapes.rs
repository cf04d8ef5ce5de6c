//! A tensor's shape on each line, as in `input_ids: torch.Size([1, 507])`.

use super::{Format, Input, starts_as_a_table};
use crate::error::{Alternative, Result};
use crate::lengths::Lengths;
use crate::lengths::columns::{self, Cell, Grid};
use crate::lengths::table::refuse;
use crate::text;

pub(super) const FORMAT: Format = Format { recognises, read };

fn recognises(head: &str) -> bool {
    let lines = text::lines(head).filter(|(_, line)| line.contains(|c: char| c.is_ascii_digit()));
    let (with, without): (Vec<_>, Vec<_>) =
        lines.take(100).partition(|(_, line)| shapes(line).next().is_some());
    // A pandas or Polars print may state its shape among its rows.
    let are_torchs = with.len() > 1 && with.iter().all(|(_, line)| line.contains("torch.Size"));
    (with.len() > without.len() || are_torchs) && !starts_as_a_table(head) && !head.contains('"')
}

/// For each shape in `line`: the letters before it, which name its tensor, and its sizes.
fn shapes(line: &str) -> impl Iterator<Item = (String, Vec<u64>)> {
    line.split_inclusive(')').filter_map(|piece| {
        let (before, sizes) = piece.strip_suffix(')')?.rsplit_once('(')?;
        let is_one = before.ends_with("torch.Size")
            || before.trim_end_matches([' ', ':', '=']).ends_with("shape");
        let sizes = sizes
            .trim_matches(['[', ']'])
            .split(',')
            .map(str::trim)
            .filter(|size| !size.is_empty());
        let sizes: Vec<u64> = sizes.map(|size| size.parse().ok()).collect::<Option<_>>()?;
        (is_one && !sizes.is_empty())
            .then(|| (before.chars().filter(|c| c.is_alphabetic()).collect(), sizes))
    })
}

fn read(mut input: Input) -> Result<Lengths> {
    let text = input.whole_text()?;
    let all = text::lines(&text)
        .flat_map(|(number, line)| shapes(line).map(move |shape| (number, shape)));
    let (mut rows, mut tensor, mut latest) = (Vec::new(), None, Vec::new());
    for (number, (name, sizes)) in all {
        // A loop that prints the labels' shape too has each sequence twice.
        if *tensor.get_or_insert_with(|| name.clone()) != name {
            if sizes == latest {
                continue;
            }
            return Err(refuse(
                format!("Line {number}: this is another tensor, of another shape."),
                "Print only the shape of input_ids.",
            ));
        }
        latest.clone_from(&sizes);
        rows.push(match sizes[..] {
            [length] | [1, length] | [length, 1] | [1, length, _] | [length, 1, _] => [length, 1],
            [count, length] | [count, length, _] if input.asked.has("batches") => [length, count],
            [length, _] if input.asked.has("first") => [length, 1],
            _ => {
                let problem = format!("Line {number}: this shape is not that of one sequence, and a batch is padded to its longest.");
                let offers = [
                    Alternative::new("batches", "the first size counts sequences, and the second is their padded length"),
                    Alternative::new("first", "the first size is the length"),
                ];
                let offered = [0, 0, 2, 1].get(sizes.len()).copied().unwrap_or(0);
                return Err(refuse(problem, "Print attention_mask.sum(1) for the real lengths.").offering(offers.into_iter().take(offered)));
            }
        });
    }
    let width = if rows.iter().all(|&[_, count]| count == 1) { 1 } else { 2 };
    let names = ["length", "count"].map(String::from);
    let mut grid =
        Grid::new(rows.len(), width, |row, column| Cell::Number(rows[row][column] as f64));
    columns::read(&names[..2 * (width - 1)], &mut grid, input.asked, "in printed shapes")
}
