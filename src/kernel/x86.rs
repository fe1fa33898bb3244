//! The implementations of [`Vector`] for AVX2 and AVX-512.
//!
//! The two types are private, and only [`run_avx2`] and [`run_avx512`] name them. So their methods run only beneath a
//! function whose caller has checked the processor, which is what every intrinsic here requires.
#![allow(unsafe_code)]

use super::vector::{LANES, SimdTask, TernaryGate, TruthTable, Vector};
use std::arch::asm;
use std::arch::x86_64::*;
use std::mem::transmute;

#[target_feature(enable = "avx2,bmi2,popcnt")]
pub(super) fn run_avx2<T: SimdTask>(task: T) -> T::Output {
    task.run::<Avx2>()
}

#[target_feature(enable = "avx512f,avx512bw,bmi2,popcnt")]
pub(super) fn run_avx512<T: SimdTask>(task: T) -> T::Output {
    task.run::<Avx512>()
}

/// Defines methods whose bodies are intrinsics.
macro_rules! intrinsics {
    ($(fn $name:ident($($parameters:tt)*) -> $output:ty $body:block)*) => {$(
        #[inline(always)]
        fn $name($($parameters)*) -> $output {
            // SAFETY: the processor has the instructions (see the module's comment). No body takes a pointer, and
            // each transmute is between plain integer types of one size.
            unsafe { $body }
        }
    )*};
}

#[derive(Clone, Copy)]
struct Avx2([__m256i; 2]);

impl Vector for Avx2 {
    intrinsics! {
        fn splat(word: u64) -> Self { Self([_mm256_set1_epi64x(word as i64); 2]) }
        fn load(words: &[u64; LANES]) -> Self { Self(transmute::<[u64; LANES], [__m256i; 2]>(*words)) }
        fn words(self) -> [u64; LANES] { transmute::<[__m256i; 2], [u64; LANES]>(self.0) }
        fn and(self, other: Self) -> Self {
            Self([_mm256_and_si256(self.0[0], other.0[0]), _mm256_and_si256(self.0[1], other.0[1])])
        }
        fn or(self, other: Self) -> Self {
            Self([_mm256_or_si256(self.0[0], other.0[0]), _mm256_or_si256(self.0[1], other.0[1])])
        }
        fn xor(self, other: Self) -> Self {
            Self([_mm256_xor_si256(self.0[0], other.0[0]), _mm256_xor_si256(self.0[1], other.0[1])])
        }
        fn plus(self, other: Self) -> Self {
            Self([_mm256_add_epi64(self.0[0], other.0[0]), _mm256_add_epi64(self.0[1], other.0[1])])
        }
        fn populations(self) -> Self { Self([populations_4(self.0[0]), populations_4(self.0[1])]) }
        fn lanes_in_use(self) -> u8 {
            let low = _mm256_movemask_pd(_mm256_castsi256_pd(_mm256_cmpeq_epi64(self.0[0], _mm256_setzero_si256())));
            let high = _mm256_movemask_pd(_mm256_castsi256_pd(_mm256_cmpeq_epi64(self.0[1], _mm256_setzero_si256())));
            !(low | high << 4) as u8
        }
        fn shl(self, count: u32) -> Self {
            let count = _mm256_set1_epi64x(count.into());
            Self([_mm256_sllv_epi64(self.0[0], count), _mm256_sllv_epi64(self.0[1], count)])
        }
        fn shr(self, count: u32) -> Self {
            let count = _mm256_set1_epi64x(count.into());
            Self([_mm256_srlv_epi64(self.0[0], count), _mm256_srlv_epi64(self.0[1], count)])
        }
        fn next_lanes(self) -> Self {
            let [low, high] = self.0;
            let middle = _mm256_permute2x128_si256(low, high, 0x21);
            let ends = _mm256_permute2x128_si256(high, low, 0x21);
            Self([_mm256_alignr_epi8(middle, low, 8), _mm256_alignr_epi8(ends, high, 8)])
        }
        fn previous_lanes(self) -> Self {
            let [low, high] = self.0;
            let middle = _mm256_permute2x128_si256(low, high, 0x21);
            let ends = _mm256_permute2x128_si256(high, low, 0x21);
            Self([_mm256_alignr_epi8(low, ends, 8), _mm256_alignr_epi8(high, middle, 8)])
        }
        fn transposed(vectors: [Self; LANES]) -> [Self; LANES] {
            let [a, b, c, d, e, f, g, h] = vectors;
            let mut new = vectors;
            for half in 0..2 {
                let low = transposed_4([a.0[half], b.0[half], c.0[half], d.0[half]]);
                let high = transposed_4([e.0[half], f.0[half], g.0[half], h.0[half]]);
                for at in 0..4 {
                    new[4 * half + at] = Self([low[at], high[at]]);
                }
            }
            new
        }
        fn look_up_bytes(table: &[u8; 32], indices: &[u8; 32]) -> [u8; 32] { look_up_32(table, indices) }
        fn find_bytes(text: &[u8; 64], byte: u8) -> u64 {
            let ([low, high], wanted) = (transmute::<[u8; 64], [__m256i; 2]>(*text), _mm256_set1_epi8(byte as i8));
            let low = _mm256_movemask_epi8(_mm256_cmpeq_epi8(low, wanted)) as u32;
            let high = _mm256_movemask_epi8(_mm256_cmpeq_epi8(high, wanted)) as u32;
            u64::from(high) << 32 | u64::from(low)
        }
        fn bits_to_bytes(bits: u64, zero: u8, one: u8) -> [u8; 64] {
            let halves = [bits_to_bytes_32(bits as i32, zero, one), bits_to_bytes_32((bits >> 32) as i32, zero, one)];
            transmute::<[__m256i; 2], [u8; 64]>(halves)
        }
    }
}

