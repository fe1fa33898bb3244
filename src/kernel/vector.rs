//! 512 bits in eight 64-bit lanes, and the portable implementation.

use std::cell::Cell;

/// Lanes in a vector.
pub(crate) const LANES: usize = 8;

/// A vector in memory: one cache line. It is also the portable [`Vector`], whose loops the compiler vectorises.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C, align(64))]
pub(crate) struct Lanes(pub [u64; LANES]);

/// A function of three bits, as a truth table: bit `4a + 2b + c` is its value at (a, b, c).
pub(crate) trait Gate {
    const TABLE: u8;
}

/// A gate given by its table.
pub(crate) struct Table<const TABLE: u8>;

impl<const TABLE: u8> Gate for Table<TABLE> {
    const TABLE: u8 = TABLE;
}

/// What the kernels need from an instruction set.
pub(crate) trait Vector: Copy {
    /// Whether [`Self::gate`] is a single instruction, which changes the cheapest circuit for a rule.
    const HAS_GATES: bool = false;

    fn splat(word: u64) -> Self;
    fn load(words: &[u64; LANES]) -> Self;
    fn words(self) -> [u64; LANES];
    fn and(self, other: Self) -> Self;
    fn or(self, other: Self) -> Self;
    fn xor(self, other: Self) -> Self;
    /// Adds each lane, modulo 2^64.
    fn plus(self, other: Self) -> Self;
    /// How many bits are set in each lane.
    fn populations(self) -> Self;
    /// A bit for each lane that is not zero.
    fn lanes_in_use(self) -> u8;
    /// Shifts each lane towards its high bits. A count of 64 clears it.
    fn shl(self, count: u32) -> Self;
    /// Shifts each lane towards its low bits. A count of 64 clears it.
    fn shr(self, count: u32) -> Self;
    /// Lane i of the result is lane i + 1, cyclically.
    fn next_lanes(self) -> Self;
    /// Lane i of the result is lane i - 1, cyclically.
    fn previous_lanes(self) -> Self;
    /// Lane i of vector j becomes lane j of vector i.
    fn transposed(vectors: [Self; LANES]) -> [Self; LANES];
    /// Bit i of the result says whether `text[i]` is `byte`.
    fn find_bytes(text: &[u8; 64], byte: u8) -> u64;
    /// Byte i of the result is `one` where bit i is set, else `zero`.
    fn spell_bits(bits: u64, zero: u8, one: u8) -> [u8; 64];
    /// Each byte becomes a quarter of a lane, in order.
    fn widen(bytes: &[u8; 32]) -> Self;
    /// The quarters of the lanes, lowest first.
    fn quarters(self) -> [u16; 32];

    /// Eight bytes in each lane, the first lowest.
    #[inline(always)]
    fn of_bytes(bytes: &[u8; 64]) -> Self {
        let mut words = [0; LANES];
        for (word, eight) in words.iter_mut().zip(bytes.as_chunks().0) {
            *word = u64::from_le_bytes(*eight);
        }
        Self::load(&words)
    }

    /// The reverse.
    #[inline(always)]
    fn bytes(self) -> [u8; 64] {
        let mut bytes = [0; 64];
        for (eight, word) in bytes.as_chunks_mut().0.iter_mut().zip(self.words()) {
            *eight = word.to_le_bytes();
        }
        bytes
    }

    #[inline(always)]
    fn not(self) -> Self {
        self.xor(Self::splat(!0))
    }

    #[inline(always)]
    fn rotate_left(self) -> Self {
        self.shl(1).or(self.shr(63))
    }

    #[inline(always)]
    fn rotate_right(self) -> Self {
        self.shr(1).or(self.shl(63))
    }

    /// The bits that are set in any lane.
    #[inline(always)]
    fn any_lane(self) -> u64 {
        let [a, b, c, d, e, f, g, h] = self.words();
        a | e | (c | g) | (b | f | (d | h))
    }

    /// Takes each bit from `one` where `self` is set, else from `zero`.
    #[inline(always)]
    fn select(self, one: Self, zero: Self) -> Self {
        zero.xor(zero.xor(one).and(self))
    }

    /// Adds three bits, giving the ones and the twos. Calls with the same first two share work.
    #[inline(always)]
    fn add(a: Self, b: Self, c: Self) -> (Self, Self) {
        (a.xor(b).xor(c), a.and(b).or(a.xor(b).and(c)))
    }

    /// Applies any function of three bits.
    #[inline(always)]
    fn gate<G: Gate>(a: Self, b: Self, c: Self) -> Self {
        binary::<Self, G, false>(b, c).xor(a.and(binary::<Self, G, true>(b, c)))
    }
}

/// A gate's value when its first input is 0, or else the `CHANGE` that setting that input makes.
/// The tests are constant, so that the compiler never sees the other branches.
#[inline(always)]
fn binary<V: Vector, G: Gate, const CHANGE: bool>(b: V, c: V) -> V {
    const fn table(gate: u8, change: bool) -> u8 {
        (if change { gate >> 4 ^ gate } else { gate }) & 15
    }
    /// Whether the function is `wanted` or its negation. Bit `2b + c` is the value at (b, c).
    macro_rules! is {
        ($wanted:literal) => {
            const { table(G::TABLE, CHANGE) == $wanted || table(G::TABLE, CHANGE) == 15 - $wanted }
        };
    }
    let value = if is!(0b0000) {
        V::splat(0)
    } else if is!(0b0010) {
        c.and(b.not())
    } else if is!(0b0100) {
        b.and(c.not())
    } else if is!(0b0110) {
        b.xor(c)
    } else if is!(0b1000) {
        b.and(c)
    } else if is!(0b1010) {
        c
    } else if is!(0b1100) {
        b
    } else {
        b.or(c)
    };
    if const { table(G::TABLE, CHANGE) & 1 == 1 } { value.not() } else { value }
}

