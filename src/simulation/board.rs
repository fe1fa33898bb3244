//! The two engines that step every cell, behind one face.

use super::laws::Laws;
use crate::dense::{self, Dense};
use crate::kernel::Isa;
use crate::model::grid::Grid;
use crate::model::topology::Topology;
use crate::species::Field;
use crate::workers::Workers;

pub(super) enum Board {
    TwoState(Box<Dense>),
    Mixed(Field),
}

/// A board's cells at one moment.
pub(super) enum Snapshot {
    TwoState(dense::Snapshot),
    Mixed(Vec<Grid>),
}

impl Board {
    pub fn new(mut layers: Vec<Grid>, laws: &Laws, isa: Isa, workers: &Workers) -> Self {
        let is_bounded = matches!(laws.topology, Topology::Bounded(_));
        if laws.is_mixed {
            Self::Mixed(Field::new(layers, &laws.species, !is_bounded, isa, workers.clone()))
        } else {
            Self::TwoState(Box::new(Dense::new(layers.remove(0), laws.rule, is_bounded, isa, workers.clone())))
        }
    }

    pub fn layers(&mut self) -> &[Grid] {
        match self {
            Self::TwoState(dense) => std::slice::from_ref(dense.grid()),
            Self::Mixed(field) => field.layers(),
        }
    }

    /// How many threads a long run keeps busy.
    pub fn threads(&self) -> usize {
        match self {
            Self::TwoState(dense) => dense.threads(),
            Self::Mixed(field) => field.threads(),
        }
    }

    /// The steps that a long run should take at a time.
    pub fn stride(&self) -> u64 {
        match self {
            Self::TwoState(dense) => dense.stride(),
            Self::Mixed(_) => dense::SHORTEST_WOVEN_RUN,
        }
    }

    pub fn advance(&mut self, steps: u64) {
        match self {
            Self::TwoState(dense) => dense.advance(steps),
            Self::Mixed(field) => (0..steps).for_each(|_| field.step()),
        }
    }

    /// The cells that a step visits.
    pub fn busy_cells(&self) -> u64 {
        match self {
            Self::TwoState(dense) => dense.busy_cells(),
            Self::Mixed(field) => field.layers().iter().map(|layer| layer.words().len() as u64 * 64).sum(),
        }
    }

    pub fn two_state(&mut self) -> Option<&mut Dense> {
        if let Self::TwoState(dense) = self { Some(dense) } else { None }
    }

    /// The memory of an `old` snapshot is used again if it can be.
    pub fn snapshot(&self, old: Option<Snapshot>) -> Snapshot {
        match (self, old) {
            (Self::TwoState(dense), Some(Snapshot::TwoState(old))) => Snapshot::TwoState(dense.snapshot(Some(old))),
            (Self::TwoState(dense), _) => Snapshot::TwoState(dense.snapshot(None)),
            (Self::Mixed(field), _) => Snapshot::Mixed(field.layers().to_vec()),
        }
    }

    /// True only if the cells are those of the snapshot.
    pub fn matches(&self, snapshot: &Snapshot) -> bool {
        match (self, snapshot) {
            (Self::TwoState(dense), Snapshot::TwoState(saved)) => dense.matches(saved),
            (Self::Mixed(field), Snapshot::Mixed(saved)) => field.layers() == saved,
            _ => false,
        }
    }
}