#[inline]
#[target_feature(enable = "avx2")]
fn bits_to_bytes_32(bits: i32, zero: u8, one: u8) -> __m256i {
    const EACH: i64 = 0x0101_0101_0101_0101;
    let own_byte = _mm256_shuffle_epi8(_mm256_set1_epi32(bits), _mm256_setr_epi64x(0, EACH, 2 * EACH, 3 * EACH));
    let own_bit = _mm256_set1_epi64x(0x8040_2010_0804_0201_u64 as i64);
    let is_set = _mm256_cmpeq_epi8(_mm256_and_si256(own_byte, own_bit), own_bit);
    _mm256_blendv_epi8(_mm256_set1_epi8(zero as i8), _mm256_set1_epi8(one as i8), is_set)
}

/// A shuffle can look up only sixteen entries. So this does two, and chooses between them by bit 4 of each index.
#[inline]
#[target_feature(enable = "avx2")]
fn look_up_32(table: &[u8; 32], indices: &[u8; 32]) -> [u8; 32] {
    // SAFETY: each transmute is between plain integer types of one size.
    unsafe {
        let [low, high] = transmute::<[u8; 32], [__m128i; 2]>(*table);
        let indices = transmute::<[u8; 32], __m256i>(*indices);
        let low = _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(low), indices);
        let high = _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(high), indices);
        transmute::<__m256i, [u8; 32]>(_mm256_blendv_epi8(low, high, _mm256_slli_epi16(indices, 3)))
    }
}

/// Counts the set bits of four words, by looking up each half of each byte in a table and adding up the bytes.
#[inline]
#[target_feature(enable = "avx2")]
fn populations_4(words: __m256i) -> __m256i {
    let (low, high) = (0x0302_0201_0201_0100, 0x0403_0302_0302_0201);
    let (table, halves) = (_mm256_setr_epi64x(low, high, low, high), _mm256_set1_epi8(15));
    let low = _mm256_shuffle_epi8(table, _mm256_and_si256(words, halves));
    let high = _mm256_shuffle_epi8(table, _mm256_and_si256(_mm256_srli_epi64(words, 4), halves));
    _mm256_sad_epu8(_mm256_add_epi8(low, high), _mm256_setzero_si256())
}

#[inline]
#[target_feature(enable = "avx2")]
fn transposed_4([a, b, c, d]: [__m256i; 4]) -> [__m256i; 4] {
    let (ac_low, ac_high) = (_mm256_permute2x128_si256(a, c, 0x20), _mm256_permute2x128_si256(a, c, 0x31));
    let (bd_low, bd_high) = (_mm256_permute2x128_si256(b, d, 0x20), _mm256_permute2x128_si256(b, d, 0x31));
    [
        _mm256_unpacklo_epi64(ac_low, bd_low),
        _mm256_unpackhi_epi64(ac_low, bd_low),
        _mm256_unpacklo_epi64(ac_high, bd_high),
        _mm256_unpackhi_epi64(ac_high, bd_high),
    ]
}

#[derive(Clone, Copy)]
struct Avx512(__m512i);

impl Vector for Avx512 {
    const HAS_GATES: bool = true;

