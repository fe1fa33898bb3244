//! Relaxed loads and stores of 4 or 16 atomic words at a time.
//!
//! Each function means what `portable` says it does: a relaxed access to each word, in no particular order. The
//! compiler never merges atomic accesses into a vector instruction, so on x86-64 that is done by hand.

#[cfg(not(all(target_arch = "x86_64", not(lifeleap_portable))))]
pub(in crate::quadtree::store) use portable::*;
#[cfg(all(target_arch = "x86_64", not(lifeleap_portable)))]
pub(in crate::quadtree::store) use sse2::*;

#[cfg(not(all(target_arch = "x86_64", not(lifeleap_portable))))]
mod portable {
    use std::sync::atomic::AtomicU32;
    use std::sync::atomic::Ordering::Relaxed;

    #[inline(always)]
    pub fn load_4(words: &[AtomicU32; 4]) -> [u32; 4] {
        std::array::from_fn(|index| words[index].load(Relaxed))
    }

    #[inline(always)]
    pub fn load_16(words: &[AtomicU32; 16]) -> [u32; 16] {
        std::array::from_fn(|index| words[index].load(Relaxed))
    }

    #[inline(always)]
    pub fn store_4(words: &[AtomicU32; 4], values: [u32; 4]) {
        words.iter().zip(values).for_each(|(word, value)| word.store(value, Relaxed));
    }

    #[inline(always)]
    pub fn equals_4(words: &[AtomicU32; 4], values: [u32; 4]) -> bool {
        load_4(words).into_iter().zip(values).fold(0, |differences, (a, b)| differences | a ^ b) == 0
    }

    #[inline(always)]
    pub fn equals_16(words: &[AtomicU32; 16], values: &[u32; 16]) -> bool {
        load_16(words).into_iter().zip(values).fold(0, |differences, (a, b)| differences | a ^ b) == 0
    }
}

/// The accesses are assembly, because an intrinsic's load or store is not atomic, and is undefined if it races. The
/// processor accesses each aligned word of a vector whole, which is all that a relaxed access promises.
#[cfg(all(target_arch = "x86_64", not(lifeleap_portable)))]
#[allow(unsafe_code)]
mod sse2 {
    use std::arch::asm;
    use std::arch::x86_64::*;
    use std::mem::transmute;
    use std::sync::atomic::AtomicU32;

    #[inline(always)]
    pub fn load_4(words: &[AtomicU32; 4]) -> [u32; 4] {
        // SAFETY: this reads exactly `words`, as four relaxed loads would. Any bits are valid words.
        unsafe {
            let all: __m128i;
            asm!("movups {}, [{}]", out(xmm_reg) all, in(reg) words, options(readonly, nostack, preserves_flags));
            transmute::<__m128i, [u32; 4]>(all)
        }
    }

    #[inline(always)]
    pub fn load_16(words: &[AtomicU32; 16]) -> [u32; 16] {
        // SAFETY: this reads exactly `words`, as sixteen relaxed loads would. Any bits are valid words.
        unsafe {
            let (a, b, c, d): (__m128i, __m128i, __m128i, __m128i);
            asm!(
                "movups {}, [{words}]",
                "movups {}, [{words} + 16]",
                "movups {}, [{words} + 32]",
                "movups {}, [{words} + 48]",
                out(xmm_reg) a, out(xmm_reg) b, out(xmm_reg) c, out(xmm_reg) d,
                words = in(reg) words, options(readonly, nostack, preserves_flags),
            );
            transmute::<[__m128i; 4], [u32; 16]>([a, b, c, d])
        }
    }

    #[inline(always)]
    pub fn store_4(words: &[AtomicU32; 4], values: [u32; 4]) {
        // SAFETY: this writes exactly `words`, as four relaxed stores would.
        unsafe {
            let all = transmute::<[u32; 4], __m128i>(values);
            asm!("movups [{}], {}", in(reg) words, in(xmm_reg) all, options(nostack, preserves_flags));
        }
    }

    #[inline(always)]
    pub fn equals_4(words: &[AtomicU32; 4], values: [u32; 4]) -> bool {
        // SAFETY: every x86-64 has SSE2, and any bits are a valid vector.
        unsafe {
            let [a, b] = transmute::<[[u32; 4]; 2], [__m128i; 2]>([load_4(words), values]);
            _mm_movemask_epi8(_mm_cmpeq_epi8(a, b)) == 0xffff
        }
    }

    #[inline(always)]
    pub fn equals_16(words: &[AtomicU32; 16], values: &[u32; 16]) -> bool {
        // SAFETY: every x86-64 has SSE2, and any bits are a valid vector.
        unsafe {
            let [a, b] = transmute::<[[u32; 16]; 2], [[__m128i; 4]; 2]>([load_16(words), *values]);
            let equal = |index: usize| _mm_cmpeq_epi8(a[index], b[index]);
            let all = _mm_and_si128(_mm_and_si128(equal(0), equal(1)), _mm_and_si128(equal(2), equal(3)));
            _mm_movemask_epi8(all) == 0xffff
        }
    }

    /// Does what `Word::scan_bytes` does, with relaxed loads.
    #[inline(always)]
    pub fn scan_bytes(words: &[AtomicU32; 4], tag: u8) -> [u32; 2] {
        // SAFETY: every x86-64 has SSE2, and any bits are a valid vector.
        unsafe {
            let bytes = transmute::<[u32; 4], __m128i>(load_4(words));
            [tag, 0].map(|tag| _mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(tag as i8))) as u32)
        }
    }

    /// Does what `Word::scan` does, with relaxed loads.
    #[inline(always)]
    pub fn scan_16(words: &[AtomicU32; 16], mask: u32, tag: u32) -> [u32; 2] {
        // SAFETY: every x86-64 has SSE2, and any bits are a valid vector.
        unsafe {
            let [a, b, c, d] = transmute::<[u32; 16], [__m128i; 4]>(load_16(words));
            [(mask, tag), (!0, 0)].map(|(mask, tag)| {
                let equal = |four| {
                    _mm_cmpeq_epi32(_mm_and_si128(four, _mm_set1_epi32(mask as i32)), _mm_set1_epi32(tag as i32))
                };
                let bytes = _mm_packs_epi16(_mm_packs_epi32(equal(a), equal(b)), _mm_packs_epi32(equal(c), equal(d)));
                _mm_movemask_epi8(bytes) as u32
            })
        }
    }
}

#[test]
fn wide_accesses_see_every_word_in_its_place() {
    use std::sync::atomic::AtomicU32;

    let values: [u32; 16] = std::array::from_fn(|index| 0x0101_0101 * index as u32 + 7);
    let words = [0; 16].map(AtomicU32::new);
    let (word_fours, value_fours) = (words.as_chunks().0, values.as_chunks().0);
    word_fours.iter().zip(value_fours).for_each(|(words, &four)| store_4(words, four));
    assert_eq!((load_16(&words), load_4(&word_fours[1])), (values, value_fours[1]));
    assert!(equals_16(&words, &values) && equals_4(&word_fours[0], value_fours[0]));
    for bit in 0..16 * 32 {
        let mut other = values;
        other[bit / 32] ^= 1 << (bit % 32);
        assert!(!equals_16(&words, &other) && !equals_4(&word_fours[bit / 128], other.as_chunks().0[bit / 128]));
    }
}
