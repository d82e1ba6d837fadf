#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| memls::fuzzing::triggers(&String::from_utf8_lossy(bytes)));
