//! NumPy's `.npy` files. The header is a Python literal, and the values follow it as they are.

use std::io::{BufReader, Read};

use super::Input;
use crate::display::grouped;
use crate::error::{Error, Result};
use crate::lengths::Lengths;
use crate::lengths::columns::{self, Cell, Rows};
use crate::lengths::table::{refuse, too_many_listed};
use crate::limits;
use crate::literal::{self, Literal};

const SAVE: &str =
    "Save a flat array of numbers: np.save(path, np.array(lengths, dtype=np.int64)).";

pub(super) fn read(input: Input) -> Result<Lengths> {
    let mut bytes = BufReader::new(input.bytes);
    let header =
        header(&mut bytes).ok_or_else(|| refuse("The .npy file's header is damaged.", SAVE))?;
    let kind =
        if let Some(Literal::Text(kind)) = header.get("descr") { kind.as_bytes() } else { &[] };
    let (&[order, class @ (b'i' | b'u'), size @ (b'1' | b'2' | b'4' | b'8')]
    | &[order, class @ b'f', size @ (b'4' | b'8')]) = kind
    else {
        return Err(refuse("The .npy file does not hold integers or floats.", SAVE));
    };
    let (rows, width) = match header.get("shape").and_then(Literal::numbers) {
        Some(&[count] | &[count, 1.0] | &[1.0, count]) => (count, 1),
        Some(&[count, 2.0]) if header.get("fortran_order") != Some(&Literal::Bool(true)) => {
            (count, 2)
        }
        _ => {
            return Err(refuse(
                "The .npy file's array has more than one dimension.",
                "For token ids, save attention_mask.sum(axis=1).",
            ));
        }
    };
    if rows > limits::LISTED_LENGTHS as f64 + 1.0 {
        return Err(too_many_listed());
    }
    let (size, big_endian) = (usize::from(size - b'0'), order == b'>');
    let mut values = Values {
        bytes,
        class,
        size,
        big_endian,
        left: rows as u64,
        taken: 0,
        row: vec![0.0; width],
    };
    if !values.advance()? {
        return Err(refuse("The .npy file's array is empty.", SAVE));
    }
    columns::read(&[], &mut values, input.asked, "in a .npy file")
}

fn header(bytes: &mut impl Read) -> Option<Literal> {
    let (mut lead, mut size) = ([0; 8], [0; 4]);
    bytes.read_exact(&mut lead).ok()?;
    bytes.read_exact(&mut size[..if lead[6] == 1 { 2 } else { 4 }]).ok()?;
    let mut text = String::new();
    bytes.take(u32::from_le_bytes(size).min(1 << 16).into()).read_to_string(&mut text).ok()?;
    Some(literal::parse(&text, 0).ok()?.value)
}

struct Values<R> {
    bytes: R,
    class: u8,
    size: usize,
    big_endian: bool,
    left: u64,
    taken: u64,
    row: Vec<f64>,
}

impl<R: Read> Rows for Values<R> {
    fn advance(&mut self) -> Result<bool> {
        if self.left == 0 {
            return Ok(false);
        }
        (self.left, self.taken) = (self.left - 1, self.taken + 1);
        for value in &mut self.row {
            let mut bytes = [0; 8];
            self.bytes.read_exact(&mut bytes[..self.size]).map_err(|_| cut_short())?;
            if self.big_endian {
                bytes[..self.size].reverse();
            }
            let (bits, unused) = (u64::from_le_bytes(bytes), 64 - 8 * self.size);
            *value = match (self.class, self.size) {
                (b'f', 4) => f32::from_bits(bits as u32).into(),
                (b'f', _) => f64::from_bits(bits),
                (b'i', _) => ((bits << unused) as i64 >> unused) as f64,
                _ => bits as f64,
            };
        }
        Ok(true)
    }

    fn width(&self) -> usize {
        self.row.len()
    }

    fn cell(&self, column: usize) -> Cell<'_> {
        self.row.get(column).map_or(Cell::EMPTY, |&value| Cell::Number(value))
    }

    fn place(&self) -> String {
        format!("Item {}", grouped(self.taken))
    }
}

fn cut_short() -> Error {
    refuse(
        "The .npy file ends before its last value: it was cut short.",
        "Copy the whole file again.",
    )
}