    intrinsics! {
        fn splat(word: u64) -> Self { Self(_mm512_set1_epi64(word as i64)) }
        fn load(words: &[u64; LANES]) -> Self { Self(transmute::<[u64; LANES], __m512i>(*words)) }
        fn words(self) -> [u64; LANES] { transmute::<__m512i, [u64; LANES]>(self.0) }
        fn and(self, other: Self) -> Self { Self(_mm512_and_si512(self.0, other.0)) }
        fn or(self, other: Self) -> Self { Self(_mm512_or_si512(self.0, other.0)) }
        fn xor(self, other: Self) -> Self { Self(_mm512_xor_si512(self.0, other.0)) }
        fn plus(self, other: Self) -> Self { Self(_mm512_add_epi64(self.0, other.0)) }
        fn populations(self) -> Self {
            let [low, high] = transmute::<__m512i, [__m256i; 2]>(self.0);
            Self(transmute::<[__m256i; 2], __m512i>([populations_4(low), populations_4(high)]))
        }
        fn lanes_in_use(self) -> u8 { _mm512_test_epi64_mask(self.0, self.0) }
        fn shl(self, count: u32) -> Self { Self(_mm512_sllv_epi64(self.0, _mm512_set1_epi64(count.into()))) }
        fn shr(self, count: u32) -> Self { Self(_mm512_srlv_epi64(self.0, _mm512_set1_epi64(count.into()))) }
        fn next_lanes(self) -> Self { Self(_mm512_alignr_epi64(self.0, self.0, 1)) }
        fn previous_lanes(self) -> Self { Self(_mm512_alignr_epi64(self.0, self.0, 7)) }
        fn rotate_left(self) -> Self { Self(_mm512_rol_epi64(self.0, 1)) }
        fn rotate_right(self) -> Self { Self(_mm512_ror_epi64(self.0, 1)) }
        fn select(self, one: Self, zero: Self) -> Self { Self(_mm512_ternarylogic_epi64(self.0, one.0, zero.0, 0xca)) }
        fn transposed(vectors: [Self; LANES]) -> [Self; LANES] {
            // Interleaving the first four vectors with the last four, three times over, transposes them.
            let low = _mm512_setr_epi64(0, 8, 1, 9, 2, 10, 3, 11);
            let high = _mm512_setr_epi64(4, 12, 5, 13, 6, 14, 7, 15);
            let mut new = vectors;
            for _ in 0..3 {
                let old = new;
                for at in 0..4 {
                    new[2 * at] = Self(_mm512_permutex2var_epi64(old[at].0, low, old[at + 4].0));
                    new[2 * at + 1] = Self(_mm512_permutex2var_epi64(old[at].0, high, old[at + 4].0));
                }
            }
            new
        }
        fn look_up_bytes(table: &[u8; 32], indices: &[u8; 32]) -> [u8; 32] { look_up_32(table, indices) }
        fn find_bytes(text: &[u8; 64], byte: u8) -> u64 {
            _mm512_cmpeq_epi8_mask(transmute::<[u8; 64], __m512i>(*text), _mm512_set1_epi8(byte as i8))
        }
        fn bits_to_bytes(bits: u64, zero: u8, one: u8) -> [u8; 64] {
            let text = _mm512_mask_blend_epi8(bits, _mm512_set1_epi8(zero as i8), _mm512_set1_epi8(one as i8));
            transmute::<__m512i, [u8; 64]>(text)
        }
    }

    /// The instruction overwrites its first operand. Deriving the twos from the ones, not from `a`, saves a copy.
    #[inline(always)]
    fn add(a: Self, b: Self, c: Self) -> (Self, Self) {
        let ones = Self::gate::<TruthTable<0x96>>(a, b, c);
        (ones, Self::gate::<TruthTable<0xd4>>(b, c, ones))
    }

    #[inline(always)]
    fn gate<G: TernaryGate>(a: Self, b: Self, c: Self) -> Self {
        // The compiler cannot see into the assembly, so it would not find this out for itself.
        if const { G::TABLE == 0 || G::TABLE == u8::MAX } {
            return Self::splat(u64::from(G::TABLE & 1).wrapping_neg());
        }
        // SAFETY: the processor has AVX-512 (see the module's comment).
        Self(unsafe { ternary_logic::<G>(a.0, b.0, c.0) })
    }
}

/// The intrinsic cannot take a table that depends on a generic parameter; inline assembly can.
#[inline]
#[target_feature(enable = "avx512f")]
fn ternary_logic<G: TernaryGate>(mut a: __m512i, b: __m512i, c: __m512i) -> __m512i {
    // SAFETY: the instruction touches only the registers named.
    unsafe {
        asm!(
            "vpternlogq {a}, {b}, {c}, {table}",
            a = inout(zmm_reg) a, b = in(zmm_reg) b, c = in(zmm_reg) c, table = const G::TABLE,
            options(pure, nomem, nostack, preserves_flags),
        );
    }
    a
}
