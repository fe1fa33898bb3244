//! Rebuilding trees with other leaves, or with another number of layers.
//!
//! The caller says what becomes of the squares at some depth, the *bottom*. The nodes above are rebuilt around those.

use super::answers::Answers;
use super::layers::{Layered, SquareId};
use crate::base::error::Result;
use crate::model::states::LayerCoding;
use crate::quadtree::node::{LEAF_LEVEL, Level, Quad, Tree};
use crate::quadtree::recursion::descend;
use crate::quadtree::store::Store;

/// The memo is kept for the next conversion only if it takes at most one part in `SHARE_OF_LIMIT` of the memory limit.
/// It must also have no more than `FEW_ANSWERS` answers, or no more than one for each `NODES_PER_ANSWER` in the store.
const SHARE_OF_LIMIT: u64 = 32;
const FEW_ANSWERS: usize = 1 << 16;
const NODES_PER_ANSWER: usize = 32;

/// A function that takes the squares that the old layers have in one place at the bottom, and returns those of the new.
pub(crate) type ConvertBottom<'a> = dyn FnMut(&mut Store, &Layered) -> Result<Layered> + Send + 'a;

/// The memo of one kind of conversion in one store. Converting a later tree costs only what is new in it.
#[derive(Default)]
pub(crate) struct Converter {
    /// The memo, and the store's count of collections when it was made. Another collection makes its ids invalid.
    memo: Option<(Answers<Layered, Layered>, u64)>,
}

impl Converter {
    /// Returns the roots of the new layers, given the `roots` of the old. The bottom is `depth` levels below them.
    pub fn convert(
        &mut self,
        store: &mut Store,
        roots: Layered,
        depth: Level,
        bottom: &mut ConvertBottom,
    ) -> Result<Layered> {
        let collections = store.counters.collections;
        let kept = self.memo.take().filter(|&(_, then)| then == collections);
        let mut memo = kept.map_or_else(|| Answers::new(store.budget()), |(memo, _)| memo);
        let new = descend(2 * depth, || convert(store, roots, depth, bottom, &mut memo))?;
        let is_small = memo.len() <= FEW_ANSWERS.max(store.len() as usize / NODES_PER_ANSWER);
        self.memo = (is_small && memo.bytes() <= store.limit() / SHARE_OF_LIMIT).then_some((memo, collections));
        Ok(new)
    }
}

impl Store {
    /// Converts layers from one coding to another, and replaces each state by what `new` returns for it. State 0 must
    /// stay 0.
    pub fn recode(
        &mut self,
        layers: &[Tree],
        [from, to]: [LayerCoding; 2],
        new: impl Fn(u8) -> u8 + Sync,
    ) -> Result<Vec<Tree>> {
        let layers = self.aligned(layers)?;
        let bottom = &mut |store: &mut Self, leaves: &Layered| {
            store.leaves(&store.states(leaves, from).map(|row| row.map(&new)), to)
        };
        let roots = Converter::default().convert(self, Layered::root(&layers), layers[0].level - LEAF_LEVEL, bottom)?;
        Ok(roots.into_iter().map(|id| Tree { id, ..layers[0] }).collect())
    }
}

fn convert(
    store: &mut Store,
    squares: Layered,
    depth: Level,
    bottom: &mut ConvertBottom,
    memo: &mut Answers<Layered, Layered>,
) -> Result<Layered> {
    let unanswered = match memo.recall(squares.clone()) {
        Ok(known) => return Ok(known),
        Err(unanswered) => unanswered,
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
    memo.try_answer(unanswered, new)
}
