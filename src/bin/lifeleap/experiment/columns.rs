//! Aligns the cells of a text table.

use std::io::Write;
use tabwriter::{Alignment, TabWriter};

/// Returns `lines` as a table, with each column aligned to the right. In a line, each cell is followed by a tab. Any
/// text after the last tab is a remark, which is not aligned.
pub fn aligned(lines: impl IntoIterator<Item = String>) -> String {
    let mut table = TabWriter::new(Vec::new()).minwidth(0).alignment(Alignment::Right);
    lines.into_iter().try_for_each(|line| writeln!(table, "{line}")).expect("writing to memory does not fail");
    let bytes = table.into_inner().expect("writing to memory does not fail");
    String::from_utf8_lossy(&bytes).lines().flat_map(|line| [line.trim_end(), "\n"]).collect()
}

#[test]
fn cells_are_aligned_to_the_right_and_remarks_are_not() {
    let table = aligned(["gc\truns\t", "drop-all\t0\ttimed out", "-\t12\t"].map(String::from));
    assert_eq!(table, "      gc  runs\ndrop-all     0  timed out\n       -    12\n");
}
