//! Hash tables that find the index of an item in its arena, and that many threads can use at once.
//!
//! A table holds only indices and a few bits of each hash. The keys stay in the arena, so the caller passes a function
//! that says whether the item at an index has the wanted key. A table never grows. When it is full, it is dropped and a
//! larger one is filled from the arena, while no threads share the store.
//!
//! | file | what it holds |
//! |---|---|
//! | `interface.rs` | what a table must do |
//! | `lock_free.rs` | the table for nodes, and for leaves that threads share. It takes no locks |
//! | `sharded.rs` | the table for the leaves of one thread, made of `hashbrown`'s tables behind locks |

mod interface;
mod lock_free;
mod sharded;

pub(super) use interface::{Finder, Table};
#[cfg(test)]
pub(super) use lock_free::Buckets;
pub(super) use lock_free::{LockFree, MOST_NARROW};
pub(super) use sharded::Sharded;
