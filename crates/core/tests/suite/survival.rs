//! Inputs that once broke a reader. One more is one more file in `tests/findings`.

#[path = "../../fuzz/invariants.rs"]
pub(crate) mod invariants;

use crate::fixture;

#[test]
fn every_reader_survives_every_finding_and_every_other_fixture() {
    for folder in ["findings", "jobs", "refusals/configs", "refusals/lengths", "links"] {
        for entry in std::fs::read_dir(fixture(folder)).unwrap() {
            let path = entry.unwrap().path();
            let bytes = std::fs::read(&path).unwrap();
            let readers = [
                invariants::config,
                invariants::import,
                invariants::lengths,
                invariants::link,
                invariants::timings,
            ];
            let survived =
                std::panic::catch_unwind(|| readers.iter().for_each(|read| read(&bytes)));
            assert!(survived.is_ok(), "{path:?}");
        }
    }
}
