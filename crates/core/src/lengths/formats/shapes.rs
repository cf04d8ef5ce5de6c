//! A tensor's shape on each line, as in `input_ids: torch.Size([1, 507])`.

use super::{Format, Input};
use crate::error::{Alternative, Result};
use crate::lengths::Lengths;
use crate::lengths::columns::{self, Cell, Grid};
use crate::lengths::table::refuse;
use crate::text;

pub(super) const FORMAT: Format = Format { recognises, read };

fn recognises(head: &str) -> bool {
    let lines = text::lines(head).filter(|(_, line)| line.contains(|c: char| c.is_ascii_digit()));
    let (shapes, others): (Vec<_>, Vec<_>) =
        lines.take(100).partition(|(_, line)| shape(line).is_some());
    // A pandas or Polars print may state its shape among its rows.
    shapes.len() > others.len()
        || shapes.iter().any(|(_, line)| line.contains("torch.Size")) && !head.contains('{')
}

/// The letters before the line's first shape, which name the tensor, and its sizes.
fn shape(line: &str) -> Option<(String, Vec<u64>)> {
    let at = line.find("torch.Size").or_else(|| line.find("shape"))?;
    let (between, rest) = line[at..].split_once('(').filter(|(between, _)| between.len() < 20)?;
    let sizes = rest
        .split_once(')')?
        .0
        .trim_matches(['[', ']'])
        .split(',')
        .map(str::trim)
        .filter(|size| !size.is_empty());
    let sizes: Vec<u64> = sizes.map(|size| size.parse().ok()).collect::<Option<_>>()?;
    let name = line[..at + between.len()].chars().filter(|c| c.is_alphabetic()).collect();
    (!sizes.is_empty()).then_some((name, sizes))
}

fn read(mut input: Input) -> Result<Lengths> {
    let text = input.whole_text()?;
    let mut shapes =
        text::lines(&text).filter_map(|(number, line)| Some((number, shape(line)?))).peekable();
    // A loop that prints the labels' shape too has each sequence twice.
    let tensor = shapes.peek().map(|(_, (name, _))| name.clone());
    let mut rows = Vec::new();
    for (number, (_, sizes)) in shapes.filter(|(_, (name, _))| Some(name) == tensor.as_ref()) {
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
