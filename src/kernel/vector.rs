//! The [`Vector`] trait, in whose terms all the SIMD code is written, and its portable implementation.
//!
//! A vector is 512 bits, in eight *lanes* of 64, whatever the processor. AVX-512 holds it in one register and AVX2 in
//! two. Bit x of a word of cells is the cell in column x, so a shift left moves cells east.

use std::cell::Cell;

/// The number of 64-bit lanes in a vector.
pub(crate) const LANES: usize = 8;

/// A vector in memory, which fills one cache line. It is also the portable [`Vector`], whose loops the compiler
/// vectorises.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C, align(64))]
pub(crate) struct Lanes(pub [u64; LANES]);

/// A function of three bits, known at compile time. Bit `4a + 2b + c` of `TABLE` is its value at (a, b, c).
pub(crate) trait TernaryGate {
    const TABLE: u8;
}

/// The gate whose truth table is `TABLE`.
pub(crate) struct TruthTable<const TABLE: u8>;

impl<const TABLE: u8> TernaryGate for TruthTable<TABLE> {
    const TABLE: u8 = TABLE;
}

/// The operations that the kernel needs from an instruction set.
pub(crate) trait Vector: Copy {
    /// Whether [`Self::gate`] is a single instruction, which changes the cheapest circuit for a rule.
    const HAS_GATES: bool = false;

    /// Returns a vector with `word` in every lane.
    fn splat(word: u64) -> Self;
    fn load(words: &[u64; LANES]) -> Self;
    fn words(self) -> [u64; LANES];
    fn and(self, other: Self) -> Self;
    fn or(self, other: Self) -> Self;
    fn xor(self, other: Self) -> Self;
    /// Adds lane to lane, modulo 2^64.
    fn plus(self, other: Self) -> Self;
    /// Replaces each lane with the number of bits that are set in it.
    fn populations(self) -> Self;
    /// Returns a mask with a bit for each lane that is not zero.
    fn lanes_in_use(self) -> u8;
    /// Shifts each lane towards its high bits. A count of 64 clears it.
    fn shl(self, count: u32) -> Self;
    /// Shifts each lane towards its low bits. A count of 64 clears it.
    fn shr(self, count: u32) -> Self;
    /// Rotates the lanes, so that lane i of the result is lane i + 1.
    fn next_lanes(self) -> Self;
    /// Rotates the lanes, so that lane i of the result is lane i - 1.
    fn previous_lanes(self) -> Self;
    /// Transposes 8 x 8 words: lane i of vector j becomes lane j of vector i.
    fn transposed(vectors: [Self; LANES]) -> [Self; LANES];
    /// Returns a mask whose bit i says whether `text[i]` is `byte`.
    fn find_bytes(text: &[u8; 64], byte: u8) -> u64;
    /// Returns 64 bytes, of which byte i is `one` if bit i of `bits` is set, and otherwise `zero`.
    fn bits_to_bytes(bits: u64, zero: u8, one: u8) -> [u8; 64];

    /// Returns the entry of a `table` for each of the `indices`, which must all be below 32.
    #[inline(always)]
    fn look_up_bytes(table: &[u8; 32], indices: &[u8; 32]) -> [u8; 32] {
        indices.map(|index| table[usize::from(index) % 32])
    }

    /// Loads eight bytes into each lane, with the first byte lowest.
    #[inline(always)]
    fn of_bytes(bytes: &[u8; 64]) -> Self {
        let mut words = [0; LANES];
        for (word, eight) in words.iter_mut().zip(bytes.as_chunks().0) {
            *word = u64::from_le_bytes(*eight);
        }
        Self::load(&words)
    }

    /// Returns the bytes of the lanes, in the order that [`Self::of_bytes`] takes them.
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

    /// Rotates each lane by one bit towards its high bits.
    #[inline(always)]
    fn rotate_left(self) -> Self {
        self.shl(1).or(self.shr(63))
    }

    /// Rotates each lane by one bit towards its low bits.
    #[inline(always)]
    fn rotate_right(self) -> Self {
        self.shr(1).or(self.shl(63))
    }

    /// Returns the bits that are set in any lane.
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

    /// A full adder: returns the ones digit and the twos digit of `a + b + c` at each bit. The compiler shares work
    /// between calls that have the same `a` and `b`.
    #[inline(always)]
    fn add(a: Self, b: Self, c: Self) -> (Self, Self) {
        (a.xor(b).xor(c), a.and(b).or(a.xor(b).and(c)))
    }

