//! The store's raw memory, behind interfaces that safe code cannot misuse. Nothing here knows what a node is.
//!
//! | file | what it holds |
//! |---|---|
//! | `pages.rs` | the memory of an arena, and why threads can share it soundly |
//! | `buckets.rs`, `allocator.rs` | the memory of the two kinds of table |
//! | `word.rs` | the atomic word through which threads tell each other things |
//! | `wide.rs` | reading and writing several atomic words with one instruction |
//! | `prefetch.rs` | asking for memory before it is needed |

mod allocator;
mod buckets;
mod pages;
mod prefetch;
mod wide;
mod word;

pub(super) use allocator::ShardAllocator;
pub(super) use buckets::{Bucket, WORDS_PER_BUCKET, ZeroedBuckets};
pub(super) use pages::{HUGE_PAGE, MadeOfWords, Pages, SharedPages, SharedView};
pub(crate) use prefetch::prefetch;
pub(super) use wide::{equals_4, equals_16, load_4, load_16, store_4};
pub(super) use word::{Sharing, Word};
