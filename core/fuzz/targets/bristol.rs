#![no_main]

use veilway_circuits::Bristol;

const VALID: &[u8] =
    b"5 9\n2 2 2\n1 2\n\n2 1 0 2 4 XOR\n2 1 1 3 5 AND\n1 1 4 6 INV\n1 1 6 7 EQW\n1 1 1 8 EQ\n";

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    for bytes in [data, &veilway_fuzz::spoil(VALID, data)] {
        if let Ok(parsed) = Bristol::parse(&String::from_utf8_lossy(bytes)) {
            let outputs = parsed
                .circuit
                .evaluate_plain(&vec![true; parsed.inputs.iter().sum()]);
            assert_eq!(outputs.len(), parsed.outputs.iter().sum::<usize>());
        }
    }
});