/// Words that may be both read and written, as whole vectors.
#[inline(always)]
#[allow(unsafe_code)]
pub(super) fn shared_vectors(words: &[Cell<u64>]) -> &[Cell<[u64; LANES]>] {
    // SAFETY: a cell is laid out as what it holds, so an array of cells is laid out as a cell of an array. Either way the
    // words may change behind the reference, on this thread alone.
    unsafe { std::slice::from_raw_parts(words.as_ptr().cast(), words.len() / LANES) }
}

impl Lanes {
    /// The words of some vectors, one after another.
    #[inline(always)]
    #[allow(unsafe_code)]
    pub fn words_mut(vectors: &mut [Self]) -> &mut [u64] {
        // SAFETY: a `Lanes` is exactly its words, with no padding, and the borrow passes to the result.
        unsafe { std::slice::from_raw_parts_mut(vectors.as_mut_ptr().cast(), LANES * vectors.len()) }
    }

    /// Their memory.
    #[inline(always)]
    #[allow(unsafe_code)]
    pub fn as_bytes(vectors: &[Self]) -> &[u8] {
        // SAFETY: as above.
        unsafe { std::slice::from_raw_parts(vectors.as_ptr().cast(), size_of_val(vectors)) }
    }

    #[inline(always)]
    #[allow(unsafe_code)]
    pub fn as_bytes_mut(vectors: &mut [Self]) -> &mut [u8] {
        // SAFETY: as above, and any bytes make words.
        unsafe { std::slice::from_raw_parts_mut(vectors.as_mut_ptr().cast(), size_of_val(vectors)) }
    }

    #[inline(always)]
    pub fn get<V: Vector>(&self) -> V {
        V::load(&self.0)
    }

    #[inline(always)]
    pub fn set(&mut self, vector: impl Vector) {
        self.0 = vector.words();
    }

    #[inline(always)]
    fn from_fn(lane: impl FnMut(usize) -> u64) -> Self {
        Self(std::array::from_fn(lane))
    }
}

/// The lowest bit of each byte of a word.
pub(super) const BYTE_ONES: u64 = u64::MAX / 255;

impl Vector for Lanes {
    #[inline(always)]
    fn splat(word: u64) -> Self {
        Self([word; LANES])
    }

    #[inline(always)]
    fn load(words: &[u64; LANES]) -> Self {
        Self(*words)
    }

    #[inline(always)]
    fn words(self) -> [u64; LANES] {
        self.0
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        Self::from_fn(|lane| self.0[lane] & other.0[lane])
    }

    #[inline(always)]
    fn or(self, other: Self) -> Self {
        Self::from_fn(|lane| self.0[lane] | other.0[lane])
    }

    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        Self::from_fn(|lane| self.0[lane] ^ other.0[lane])
    }

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        Self::from_fn(|lane| self.0[lane].wrapping_add(other.0[lane]))
    }

    #[inline(always)]
    fn populations(self) -> Self {
        Self::from_fn(|lane| self.0[lane].count_ones().into())
    }

    #[inline(always)]
    fn lanes_in_use(self) -> u8 {
        self.0.iter().rev().fold(0, |lanes, &word| lanes << 1 | u8::from(word != 0))
    }

    #[inline(always)]
    fn shl(self, count: u32) -> Self {
        Self::from_fn(|lane| self.0[lane].unbounded_shl(count))
    }

    #[inline(always)]
    fn shr(self, count: u32) -> Self {
        Self::from_fn(|lane| self.0[lane].unbounded_shr(count))
    }

    #[inline(always)]
    fn next_lanes(self) -> Self {
        Self::from_fn(|lane| self.0[(lane + 1) % LANES])
    }

    #[inline(always)]
    fn previous_lanes(self) -> Self {
        Self::from_fn(|lane| self.0[(lane + LANES - 1) % LANES])
    }

    #[inline(always)]
    fn transposed(vectors: [Self; LANES]) -> [Self; LANES] {
        std::array::from_fn(|vector| Self::from_fn(|lane| vectors[lane].0[vector]))
    }

    #[inline(always)]
    fn widen(bytes: &[u8; 32]) -> Self {
        Self::from_fn(|lane| bytes[4 * lane..][..4].iter().rev().fold(0, |word, &byte| word << 16 | u64::from(byte)))
    }

    #[inline(always)]
    fn quarters(self) -> [u16; 32] {
        std::array::from_fn(|at| (self.0[at / 4] >> (at % 4 * 16)) as u16)
    }

    #[inline(always)]
    fn find_bytes(text: &[u8; 64], byte: u8) -> u64 {
        let flags = text.map(|found| u8::from(found == byte));
        // The multiplication gathers the low bit of each of eight bytes in the top byte.
        let gather = |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        flags.as_chunks().0.iter().rev().fold(0, |bits, eight| bits << 8 | gather(eight))
    }

    #[inline(always)]
    fn spell_bits(bits: u64, zero: u8, one: u8) -> [u8; 64] {
        let mut text = [0; 64];
        for (eight, byte) in text.as_chunks_mut().0.iter_mut().zip(bits.to_le_bytes()) {
            let own_bit = (u64::from(byte) * BYTE_ONES) & 0x8040_2010_0804_0201;
            let flags = (own_bit + 0x7f * BYTE_ONES) >> 7 & BYTE_ONES;
            *eight = ((u64::from(zero) * BYTE_ONES) ^ (flags * u64::from(zero ^ one))).to_le_bytes();
        }
        text
    }
}
