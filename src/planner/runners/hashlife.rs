//! Hashlife and StreamLife. Their forest is also where cells are loaded and edited, and its memo outlasts the other
//! engines' turns.

use super::{Advance, Leg, Progress, Tempo};
use crate::base::error::Result;
use crate::base::hash::digest;
use crate::engines::hashlife::reuse::Record;
use crate::engines::hashlife::{
    BaseCase, Bits, Halt, Hashlife, Manner, Patches, SmallLeaves, Stacks, Tools, can_part_streams,
};
use crate::model::profile::Keys;
use crate::model::settings::{Engine, LeafSize};
use crate::model::stats::Method;
use crate::model::topology::Topology;
use crate::planner::Setup;
use crate::planner::cells::{Cells, Form};
use crate::quadtree::{Forest, Jump, Store};
use num_bigint::BigUint;
use num_traits::One;
use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::Mutex;

pub(in crate::planner) struct HashlifeRunner {
    pub forest: Forest,
    /// How many jumps of each exponent have landed.
    pub jumps: BTreeMap<u32, u64>,
    /// Of the look-ups, if they are being recorded.
    pub record: Option<Mutex<Record>>,
    hashlife: Hashlife,
    /// Whether StreamLife makes the jumps that it can, and whether it made the last or is making this one.
    wants_streams: bool,
    has_streams: bool,
}

impl HashlifeRunner {
    pub fn new(forest: Forest, setup: &Setup) -> Self {
        let hashlife = Hashlife::new(&setup.system, &setup.settings);
        let has_streams = setup.settings.engine == Engine::Streamlife;
        let record = setup.settings.records_lookups().then(|| Record::new(&setup.budget).into());
        Self { forest, jumps: BTreeMap::new(), record, hashlife, wants_streams: has_streams, has_streams }
    }

    pub fn want_streams(&mut self, wanted: bool) {
        if std::mem::replace(&mut self.wants_streams, wanted) != wanted {
            self.hashlife.swap_paces();
        }
    }

    /// Goes back to short jumps, for cells that it does not know.
    pub fn slow_down(&mut self) {
        self.hashlife.slow_down();
        self.wants_streams = false;
    }

    /// The same, for a system that it may not know.
    pub fn restart(&mut self, setup: &Setup) {
        self.hashlife = Hashlife::new(&setup.system, &setup.settings);
    }

    /// False if it was given up.
    fn jump(&mut self, jump: Jump, leg: &mut Leg, setup: &Setup) -> Result<bool> {
        let steps = f64::from(jump.k).exp2();
        let mut watcher = |store: &Store| {
            if (leg.watch)(Progress { steps, store: Some(store) }) {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        };
        self.has_streams =
            self.wants_streams && leg.wire.is_none() && can_part_streams(jump.k.into(), &setup.system, &setup.settings);
        let base: &dyn BaseCase = match setup.system.automaton.rule() {
            Some(_) if setup.settings.leaf == LeafSize::Side32 => &Bits(setup.kernel()),
            Some(_) => &SmallLeaves { kernel: setup.kernel(), side: setup.settings.leaf.side() },
            None if setup.stepper.wants_patches() => &Patches(&setup.stepper),
            None => &Stacks(&setup.stepper),
        };
        let record = self.record.as_ref();
        record.map_or(Ok(()), |record| Record::lock(record).keep_up(&self.forest.store))?;
        let tools = Tools { base, kernel: setup.kernel(), workers: setup.hashlife_workers(), has_wire: false, record };
        let manner = match leg.wire.filter(|_| jump.k > 0) {
            Some(area) => Manner::Wired(area),
            None if self.has_streams => Manner::Streams,
            None => Manner::Plain,
        };
        let outcome = self.hashlife.jump(&mut self.forest, jump, manner, tools, &mut watcher);
        if let Some(mut record) = record.map(Record::lock) {
            record.note_cells(&self.forest);
            outcome.as_ref().map_or_else(|_| record.keep_up(&self.forest.store), |()| Ok(()))?;
        }
        match outcome {
            Ok(()) => *self.jumps.entry(jump.k.into()).or_default() += 1,
            Err(Halt::GivenUp | Halt::Tripped) => return Ok(false),
            Err(Halt::Failed(error)) => return Err(error),
        }
        Ok(true)
    }

    /// The exponent of most jumps, if stops are `gap` steps apart.
    fn usual_jump(&self, gap: u64) -> u32 {
        self.hashlife.pace().min(gap.ilog2())
    }
}

impl Advance for HashlifeRunner {
    fn method(&self) -> Method {
        if self.wants_streams { Method::Streamlife } else { Method::Hashlife }
    }

    fn method_in_use(&self) -> Method {
        if self.has_streams { Method::Streamlife } else { Method::Hashlife }
    }

    fn advance(&mut self, mut leg: Leg, setup: &Setup) -> Result<BigUint> {
        loop {
            let jump = self.hashlife.next_jump(leg.most, leg.odd);
            let has_landed = self.jump(jump, &mut leg, setup)?;
            // A jump that trips the wire lowers the pace, so this is a bisection.
            if has_landed || self.hashlife.pace() >= jump.k.into() {
                return Ok(if has_landed { BigUint::one() << jump.k } else { BigUint::ZERO });
            }
        }
    }

    fn cells(&self) -> Cells<'_> {
        Cells::new(Form::Trees(&self.forest.store, self.forest.layers()))
    }

    /// On the plane and on an aligned torus, the memo makes light of cells that only move, and the root is key enough.
    fn keys(&mut self, setup: &Setup) -> Keys {
        let (store, layers, topology) = (&self.forest.store, self.forest.layers(), setup.system.topology);
        let size =
            topology.size().filter(|_| matches!(topology, Topology::Torus(_)) && self.hashlife.max_jump() < u32::MAX);
        let anywhere = match topology {
            Topology::Surface(_) if topology.has_room_to_drift() => {
                Some(store.fingerprint(layers, &store.corner(layers)))
            }
            _ => size.and_then(|size| store.profile(layers, 1, size).ok()?).map(|rows| rows.key),
        };
        let roots = layers.iter().fold(0, |key, layer| digest((key, layer.id)));
        Keys { in_place: digest((roots, layers[0].origin, store.counters.collections)), anywhere }
    }

    /// Keys cost about a jump, and a halt one for each bit of its length.
    fn tempo(&self, gap: u64, _setup: &Setup) -> Tempo {
        let k = self.usual_jump(gap);
        let grain = 1 << k;
        Tempo { step: None, grain, keys: grain as f64, halt: grain as f64 * f64::from(k) }
    }
}
