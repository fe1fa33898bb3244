//! The one kind of thing that threads race on: a 32-bit word.
//!
//! Tables and memos are written against this trait, so that the tests can run them on `loom`'s words, which try every
//! order in which threads might see each other's writes.

use std::sync::atomic::{AtomicU32, Ordering};

/// Whether other threads are using the store. A thread that is alone needs no compare-and-swap, which is slow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Company {
    Alone,
    Shared,
}

/// Whoever reads a value also sees all that its writer had written before it.
pub(super) trait Word: Sized {
    fn read(&self) -> u32;

    fn write(&self, value: u32);

    fn compare_and_swap(&self, old: u32, new: u32) -> Result<u32, u32>;

    /// Replaces a value that has just been read, or returns what another thread has put there since.
    #[inline(always)]
    fn replace(&self, old: u32, new: u32, company: Company) -> Result<u32, u32> {
        if company == Company::Shared {
            return self.compare_and_swap(old, new);
        }
        self.write(new);
        Ok(old)
    }

    /// A bit for each word whose `mask` bits are `tag`, and one for each that is zero. No word is read twice.
    #[inline(always)]
    fn scan(words: &[Self; 16], mask: u32, tag: u32) -> [u32; 2] {
        words.iter().rev().map(Self::read).fold([0; 2], |[tagged, empty], word| {
            [2 * tagged + u32::from(word & mask == tag), 2 * empty + u32::from(word == 0)]
        })
    }
}

macro_rules! atomic_operations {
    ($store:ident) => {
        #[inline(always)]
        fn read(&self) -> u32 {
            self.load(Ordering::Acquire)
        }

        #[inline(always)]
        fn write(&self, value: u32) {
            self.$store(value, Ordering::Release);
        }

        #[inline(always)]
        fn compare_and_swap(&self, old: u32, new: u32) -> Result<u32, u32> {
            self.compare_exchange(old, new, Ordering::AcqRel, Ordering::Acquire)
        }
    };
}

/// Unlike the language, `loom` lets a compare-and-swap overwrite a plain store that it has not read. Hence the swap.
#[cfg(test)]
impl Word for loom::sync::atomic::AtomicU32 {
    atomic_operations!(swap);
}

impl Word for AtomicU32 {
    atomic_operations!(store);

    #[cfg(all(target_arch = "x86_64", not(lifeleap_portable)))]
    #[inline(always)]
    #[allow(unsafe_code)]
    fn scan(words: &[Self; 16], mask: u32, tag: u32) -> [u32; 2] {
        use std::arch::x86_64::*;
        // SAFETY: every x86-64 has SSE2. The loads stay inside `words`, and read each aligned word whole, as sixteen
        // relaxed loads would. They are assembly since a plain load that races with a write is undefined in Rust.
        unsafe {
            let (a, b, c, d): (__m128i, __m128i, __m128i, __m128i);
            std::arch::asm!(
                "movdqu {}, [{words}]", "movdqu {}, [{words} + 16]", "movdqu {}, [{words} + 32]", "movdqu {}, [{words} + 48]",
                out(xmm_reg) a, out(xmm_reg) b, out(xmm_reg) c, out(xmm_reg) d,
                words = in(reg) words, options(readonly, nostack, preserves_flags),
            );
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
