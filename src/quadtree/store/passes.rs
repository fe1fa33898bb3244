//! Interning a batch of keys, in passes.
//!
//! A table holds only indices, so one look-up waits for memory twice: for the table's bucket, and then for the item
//! whose key must be compared. Here all the keys go through each pass before the next pass starts, so their waits
//! overlap. What a pass finds out about a key cannot be predicted, so it does not branch on that, but lists the keys
//! that need more work.
//!
//! A batch of a few keys has few waits to overlap. But Hashlife repeats itself: when it wants an old item again, it
//! soon wants those that it made just after that one. They follow it in the arena, so they are loaded ahead of time.

use super::arena::Reservation;
use super::contents::Store;
use super::growth::StoreFull;
use super::interner::{AnyTable, Interner, with_table};
use super::items::Item;
use super::raw::{SharedPages, Sharing};
use super::recent::Recent;
use super::table::{Finder, Table};
use crate::base::stack::Stack;
use crate::quadtree::node::NodeId;

/// The most keys that go through the passes together. A byte can count them, and needs no check to be an index.
const KEYS_AT_ONCE: usize = u8::MAX as usize;
/// If no more keys than this reach the table, the items after the youngest of them are loaded too.
const FEW_KEYS: usize = 16;
/// How many bytes of those items are loaded. They are 32 nodes, among which are most of the old ones wanted next.
const BYTES_AHEAD: usize = 640;

type PerKey<T> = [T; KEYS_AT_ONCE + 1];

/// What one pass leaves for the next. A key is known by its position among those that go through together.
pub(super) struct Notes {
    hashes: PerKey<u64>,
    /// The index at which each key probably is, and in the end the index at which it is.
    indices: PerKey<u32>,
    /// The positions of the keys that must be looked up in the table.
    wanted: PerKey<u8>,
    /// The positions of the keys whose guesses were wrong.
    wrong: PerKey<u8>,
}

impl Default for Notes {
    fn default() -> Self {
        Self { hashes: [0; _], indices: [0; _], wanted: [0; _], wrong: [0; _] }
    }
}

/// All that one thread needs in order to intern items of one kind, while other threads may be doing so too.
pub(super) struct Passes<'a, T: Item> {
    store: &'a Store,
    interner: &'a Interner<T>,
    sharing: Sharing,
    recent: &'a mut Recent<T>,
    /// The slots for new items.
    reservation: Reservation<'a, T>,
}

impl<'a, T: Item> Passes<'a, T> {
    /// The `interner` must be the `store`'s, and the `pages` those that were taken from its arena.
    pub fn new(
        store: &'a Store,
        interner: &'a Interner<T>,
        pages: &'a SharedPages<T>,
        sharing: Sharing,
        recent: &'a mut Recent<T>,
    ) -> Self {
        recent.prepare(store.most_recent, store.bytes(), store.counters.collections);
        Self { store, interner, sharing, recent, reservation: Reservation::new(&interner.arena, pages) }
    }

    /// Pushes the id of each of the `keys`, or nothing if it fails. The arena must not be empty.
    #[inline(always)]
    pub fn intern_all(&mut self, keys: &[T::Key], ids: &mut Stack<NodeId>, notes: &mut Notes) -> Result<(), StoreFull> {
        let height = ids.len();
        for keys in keys.chunks(KEYS_AT_ONCE) {
            let (_, slots) = ids.push_slots(keys.len());
            let outcome = with_table!(&self.interner.table, table => match self.interner.prefetches {
                true => self.intern::<true>(table, keys, slots, notes),
                false => self.intern::<false>(table, keys, slots, notes),
            });
            outcome.inspect_err(|StoreFull| ids.truncate(height))?;
        }
        Ok(())
    }

    /// Writes the id of each of the `keys` into `ids`. `PREFETCHES` is a constant, so that the loops need not ask.
    #[inline(never)]
    fn intern<const PREFETCHES: bool>(
        &mut self,
        table: &impl Table,
        keys: &[T::Key],
        ids: &mut [NodeId],
        Notes { hashes, indices, wanted, wrong }: &mut Notes,
    ) -> Result<(), StoreFull> {
        assert!(keys.len() <= KEYS_AT_ONCE && keys.len() == ids.len());
        let (table, Self { store, interner, sharing, recent, reservation }) = (table.finder(), self);

        // 1. Hash each key, and start to load its bucket.
        interner.hash_all(keys.iter(), hashes, table);

        // 2. List the keys that are not recent.
        let items = reservation.all_items();
        let wanted = list(wanted, 0..keys.len(), |at| {
            let (is_recent, index) = recent.get(hashes[at], &keys[at], items);
            ids[at] = T::id(index);
            !is_recent
        });
        if wanted.is_empty() {
            return Ok(());
        }

        // 3. Guess the index of each from its bucket, and start to load that item.
        let mut youngest = 0;
        for at in each(wanted) {
            let guess = table.guess(hashes[at], PREFETCHES);
            (indices[at], youngest) = (guess as u32, youngest.max(guess));
            if PREFETCHES {
                items.prefetch(guess);
            }
        }
        if PREFETCHES && wanted.len() <= FEW_KEYS {
            items.prefetch_after::<BYTES_AHEAD>(youngest);
        }

        // 4. List the guesses that were wrong. Some guesses may be items that another thread has only just made.
        let items = reservation.all_items();
        let wrong = list(wrong, each(wanted), |at| !T::has_key(items.get(indices[at] as usize), &keys[at]));

        // 5. Search properly for those. Most are new, and an item must be written before its index is in the table.
        for at in each(wrong) {
            if reservation.is_empty() {
                store.renew(reservation)?;
            }
            let (key, fresh) = (&keys[at], reservation.stage(&keys[at]));
            let is_key = |index| T::has_key(reservation.all_items().get(index), key);
            let found = table.find_or_insert(hashes[at], fresh, *sharing, is_key);
            reservation.commit(found == fresh);
            indices[at] = found as u32;
        }

        // 6. Give out what the table has found, which is now recent.
        for at in each(wanted) {
            ids[at] = T::id(indices[at] as usize);
            if recent.is_used {
                recent.put(hashes[at], &keys[at], indices[at] as usize);
            }
        }
        Ok(())
    }
}

/// Returns those of the `positions` that are to be listed. To do without a branch, it writes every one at the end of
/// the list, and then adds 0 or 1 to the length.
#[inline(always)]
fn list(
    list: &mut PerKey<u8>,
    positions: impl Iterator<Item = usize>,
    mut is_listed: impl FnMut(usize) -> bool,
) -> &[u8] {
    let mut len = 0u8;
    for position in positions {
        list[usize::from(len)] = position as u8;
        len += u8::from(is_listed(position));
    }
    &list[..len.into()]
}

#[inline(always)]
fn each(positions: &[u8]) -> impl Iterator<Item = usize> {
    positions.iter().map(|&position| position.into())
}
