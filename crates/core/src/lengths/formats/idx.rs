//! The index of a Megatron dataset. After a short header it lists every sequence's length.

use std::io::{BufReader, Read};

use super::Input;
use crate::display::grouped;
use crate::error::Result;
use crate::lengths::table::{refuse, too_many_listed};
use crate::lengths::{Lengths, Origin, Table};
use crate::limits;

pub(super) const MAGIC: &[u8] = b"MMIDIDX\0\0";

pub(super) fn read(input: Input) -> Result<Lengths> {
    let mut bytes = BufReader::new(input.bytes);
    let (_magic, version, _token_type) =
        (next::<9>(&mut bytes)?, next(&mut bytes)?, next::<1>(&mut bytes)?);
    let (sequences, _documents) = (u64::from_le_bytes(next(&mut bytes)?), next::<8>(&mut bytes)?);
    if u64::from_le_bytes(version) != 1 {
        return Err(refuse(
            "This .idx file is not of version 1.",
            "Save its sequence_lengths with np.save.",
        ));
    }
    if sequences > limits::LISTED_LENGTHS as u64 {
        return Err(too_many_listed());
    }
    let mut table = Table::default();
    for number in 1..=sequences {
        table.push_length(u32::from_le_bytes(next(&mut bytes)?).into(), || {
            format!("Sequence {}", grouped(number))
        })?;
    }
    Lengths::of_table(table, Origin::Given, "in a Megatron index")
}

fn next<const N: usize>(bytes: &mut impl Read) -> Result<[u8; N]> {
    let mut field = [0; N];
    let cut_short = |_| {
        refuse(
            "The .idx file ends before its last length: it was cut short.",
            "Copy the whole file again.",
        )
    };
    bytes.read_exact(&mut field).map(|()| field).map_err(cut_short)
}
