// The declarations that every shader shares. `layout.rs` has a diagram of the padded cells, and fills in `Params`.

const GHOST_ROWS = 32u;

struct Params {
    // The size of the grid, in cells.
    width: u32,
    height: u32,
    layers: u32,
    // The number of words in a row of the bitmap.
    stride: u32,
    // The number of columns in a layer of the padded cells, and the number of words in each.
    columns: u32,
    column_length: u32,
    // The steps in this dispatch, the rows at each end of a tile that those spoil, and whether they start from an odd
    // generation.
    steps: u32,
    halo: u32,
    odd: u32,
    // The unit in which work is counted. `work_counts.rs` says why.
    nonce: u32,
}

struct Summary {
    // The work that has been done so far: the steps of every tile, and the workgroups of every support shader.
    steps: atomic<u32>,
    support_groups: atomic<u32>,
    // Whether any cell differs from the mark.
    @size(8) differs: atomic<u32>,
    // For each row, the number of its live bits and then a hash of it.
    rows: array<atomic<u32>>,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(3) var<storage, read_write> summary: Summary;

// Returns the index of a word of the padded cells.
fn padded_index(layer: u32, column: u32, row: u32) -> u32 {
    return (layer * params.columns + column) * params.column_length + row;
}

// Returns the bits of a padded column that are cells of the grid, and not ghosts.
fn bits_on_grid(column: u32) -> u32 {
    let left = (column - 1u) * 32u;
    if column == 0u || left >= params.width {
        return 0u;
    }
    return extractBits(~0u, 0u, params.width - left);
}
