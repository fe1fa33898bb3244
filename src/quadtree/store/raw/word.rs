//! The atomic 32-bit word through which threads tell each other about new items and new results.
//!
//! Tables and memos are written against the trait [`Word`], so that the tests can run them on the words of `loom`,
//! which tries every order in which threads might see each other's writes.

use std::sync::atomic::{AtomicU32, Ordering};

/// Whether other threads are using the store. A thread that is alone can do without compare-and-swap, which is slow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::quadtree::store) enum Sharing {
    OneThread,
    ManyThreads,
}

impl Sharing {
    pub fn among(threads: usize) -> Self {
        if threads > 1 { Self::ManyThreads } else { Self::OneThread }
    }
}

/// An atomic word with release and acquire ordering. A thread that reads a value also sees everything that its writer
/// wrote earlier. So a thread that reads an id from a table or a memo can read the item that the id names.
pub(in crate::quadtree::store) trait Word: Sized {
    fn read(&self) -> u32;

    fn write(&self, value: u32);

    fn compare_and_swap(&self, old: u32, new: u32) -> Result<u32, u32>;

    /// Replaces `old`, which the caller has just read, by `new`. If another thread has changed the word since, this
    /// fails and returns that thread's value.
    #[inline(always)]
    fn replace(&self, old: u32, new: u32, sharing: Sharing) -> Result<u32, u32> {
        if sharing == Sharing::ManyThreads {
            return self.compare_and_swap(old, new);
        }
        self.write(new);
        Ok(old)
    }

    /// Sets some `bits` of the word, and leaves the others as any thread has set them.
    #[inline(always)]
    fn set_bits(&self, bits: u32, sharing: Sharing) {
        let mut old = self.read();
        while let Err(changed) = self.replace(old, old | bits, sharing) {
            old = changed;
        }
    }

    /// Returns two sets of positions, as bits: the words whose `mask` bits equal `tag`, and the words that are zero.
    /// Each word is read only once, so the sets agree. The reads may be relaxed: use [`Self::read`] to get an id.
    #[inline(always)]
    fn scan(words: &[Self; 16], mask: u32, tag: u32) -> [u32; 2] {
        words.iter().rev().map(Self::read).fold([0; 2], |[tagged, empty], word| {
            [2 * tagged + u32::from(word & mask == tag), 2 * empty + u32::from(word == 0)]
        })
    }

    /// Does what [`Self::scan`] does, for the bytes of four words, lowest first.
    #[inline(always)]
    fn scan_bytes(words: &[Self; 4], tag: u8) -> [u32; 2] {
        words.iter().rev().flat_map(|word| word.read().to_be_bytes()).fold([0; 2], |[tagged, empty], byte| {
            [2 * tagged + u32::from(byte == tag), 2 * empty + u32::from(byte == 0)]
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

/// This writes by swapping, because `loom`, unlike Rust, lets a compare-and-swap overwrite a store that it has not
/// read.
#[cfg(test)]
impl Word for loom::sync::atomic::AtomicU32 {
    atomic_operations!(swap);
}

impl Word for AtomicU32 {
    atomic_operations!(store);

    #[cfg(all(target_arch = "x86_64", not(lifeleap_portable)))]
    #[inline(always)]
    fn scan(words: &[Self; 16], mask: u32, tag: u32) -> [u32; 2] {
        super::wide::scan_16(words, mask, tag)
    }

    /// A tag is written after its slot, so the slot must not be read any earlier. Every load acquires on x86-64.
    #[cfg(all(target_arch = "x86_64", not(lifeleap_portable)))]
    #[inline(always)]
    fn scan_bytes(words: &[Self; 4], tag: u8) -> [u32; 2] {
        let sets = super::wide::scan_bytes(words, tag);
        std::sync::atomic::compiler_fence(Ordering::Acquire);
        sets
    }
}
