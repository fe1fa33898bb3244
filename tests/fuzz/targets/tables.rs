//! Reads any bytes as a `.rule` file that follows a pattern.
#![no_main]

use lifeleap::Format::{Macrocell, Rle};

const PATTERN: &str = "x = 3, y = 2, rule = Any:K9*,8\nA.A$2A!\n@RULE Any\n";
const OPENINGS: [&str; 4] = [
    "",
    "@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:rotate4\n",
    "@TABLE\nn_states:12\nneighborhood:Moore\nsymmetries:permute\nvar a={0,1,2}\n",
    "@TREE\nnum_states=2\nnum_neighbors=4\nnum_nodes=5\n1 0 1\n2 0 0\n",
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((&choice, rest)) = bytes.split_first() else { return };
    let text = [PATTERN.as_bytes(), OPENINGS[usize::from(choice) % OPENINGS.len()].as_bytes(), rest].concat();
    lifeleap_fuzz::read_run_and_round_trip(&text, &[Rle, Macrocell]);
});
