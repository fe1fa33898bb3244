// The support shaders, which do everything but step the cells, and are the same for every rule. Each thread has a
// number, which says which words it works on.

const THREADS = 128u;
const WORDS_PER_SUMMARY_THREAD = 16u;

@group(0) @binding(1) var<storage, read> source: array<u32>;
// In `join`, one thread reads the cells of a word while another writes its ghosts.
@group(0) @binding(2) var<storage, read_write> destination: array<atomic<u32>>;

struct Thread {
    @builtin(global_invocation_id) id: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
}

// Counts the thread's workgroup as having run, and returns the thread's number. Every shader here calls this once.
fn count_workgroup(thread: Thread) -> u32 {
    if thread.id.x % THREADS == 0u {
        atomicAdd(&summary.support_groups, params.nonce);
    }
    return thread.id.y * thread.groups.x * THREADS + thread.id.x;
}

// Where a word of the bitmap is among the padded cells, and which of its bits are cells.
struct Place {
    index: u32,
    bits: u32,
}

fn place_of(word: u32) -> Place {
    let row = word / params.stride;
    let column = 1u + word % params.stride;
    let index = padded_index(row / params.height, column, GHOST_ROWS + row % params.height);
    return Place(index, bits_on_grid(column));
}

fn bitmap_words() -> u32 {
    return params.layers * params.height * params.stride;
}

// Empties the padded cells, and their ghosts.
@compute @workgroup_size(THREADS)
fn clear(thread: Thread) {
    let word = count_workgroup(thread);
    if word < padded_index(params.layers, 0u, 0u) {
        atomicStore(&destination[word], 0u);
    }
}

// Copies the bitmap to the padded cells. A bitmap whose trailer is not the nonce was not uploaded, and spoils the
// count.
@compute @workgroup_size(THREADS)
fn pad(thread: Thread) {
    let word = count_workgroup(thread);
    if word == 0u {
        atomicAdd(&summary.support_groups, source[bitmap_words()] ^ params.nonce);
    }
    if word < bitmap_words() {
        atomicStore(&destination[place_of(word).index], source[word]);
    }
}

// Copies the padded cells to a bitmap, and writes the count of steps as its trailer. It also clears the summary.
@compute @workgroup_size(THREADS)
fn unpad(thread: Thread) {
    let word = count_workgroup(thread);
    if word == 0u {
        atomicStore(&destination[bitmap_words()], atomicLoad(&summary.steps));
        atomicStore(&summary.differs, 0u);
    }
    if word < 2u * params.height {
        atomicStore(&summary.rows[word], 0u);
    }
    if word < bitmap_words() {
        let place = place_of(word);
        atomicStore(&destination[word], source[place.index] & place.bits);
    }
}

// Fills the ghosts of a torus from its opposite edges, however small it is.
@compute @workgroup_size(THREADS)
fn join(thread: Thread) {
    let number = count_workgroup(thread);
    let beside = 3u * params.height;
    let ghost_rows = params.column_length - params.height;
    let ghosts = beside + ghost_rows * params.columns;
    let layer = number / ghosts;
    let ghost = number % ghosts;
    if layer >= params.layers {
        return;
    }
    // Three columns have ghosts beside the grid: the grid's last, which may be partly ghosts, the next, and column 0.
    var column = (params.columns - 2u + ghost / params.height) % params.columns;
    var row = GHOST_ROWS + ghost % params.height;
    if ghost >= beside {
        column = (ghost - beside) / ghost_rows;
        row = (GHOST_ROWS + params.height + (ghost - beside) % ghost_rows) % params.column_length;
    }

    let y = (row + params.height - GHOST_ROWS % params.height) % params.height;
    var x = (32u * column + params.width - 32u % params.width) % params.width;
    var bits = 0u;
    for (var filled = 0u; filled < 32u;) {
        let count = min(32u - max(filled, x % 32u), params.width - x);
        let cells = atomicLoad(&destination[padded_index(layer, 1u + x / 32u, GHOST_ROWS + y)]);
        bits = insertBits(bits, cells >> (x % 32u), filled, count);
        filled += count;
        x = (x + count) % params.width;
    }
    atomicStore(&destination[padded_index(layer, column, row)], bits);
}

fn scrambled(value: u32) -> u32 {
    let once = (value ^ (value >> 16u)) * 0x9e3779b1u;
    let twice = (once ^ (once >> 15u)) * 0x85ebca77u;
    return twice ^ (twice >> 13u);
}

// Adds each row's count and hash to the summary, and compares the bitmap with the mark. The mark is bound as the
// destination, but is only read.
@compute @workgroup_size(THREADS)
fn summarise(thread: Thread) {
    let number = count_workgroup(thread);
    let threads_per_row = (params.stride + WORDS_PER_SUMMARY_THREAD - 1u) / WORDS_PER_SUMMARY_THREAD;
    let row = number / threads_per_row;
    if row >= params.layers * params.height {
        return;
    }
    var differences = 0u;
    var count = 0u;
    var hash = 0u;
    for (var x = number % threads_per_row; x < params.stride; x += threads_per_row) {
        let word = row * params.stride + x;
        differences |= source[word] ^ atomicLoad(&destination[word]);
        count += countOneBits(source[word]);
        hash += scrambled(source[word] ^ scrambled(word));
    }
    if differences != 0u {
        atomicStore(&summary.differs, 1u);
    }
    atomicAdd(&summary.rows[2u * (row % params.height)], count);
    atomicAdd(&summary.rows[2u * (row % params.height) + 1u], hash);
}
