#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| flopsheet_fuzz::import(bytes));
