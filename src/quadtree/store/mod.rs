//! The store: the memory in which leaves and nodes live, and the hash tables that keep each of them unique.
//!
//! ```text
//!                    table                    arena of nodes, 20 bytes each
//!                  +-------+             +------+------+------+------+--------+
//!   four ids       |  ...  |          0  |  nw  |  ne  |  sw  |  se  |  memo  |
//!   ---hash--->    |   1   | ------>  1  |  nw  |  ne  |  sw  |  se  |  memo  |
//!                  |  ...  |          2  |                ...                 |
//!                  +-------+             +------------------------------------+
//! ```
//!
//! An id is an index into an *arena*, which is an array that only grows at its end. A *table* finds the index of the
//! node that has four given quadrants. The *memo* holds the node's RESULT once Hashlife has computed it. Leaves, of 128
//! bytes each, have an arena and a table of their own. An *item* is a leaf or a node.
//!
//! Nearly all of Hashlife's time goes to cache misses in these arrays. That is why ids have 32 bits, why a node records
//! neither its level nor its population, and why nodes can be looked up in batches, whose misses overlap.
//!
//! A store is used in one of two ways:
//!
//! - **By one owner.** [`Store::join`] and [`Store::leaf`] make one item at a time, and the store grows as needed.
//! - **By several threads,** during a jump. [`Store::share`] turns `&mut Store` into a [`shared::SharedStore`], and
//!   each thread works on that through its own [`ThreadStore`]. Tables cannot grow and ids cannot change meanwhile. A
//!   thread that needs either gets [`StoreFull`], and all the threads must stop while the owner makes room.
//!
//! Only `raw/` and `items.rs` contain `unsafe`, and their interfaces cannot be misused: a wrong id may cause a panic
//! or read some other item, but never undefined behaviour. `raw/pages.rs` explains how.
//!
//! Read `contents.rs` and `join.rs` first, and then `interner.rs`.
//!
//! | file | what it holds |
//! |---|---|
//! | **The store** | |
//! | `contents.rs` | [`Store`], and reading its items |
//! | `join.rs` | making items, one at a time |
//! | `kept.rs` | a place for what an operation knows of the nodes, until their ids change |
//! | `items.rs`, `memo.rs` | how a node and a leaf lie in memory |
//! | **Hash-consing** | |
//! | `interner.rs` | an arena and its table together |
//! | `arena.rs`, `table/` | the array of items, and the hash tables of indices |
//! | `raw/` | pages of memory, atomic words and prefetching |
//! | **Threads** | |
//! | `shared.rs` | a store while threads share it |
//! | `thread.rs` | what one thread does with it |
//! | `passes.rs`, `recent.rs` | that thread's batches of look-ups, and its cache of the latest ones |
//! | **The memory limit** | |
//! | `account.rs`, `bytes.rs`, `growth.rs` | what is claimed, what is needed, and growing within the limit |
//! | `collect.rs`, `marks.rs`, `pins.rs` | garbage collection, and handles that survive it |
//! | `uses.rs`, `repeats.rs` | which RESULTs are worth keeping, and noticing that too few can be kept |
//! | **Measurements** | |
//! | `counters.rs`, `statistics.rs` | counts of look-ups, and reports for `--stats` |
//! | `lineage.rs`, `serials.rs` | numbers for nodes that outlast collections, for `--reuse` |

mod account;
mod arena;
mod bytes;
mod collect;
mod contents;
mod counters;
mod growth;
mod interner;
mod items;
mod join;
mod kept;
mod lineage;
mod marks;
mod memo;
mod passes;
mod pins;
mod raw;
mod recent;
mod repeats;
mod serials;
mod shared;
mod statistics;
mod table;
#[cfg(test)]
mod tests;
mod thread;
mod uses;

pub(crate) use collect::MOST_LIVE;
pub(super) use collect::Roots;
pub(crate) use contents::Store;
pub(crate) use growth::StoreFull;
pub(crate) use pins::Pin;
pub(super) use pins::Pins;
pub(crate) use raw::prefetch;
pub(crate) use shared::Reader;
pub(crate) use statistics::StoreUsage;
pub(crate) use thread::{ThreadCache, ThreadStore};
