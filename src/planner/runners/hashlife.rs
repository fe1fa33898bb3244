//! The adapter for Hashlife and StreamLife, which share one forest of trees.
//!
//! Unlike the other runners, this one lasts as long as its simulation. Cells are loaded and edited in its forest, and
//! its memo is kept while other engines have the cells.

use super::runner::{Costs, Progress, Runner, Segment};
use crate::base::error::Result;
use crate::base::hash::hash_of;
use crate::engines::hashlife::reuse::Record;
use crate::engines::hashlife::{
    BaseCase, Bits, Hashlife, JumpContext, JumpError, JumpMode, LayeredBits, Patches, SmallLeaves, can_use_streamlife,
};
use crate::model::settings::{Engine, LeafSize};
use crate::model::signature::PatternHashes;
use crate::model::stats::Method;
use crate::model::topology::Topology;
use crate::planner::cells::{Cells, Form};
use crate::planner::setup::Setup;
use crate::planner::thread_trials::ThreadTrials;
use crate::quadtree::{Forest, Jump};
use num_bigint::BigUint;
use num_traits::One;
use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::Mutex;

pub(in crate::planner) struct HashlifeRunner {
    pub forest: Forest,
    /// For each k, the number of jumps of 2^k steps that have been completed.
    pub jumps: BTreeMap<u32, u64>,
    /// The record of RESULT's look-ups, if the settings ask for one.
    pub record: Option<Mutex<Record>>,
    hashlife: Hashlife,
    /// Whether StreamLife should make all the jumps that it can.
    wants_streamlife: bool,
    /// Whether StreamLife is making the present jump, or made the last one.
    is_streamlife: bool,
}

impl HashlifeRunner {
    pub fn new(forest: Forest, setup: &Setup) -> Self {
        let hashlife = Hashlife::new(&setup.system, &setup.settings, Box::new(ThreadTrials::default()));
        let is_streamlife = setup.settings.engine == Engine::Streamlife;
        let record = setup.settings.records_lookups().then(|| Record::new(&setup.budget).into());
        Self { forest, jumps: BTreeMap::new(), record, hashlife, wants_streamlife: is_streamlife, is_streamlife }
    }

    /// Chooses between StreamLife and Hashlife. Each keeps the length of jump that it has worked up to.
    pub fn use_streamlife(&mut self, wanted: bool) {
        if std::mem::replace(&mut self.wants_streamlife, wanted) != wanted {
            self.hashlife.swap_paces();
        }
    }

    /// Goes back to Hashlife and to short jumps, for cells that the memo may know nothing about.
    pub fn slow_down(&mut self) {
        self.hashlife.slow_down();
        self.wants_streamlife = false;
    }

    /// Goes back to short jumps, and takes up the rule and the grid in `setup`, which may have changed.
    pub fn restart(&mut self, setup: &Setup) {
        self.hashlife = Hashlife::new(&setup.system, &setup.settings, Box::new(ThreadTrials::default()));
    }

