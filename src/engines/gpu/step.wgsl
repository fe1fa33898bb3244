// Takes one tile through many steps, during which it stays in registers. Wrong cells creep in from the tile's edges at
// one cell a step, so its outer words and a halo of rows are not stored.
//
//            WORDS words
//          +--+--------+--+
//   halo   |  |        |  |  thread 0: ROWS rows, as wide as the tile
//          +--+--------+--+  thread 1
//          |  | stored |  |  ...
//          +--+--------+--+
//   halo   |  |        |  |  thread THREADS - 1
//          +--+--------+--+
//
// Each thread holds a few whole rows, woven as it loads them. So a step needs almost no shifts, and the threads share
// only their outer rows.
//
// `shader.rs` adds the constants in capitals, the rule's `feed`, and the type `Rows`, which is one word from each of a
// thread's rows. It also unrolls every loop that ends at such a constant: only then can an array be kept in registers.

// One layer of a thread's cells.
alias Strip = array<Rows, WORDS>;

// Some cells, with the cells above and below them.
struct Line {
    north: Rows,
    middle: Rows,
    south: Rows,
}

@group(0) @binding(1) var<storage, read> source: array<Rows>;
@group(0) @binding(2) var<storage, read_write> destination: array<Rows>;

// The live cells of each thread's outer rows, which are all that the threads tell each other.
var<workgroup> first_rows: array<array<u32, THREADS>, WORDS>;
var<workgroup> last_rows: array<array<u32, THREADS>, WORDS>;

// Reorders the cells of each row so that a word's east and west neighbours are whole words, and need no shifts.
// Cell 32 * a + WORDS * b + c becomes bit WORDS * b + a of word c. Doing it again undoes it.
fn woven(plain: Strip) -> Strip {
    var strip = plain;
    for (var stage = 0u; stage < STAGES; stage++) {
        const SPAN = 1u << stage;
        const LOW_HALVES = Rows(~0u / ((1u << SPAN) + 1u));
        for (var pair = 0u; pair < PAIRS; pair++) {
            const WORD = pair / SPAN * 2u * SPAN + pair % SPAN;
            let differences = ((strip[WORD] >> Rows(SPAN)) ^ strip[WORD + SPAN]) & LOW_HALVES;
            strip[WORD] ^= differences << Rows(SPAN);
            strip[WORD + SPAN] ^= differences;
        }
    }
    return strip;
}

// Returns the western neighbours of the first woven word, given the last word.
fn west_of_first(last: Rows) -> Rows {
    return (last << Rows(WORDS)) | ((last << Rows(1u)) >> Rows(32u - WORDS));
}

// Returns the eastern neighbours of the last woven word, given the first word.
fn east_of_last(first: Rows) -> Rows {
    return (first >> Rows(WORDS)) | ((first >> Rows(1u)) << Rows(32u - WORDS));
}

// Returns one word of this thread's `live` cells, with their neighbours from the threads `above` and `below`.
fn line_of(live: Rows, word: u32, above: u32, below: u32) -> Line {
    return Line(north_of(live, last_rows[word][above]), live, south_of(live, first_rows[word][below]));
}

// Returns the value of empty space after `steps` steps. Memory holds the cells that differ from this, and the rule acts
// on the cells themselves.
fn background(steps: u32) -> Rows {
    return Rows(select(0u, ~0u, STROBES && (params.odd + steps) % 2u == 1u));
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) tile: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let left = tile.x * (WORDS - 2u);
    let top = GHOST_ROWS - params.halo + tile.y * (THREADS * ROWS - 2u * params.halo) + thread * ROWS;
    let above = max(thread, 1u) - 1u;
    let below = min(thread + 1u, THREADS - 1u);

    // What lies beyond the ghosts is too far off to matter, so an index that is out of range is simply clamped.
    var cells: array<Strip, LAYERS>;
    for (var layer = 0u; layer < LAYERS; layer++) {
        var plain: Strip;
        for (var word = 0u; word < WORDS; word++) {
            let at = padded_index(layer, min(left + word, params.columns - 1u), min(top, params.column_length - ROWS));
            plain[word] = source[at / ROWS] ^ background(0u);
        }
        cells[layer] = woven(plain);
    }

    // These masks clear the cells that are born in walls.
    let open_rows = select(Rows(0u), Rows(~0u), ROW_NUMBERS + top - GHOST_ROWS < Rows(params.height));
    var open_columns: Strip;
    for (var word = 0u; word < WORDS; word++) {
        open_columns[word] = Rows(bits_on_grid(left + word));
    }
    open_columns = woven(open_columns);

    for (var taken = 1u; taken <= params.steps; taken++) {
        var dying: Strip;
        var live: Strip;
        for (var word = 0u; word < WORDS; word++) {
            dying[word] = Rows(0u);
            for (var layer = 1u; layer < LAYERS; layer++) {
                dying[word] |= cells[layer][word];
            }
            live[word] = cells[0][word] & ~dying[word];
            first_rows[word][thread] = first_row(live[word]);
            last_rows[word][thread] = last_row(live[word]);
        }
        workgroupBarrier();

        // The rule's circuit is fed one column of words after another, from west to east.
        let first = line_of(live[0], 0u, above, below);
        let last = line_of(live[WORDS - 1u], WORDS - 1u, above, below);
        let west = Line(west_of_first(last.north), west_of_first(last.middle), west_of_first(last.south));
        let east = Line(east_of_last(first.north), east_of_last(first.middle), east_of_last(first.south));
        var signals = feed(feed(Signals(), west), first);
        for (var word = 0u; word < WORDS; word++) {
            const NEXT = (word + 1u) % WORDS;
            if NEXT == 0u {
                signals = feed(signals, east);
            } else {
                signals = feed(signals, line_of(live[NEXT], NEXT, above, below));
            }
            var lives = signals.output ^ Rows(INVERSION);
            if HAS_WALLS {
                lives = ((lives ^ background(taken)) & open_rows & open_columns[word]) ^ background(taken);
            }

            // Under Generations the layers are a binary counter, which goes up unless the cell is empty or survives.
            if LAYERS == 1u {
                cells[0][word] = lives;
            } else {
                lives &= ~dying[word];
                var carry = (cells[0][word] | dying[word]) & ~lives;
                var is_last = Rows(~0u);
                for (var layer = 0u; layer < LAYERS; layer++) {
                    is_last &= cells[layer][word] | Rows(select(~0u, 0u, ((STATES - 1u) >> layer) % 2u == 1u));
                }
                for (var layer = 0u; layer < LAYERS; layer++) {
                    let digit = cells[layer][word];
                    cells[layer][word] = (digit ^ carry) & ~is_last;
                    carry &= digit;
                }
                cells[0][word] |= lives;
            }
        }
        workgroupBarrier();
    }

    if thread == 0u {
        atomicAdd(&summary.steps, params.steps * params.nonce);
    }
    let is_in_halo = min(thread, THREADS - 1u - thread) * ROWS < params.halo;
    if is_in_halo || top >= GHOST_ROWS + params.height {
        return;
    }
    for (var layer = 0u; layer < LAYERS; layer++) {
        let plain = woven(cells[layer]);
        for (var word = 1u; word < LAST_WORD; word++) {
            if left + word < params.columns - 1u {
                destination[padded_index(layer, left + word, top) / ROWS] = plain[word] ^ background(params.steps);
            }
        }
    }
}
