//! Any other format, packed by gzip.

use std::cell::Cell;
use std::io::{self, Read};

use flate2::read::MultiGzDecoder;

use super::Input;
use crate::error::Result;
use crate::lengths::Lengths;
use crate::lengths::table::refuse;
use crate::limits;

pub(super) const MAGIC: &[u8] = b"\x1f\x8b";

pub(super) fn read(Input { bytes, asked, .. }: Input) -> Result<Lengths> {
    let packed = Cell::new(0);
    let mut unpacked = Unpacked {
        decoder: MultiGzDecoder::new(Counted(bytes, &packed)),
        packed: &packed,
        given: 0,
    };
    let mut start = Vec::new();
    unpacked.by_ref().take(2).read_to_end(&mut start).map_err(super::unreadable)?;
    if start == MAGIC {
        return Err(refuse("This gzip file holds another.", "Unpack it once."));
    }
    super::read(&mut start.as_slice().chain(unpacked), asked)
}

/// Adds up the bytes that are read of it.
struct Counted<'a>(&'a mut dyn Read, &'a Cell<u64>);

impl Read for Counted<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&read| self.1.set(self.1.get() + read as u64))
    }
}

struct Unpacked<'a> {
    decoder: MultiGzDecoder<Counted<'a>>,
    packed: &'a Cell<u64>,
    given: u64,
}

impl Read for Unpacked<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.given > limits::UNPACKED_BYTES.max(limits::UNPACKED_RATIO * self.packed.get()) {
            return Err(io::Error::other(
                "the gzip file unpacks past the limit of 256 MB and 200 times its size",
            ));
        }
        let read = self
            .decoder
            .read(buffer)
            .map_err(|_| io::Error::other("the gzip file is damaged, or was cut short"))?;
        self.given += read as u64;
        Ok(read)
    }
}
