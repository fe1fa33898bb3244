//! Rebuilding trees as trees of another kind, from the squares at their bottom.

use super::answers::Answers;
use super::layers::{Layered, Subject};
use super::node::{Level, Quad};
use super::stack::descend;
use super::store::Store;
use crate::base::error::Result;

/// What is remembered from one conversion to the next takes at most this share of the memory limit. Beyond a first
/// few, it has at most one answer for so many nodes.
const SHARE_OF_LIMIT: u64 = 32;
const FEW_ANSWERS: usize = 1 << 16;
const NODES_PER_ANSWER: usize = 32;

/// Makes what takes the place of a square at the bottom.
pub(crate) type Bottom<'a> = dyn FnMut(&mut Store, &Layered) -> Result<Layered> + Send + 'a;

/// One kind of conversion, in one store. A later tree costs only what is new in it.
#[derive(Default)]
pub(crate) struct Converter {
    /// With the collections that there had been, since another changes the ids.
    memo: Option<(Answers<Layered, Layered>, u64)>,
}

impl Converter {
    /// The bottom is so many levels below the roots.
    pub fn convert(&mut self, store: &mut Store, roots: Layered, depth: Level, bottom: &mut Bottom) -> Result<Layered> {
        let collections = store.counters.collections;
        let kept = self.memo.take().filter(|&(_, then)| then == collections);
        let mut memo = kept.map_or_else(|| Answers::new(store.budget()), |(memo, _)| memo);
        let new = descend(2 * depth, || convert(store, roots, depth, bottom, &mut memo))?;
        let is_small = memo.len() <= FEW_ANSWERS.max(store.len() as usize / NODES_PER_ANSWER);
        self.memo = (is_small && memo.bytes() <= store.limit() / SHARE_OF_LIMIT).then_some((memo, collections));
        Ok(new)
    }
}

fn convert(
    store: &mut Store,
    squares: Layered,
    depth: Level,
    bottom: &mut Bottom,
    memo: &mut Answers<Layered, Layered>,
) -> Result<Layered> {
    let question = match memo.recall(squares.clone()) {
        Ok(known) => return Ok(known),
        Err(question) => question,
    };
    let new = if depth == 0 {
        bottom(store, &squares)?
    } else {
        let mut quadrants = squares.quadrants(store);
        for quadrant in &mut quadrants {
            *quadrant = convert(store, std::mem::take(quadrant), depth - 1, bottom, memo)?;
        }
        let join = |layer| store.join(Quad(quadrants.each_ref().map(|ids| ids[layer])));
        (0..quadrants[0].len()).map(join).collect::<Result<_>>()?
    };
    memo.try_answer(question, new)
}
