//! Hashlife. Its forest is also where cells are loaded and edited, and its memo outlasts the other engines' turns.

use super::{Advance, Leg, Progress, Tempo};
use crate::engine::Setup;
use crate::engine::cells::{Cells, Form};
use crate::error::Result;
use crate::hash::digest;
use crate::hashlife::{Halt, Hashlife, longest_jump};
use crate::model::profile::Keys;
use crate::quadtree::{Forest, Store};
use crate::stats::Method;
use num_bigint::BigUint;
use num_traits::One;
use std::collections::BTreeMap;
use std::ops::ControlFlow;

pub(in crate::engine) struct HashlifeRunner {
    pub forest: Forest,
    /// How many jumps of each exponent have landed.
    pub jumps: BTreeMap<u32, u64>,
    hashlife: Hashlife,
}

impl HashlifeRunner {
    pub fn new(forest: Forest, setup: &Setup) -> Self {
        Self { forest, jumps: BTreeMap::new(), hashlife: Hashlife::new(setup.system.topology, setup.settings.max_jump) }
    }

    /// Goes back to short jumps, for cells that it does not know.
    pub fn restart(&mut self, setup: &Setup) {
        self.hashlife = Hashlife::new(setup.system.topology, setup.settings.max_jump);
    }
}

impl Advance for HashlifeRunner {
    fn method(&self) -> Method {
        Method::Hashlife
    }

    fn advance(&mut self, Leg { most, odd, watch, .. }: Leg, setup: &Setup) -> Result<BigUint> {
        let jump = self.hashlife.next_jump(most, odd, &setup.kernel);
        let steps = f64::from(jump.k).exp2();
        let mut watcher = |store: &Store| match watch(Progress { steps, done: 0.0, store: Some(store) }) {
            true => ControlFlow::Continue(()),
            false => ControlFlow::Break(()),
        };
        match self.hashlife.jump(&mut self.forest, jump, &setup.kernel, &mut watcher) {
            Ok(()) => *self.jumps.entry(jump.k.into()).or_default() += 1,
            Err(Halt::GivenUp | Halt::TooDeep) => return Ok(BigUint::ZERO),
            Err(Halt::Failed(error)) => return Err(*error),
        }
        Ok(BigUint::one() << jump.k)
    }

    fn cells(&self) -> Cells<'_> {
        Cells::new(Form::Trees(&self.forest.store, self.forest.layers()))
    }

    /// Where jumps may be of any length, the memo makes light of cells that only move, and the root is key enough.
    fn keys(&mut self, setup: &Setup) -> Keys {
        let (store, layers, topology) = (&self.forest.store, self.forest.layers(), setup.system.topology);
        let size = topology
            .size()
            .filter(|_| longest_jump(topology).min(setup.settings.max_jump.unwrap_or(u32::MAX)) < u32::MAX);
        let anywhere = size.and_then(|size| store.profile(layers, 1, size).ok()?).map(|rows| rows.key);
        Keys { in_place: digest((layers[0].id, store.counters.collections)), anywhere }
    }

    /// Keys cost about a jump, and a halt one for each bit of its length.
    fn tempo(&self, gap: u64, _setup: &Setup) -> Tempo {
        let k = self.hashlife.pace().min(gap.ilog2());
        let grain = 1 << k;
        Tempo { step: None, grain, keys: grain as f64, halt: grain as f64 * f64::from(k) }
    }
}