    /// Applies the function `G` to each bit of `a`, `b` and `c`.
    #[inline(always)]
    fn gate<G: TernaryGate>(a: Self, b: Self, c: Self) -> Self {
        binary::<Self, G, false>(b, c).xor(a.and(binary::<Self, G, true>(b, c)))
    }
}

/// Work that is written once and compiled for every instruction set. It is a trait because a closure cannot be generic.
///
/// An implementation must mark `run` as `#[inline(always)]`. Start the work with `Isa::run`.
pub(crate) trait SimdTask {
    type Output;

    fn run<V: Vector>(self) -> Self::Output;
}

/// Computes half of the three-input gate `G`, with two-input instructions. Returns the gate's value when its first
/// input is 0 or, if `CHANGE` is true, the bits in which setting that input changes the value.
///
/// The conditions are constant, so only one branch is compiled.
#[inline(always)]
fn binary<V: Vector, G: TernaryGate, const CHANGE: bool>(b: V, c: V) -> V {
    const fn table(gate: u8, change: bool) -> u8 {
        (if change { gate >> 4 ^ gate } else { gate }) & 15
    }
    /// Tests whether the function is `wanted` or its negation. Bit `2b + c` is the value at (b, c).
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

/// Views `words` as whole vectors, which may be both read and written. Any words left over are dropped.
#[inline(always)]
#[allow(unsafe_code)]
pub(super) fn shared_vectors(words: &[Cell<u64>]) -> &[Cell<[u64; LANES]>] {
    // SAFETY: a `Cell` is laid out as what it holds, so an array of `Cell`s is laid out as a `Cell` of an array. Either
    // way the words may change behind the reference, on this thread alone.
    unsafe { std::slice::from_raw_parts(words.as_ptr().cast(), words.len() / LANES) }
}

impl Lanes {
    /// Views `vectors` as one slice of words.
    #[inline(always)]
    #[allow(unsafe_code)]
    pub fn words_mut(vectors: &mut [Self]) -> &mut [u64] {
        // SAFETY: a `Lanes` is exactly its words, with no padding, and the borrow passes to the result.
        unsafe { std::slice::from_raw_parts_mut(vectors.as_mut_ptr().cast(), LANES * vectors.len()) }
    }

    /// Views `vectors` as one slice of bytes.
    #[inline(always)]
    #[allow(unsafe_code)]
    pub fn as_bytes(vectors: &[Self]) -> &[u8] {
        // SAFETY: a `Lanes` has no padding, so all its bytes are initialised, and the borrow passes to the result.
        unsafe { std::slice::from_raw_parts(vectors.as_ptr().cast(), size_of_val(vectors)) }
    }

    #[inline(always)]
    #[allow(unsafe_code)]
    pub fn as_bytes_mut(vectors: &mut [Self]) -> &mut [u8] {
        // SAFETY: a `Lanes` has no padding, any bytes make valid words, and the borrow passes to the result.
        unsafe { std::slice::from_raw_parts_mut(vectors.as_mut_ptr().cast(), size_of_val(vectors)) }
    }

    /// Loads this vector from memory.
    #[inline(always)]
    pub fn get<V: Vector>(&self) -> V {
        V::load(&self.0)
    }

    /// Stores `vector` here.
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
    fn find_bytes(text: &[u8; 64], byte: u8) -> u64 {
        let flags = text.map(|found| u8::from(found == byte));
        // The multiplication gathers the low bit of each of eight bytes in the top byte.
        let gather = |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        flags.as_chunks().0.iter().rev().fold(0, |bits, eight| bits << 8 | gather(eight))
    }

    #[inline(always)]
    fn bits_to_bytes(bits: u64, zero: u8, one: u8) -> [u8; 64] {
        let mut text = [0; 64];
        for (eight, byte) in text.as_chunks_mut().0.iter_mut().zip(bits.to_le_bytes()) {
            let own_bit = (u64::from(byte) * BYTE_ONES) & 0x8040_2010_0804_0201;
            let flags = (own_bit + 0x7f * BYTE_ONES) >> 7 & BYTE_ONES;
            *eight = ((u64::from(zero) * BYTE_ONES) ^ (flags * u64::from(zero ^ one))).to_le_bytes();
        }
        text
    }
}