    /// Makes one jump, and returns whether it was completed. It is abandoned if `segment.keep_going` says so, or if a
    /// cell lived in the watched box.
    fn jump(&mut self, jump: Jump, segment: &mut Segment, setup: &Setup) -> Result<bool> {
        let steps = f64::from(jump.k).exp2();
        let mut monitor = |usage| {
            if (segment.keep_going)(Progress { steps, store: Some(usage) }) {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        };
        self.is_streamlife = self.wants_streamlife
            && segment.watched_box.is_none()
            && can_use_streamlife(jump.k.into(), &setup.system, &setup.settings);
        let base: &dyn BaseCase = match setup.system.automaton.rule() {
            Some(_) if setup.settings.leaf == LeafSize::Side32 => &Bits(setup.kernel()),
            Some(_) => &SmallLeaves { kernel: setup.kernel(), side: setup.settings.leaf.side() },
            None if setup.stepper.wants_patches() => &Patches(&setup.stepper),
            None => &LayeredBits(&setup.stepper),
        };
        let record = self.record.as_ref();
        record.map_or(Ok(()), |record| Record::lock(record).claim_memory(&self.forest.store))?;
        let context = JumpContext {
            base,
            kernel: setup.kernel(),
            workers: setup.hashlife_workers(),
            has_watched_box: false,
            record,
        };
        let mode = match segment.watched_box.filter(|_| jump.k > 0) {
            Some(area) => JumpMode::Watched(area),
            None if self.is_streamlife => JumpMode::Streams,
            None => JumpMode::Plain,
        };
        let outcome = self.hashlife.jump(&mut self.forest, jump, mode, context, &mut monitor);
        if let Some(mut record) = record.map(Record::lock) {
            record.measure_cells(&self.forest);
            outcome.as_ref().map_or_else(|_| record.claim_memory(&self.forest.store), |()| Ok(()))?;
        }
        match outcome {
            Ok(()) => *self.jumps.entry(jump.k.into()).or_default() += 1,
            Err(JumpError::GivenUp | JumpError::BoxEntered) => return Ok(false),
            Err(JumpError::Failed(error)) => return Err(error),
        }
        Ok(true)
    }

    /// Returns the k for which most jumps are of 2^k steps, if stops are `gap` steps apart.
    fn usual_jump(&self, gap: u64) -> u32 {
        self.hashlife.pace().min(gap.ilog2())
    }
}

impl Runner for HashlifeRunner {
    fn method(&self) -> Method {
        if self.wants_streamlife { Method::Streamlife } else { Method::Hashlife }
    }

    fn method_in_use(&self) -> Method {
        if self.is_streamlife { Method::Streamlife } else { Method::Hashlife }
    }

    fn advance(&mut self, mut segment: Segment, setup: &Setup) -> Result<BigUint> {
        loop {
            let jump = self.hashlife.next_jump(segment.max_steps, segment.odd);
            let has_landed = self.jump(jump, &mut segment, setup)?;
            // A jump in which a cell lived in the watched box shortens the next jump, so this loop is a bisection.
            if has_landed || self.hashlife.pace() >= jump.k.into() {
                return Ok(if has_landed { BigUint::one() << jump.k } else { BigUint::ZERO });
            }
        }
    }

    fn cells(&self) -> Cells<'_> {
        Cells::new(Form::Trees(&self.forest.store, self.forest.layers()))
    }

    /// On the plane, and on a torus whose sides are powers of two, the memo already makes moving cells cheap. So those
    /// get no position-free hash, and the ids of the roots are the only hash.
    fn hashes(&mut self, setup: &Setup) -> PatternHashes {
        let (store, layers, topology) = (&self.forest.store, self.forest.layers(), setup.system.topology);
        let size =
            topology.size().filter(|_| matches!(topology, Topology::Torus(_)) && self.hashlife.max_jump() < u32::MAX);
        let shift_invariant = match topology {
            Topology::Surface(_) if topology.allows_spaceships() => {
                Some(store.fingerprint(layers, &store.corner(layers)))
            }
            _ => size.and_then(|size| store.profile(layers, 1, size).ok()?).map(|rows| rows.key),
        };
        let roots = layers.iter().fold(0, |key, layer| hash_of((key, layer.id)));
        PatternHashes { exact: hash_of((roots, layers[0].origin, store.counters.collections)), shift_invariant }
    }

    /// Making hashes costs about one jump, and ending a segment early costs one jump for each bit of the jump's length.
    fn costs(&self, gap: u64, _setup: &Setup) -> Costs {
        let k = self.usual_jump(gap);
        let granularity = 1 << k;
        Costs {
            step_seconds: None,
            granularity,
            hashing_cost: granularity as f64,
            early_end_cost: granularity as f64 * f64::from(k),
        }
    }
}
