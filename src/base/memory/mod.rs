//! The memory limit, which is enforced at the places where memory is allocated.
//!
//! A [`Budget`] is a limit. The `lifeleap` command has one for everything. In the library each pattern, workspace or
//! job has its own, unless their settings [share one](crate::Settings::sharing_memory). Whatever grows with the job
//! holds a [`Claim`] on the budget. It takes the claim *before* it allocates, and gives it back when it is dropped.
//! Most code does that by using one of the collections here. Running out of memory is then an ordinary error, whether
//! the limit or the operating system refused.
//!
//! | file | job |
//! |---|---|
//! | [`budget`] | [`Budget`], [`Claim`] and [`Reclaimable`]; read this first |
//! | [`vec`](mod@vec) | [`BudgetVec`], a vector that claims its capacity |
//! | [`list`] | [`ChunkedList`], a list that grows without copying itself |
//! | [`map`] | [`BudgetMap`], a hash map that claims its table |
//!
//! # What the limit covers
//!
//! An engine's cells may fill the limit, and all claims together may pass it by 5 MiB of working room. Users are
//! promised that the process takes at most 16 MiB more than the limit. The rest of that margin is for the program
//! itself, and for allocations that are too small to claim. Near the limit, the allocator is made to return freed pages
//! to the operating system.
//!
//! # When memory runs short
//!
//! A refused claim seldom ends the run, because most callers have a cheaper way to go on.
//!
//! | if there is no room for | then |
//! |---|---|
//! | any claim | each idle pattern under the budget collects garbage, and then drops all its memoised results |
//! | a node, a snapshot or a copy | the pattern that is in use collects garbage |
//! | the dense engine's faster layout, or a thread that writes frames | the run does without it |
//! | the cells saved to prove a cycle, or islands kept between frames | the run does without them |
//! | the memo of a recursion over a tree (`quadtree/`) | only the results that took most work are kept |
//! | the rows that a reader or a writer holds, or one level of a count (`quadtree/`) | the work is done in parts |
//! | an engine's cells | saved cells and Hashlife's idle memo are dropped, then `planner/` tries another engine |
//!
//! Every engine claims in advance what its output will need: the quadtree of its cells, or a contest job's frame. So a
//! run that stops for lack of memory can still be saved, and a contest job that starts can finish.
//!
//! One thing may pass the limit. A search in `analysis/` must put back the cells that it started from, and meanwhile
//! lets their room be used for other things. If another pattern under the same budget has kept that room, the cells are
//! put back regardless ([`Claim::overdraw`]), since they would otherwise be lost.

mod budget;
mod list;
mod map;
#[cfg(test)]
mod tests;
mod vec;

pub(crate) use budget::{Budget, Claim, Reclaimable};
pub(crate) use list::ChunkedList;
pub(crate) use map::BudgetMap;
pub(crate) use vec::BudgetVec;
