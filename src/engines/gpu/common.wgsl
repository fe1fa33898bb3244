// What every shader is told. `layout.rs` draws the padded cells, and fills this in.

const GHOST_ROWS = 32u;

struct Facts {
    // The grid, in cells.
    width: u32,
    height: u32,
    layers: u32,
    // The words in a row of the bitmap.
    stride: u32,
    // The padded cells: a layer's columns, and the words in each.
    columns: u32,
    column_length: u32,
    // This dispatch: its steps, the rows at either end of a tile that they spoil, and whether it starts on an odd
    // generation.
    steps: u32,
    halo: u32,
    odd: u32,
    // The unit in which work is counted. `receipt.rs` says why.
    stamp: u32,
}

struct Tally {
    // The work that has been done so far: the steps of every tile, and the workgroups of every chore.
    steps: atomic<u32>,
    chores: atomic<u32>,
    // Whether any cell differs from the mark.
    @size(8) differs: atomic<u32>,
    // For each row, the number of its live bits and then a hash of it.
    rows: array<atomic<u32>>,
}

@group(0) @binding(0) var<uniform> facts: Facts;
@group(0) @binding(3) var<storage, read_write> tally: Tally;

fn padded_index(layer: u32, column: u32, row: u32) -> u32 {
    return (layer * facts.columns + column) * facts.column_length + row;
}

// The bits of a padded column that are cells of the grid.
fn bits_on_grid(column: u32) -> u32 {
    let left = (column - 1u) * 32u;
    if column == 0u || left >= facts.width {
        return 0u;
    }
    return extractBits(~0u, 0u, facts.width - left);
}
