// All but stepping, and the same for every rule. A thread of each has a number, which says what words are its own.

const THREADS = 128u;
const WORDS_PER_COUNTER = 16u;

@group(0) @binding(1) var<storage, read> source: array<u32>;
// In `join`, one thread reads the cells of a word while another writes its ghosts.
@group(0) @binding(2) var<storage, read_write> destination: array<atomic<u32>>;

struct Thread {
    @builtin(global_invocation_id) id: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
}

// Counts the thread's workgroup as having run, and returns the thread's number. Every chore calls it once.
fn check_in(thread: Thread) -> u32 {
    if thread.id.x % THREADS == 0u {
        atomicAdd(&tally.chores, facts.stamp);
    }
    return thread.id.y * thread.groups.x * THREADS + thread.id.x;
}

// Where a word of the bitmap is among the padded cells, and which of its bits are cells.
struct Place {
    index: u32,
    bits: u32,
}

fn place_of(word: u32) -> Place {
    let row = word / facts.stride;
    let column = 1u + word % facts.stride;
    let index = padded_index(row / facts.height, column, GHOST_ROWS + row % facts.height);
    return Place(index, bits_on_grid(column));
}

fn bitmap_words() -> u32 {
    return facts.layers * facts.height * facts.stride;
}

// Empties the padded cells, and their ghosts.
@compute @workgroup_size(THREADS)
fn clear(thread: Thread) {
    let word = check_in(thread);
    if word < padded_index(facts.layers, 0u, 0u) {
        atomicStore(&destination[word], 0u);
    }
}

// From the bitmap to the padded cells. A bitmap that the host has not sealed with the stamp spoils the count.
@compute @workgroup_size(THREADS)
fn pad(thread: Thread) {
    let word = check_in(thread);
    if word == 0u {
        atomicAdd(&tally.chores, source[bitmap_words()] ^ facts.stamp);
    }
    if word < bitmap_words() {
        atomicStore(&destination[place_of(word).index], source[word]);
    }
}

// From the padded cells to a bitmap, which it seals with the count of steps. It also empties the tally for `census`.
@compute @workgroup_size(THREADS)
fn unpad(thread: Thread) {
    let word = check_in(thread);
    if word == 0u {
        atomicStore(&destination[bitmap_words()], atomicLoad(&tally.steps));
        atomicStore(&tally.differs, 0u);
    }
    if word < 2u * facts.height {
        atomicStore(&tally.rows[word], 0u);
    }
    if word < bitmap_words() {
        let place = place_of(word);
        atomicStore(&destination[word], source[place.index] & place.bits);
    }
}

// Fills the ghosts of a torus from its opposite edges, however small it is.
@compute @workgroup_size(THREADS)
fn join(thread: Thread) {
    let number = check_in(thread);
    let beside = 3u * facts.height;
    let ghost_rows = facts.column_length - facts.height;
    let ghosts = beside + ghost_rows * facts.columns;
    let layer = number / ghosts;
    let ghost = number % ghosts;
    if layer >= facts.layers {
        return;
    }
    // Beside the grid are its last column, which may be partly ghosts, the one after that, and the first.
    var column = (facts.columns - 2u + ghost / facts.height) % facts.columns;
    var row = GHOST_ROWS + ghost % facts.height;
    if ghost >= beside {
        column = (ghost - beside) / ghost_rows;
        row = (GHOST_ROWS + facts.height + (ghost - beside) % ghost_rows) % facts.column_length;
    }

    let y = (row + facts.height - GHOST_ROWS % facts.height) % facts.height;
    var x = (32u * column + facts.width - 32u % facts.width) % facts.width;
    var bits = 0u;
    for (var filled = 0u; filled < 32u;) {
        let count = min(32u - max(filled, x % 32u), facts.width - x);
        let cells = atomicLoad(&destination[padded_index(layer, 1u + x / 32u, GHOST_ROWS + y)]);
        bits = insertBits(bits, cells >> (x % 32u), filled, count);
        filled += count;
        x = (x + count) % facts.width;
    }
    atomicStore(&destination[padded_index(layer, column, row)], bits);
}

fn scrambled(value: u32) -> u32 {
    let once = (value ^ (value >> 16u)) * 0x9e3779b1u;
    let twice = (once ^ (once >> 15u)) * 0x85ebca77u;
    return twice ^ (twice >> 13u);
}

// Adds to the tally of a bitmap. The destination is the mark, and is only read.
@compute @workgroup_size(THREADS)
fn census(thread: Thread) {
    let number = check_in(thread);
    let counters = (facts.stride + WORDS_PER_COUNTER - 1u) / WORDS_PER_COUNTER;
    let row = number / counters;
    if row >= facts.layers * facts.height {
        return;
    }
    var differences = 0u;
    var count = 0u;
    var hash = 0u;
    for (var x = number % counters; x < facts.stride; x += counters) {
        let word = row * facts.stride + x;
        differences |= source[word] ^ atomicLoad(&destination[word]);
        count += countOneBits(source[word]);
        hash += scrambled(source[word] ^ scrambled(word));
    }
    if differences != 0u {
        atomicStore(&tally.differs, 1u);
    }
    atomicAdd(&tally.rows[2u * (row % facts.height)], count);
    atomicAdd(&tally.rows[2u * (row % facts.height) + 1u], hash);
}
