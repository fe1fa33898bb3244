//! Making and changing patterns. A change that fails changes nothing.

use super::Pattern;
use super::run::check_generation;
use crate::base::error::{Error, Result};
use crate::format::About;
use crate::model::automaton::{Automaton, Coding, System};
use crate::model::grid::{BLOCK_SIDE, Grid};
use crate::model::number::MOST_BITS;
use crate::model::rule::Rule;
use crate::model::settings::Settings;
use crate::model::soup::Soup;
use crate::model::species::Species;
use crate::model::topology::{Rect, Shift, Size, Topology};
use crate::picture::Snapshot;
use crate::planner::Simulation;
use crate::quadtree::{Store, Tree};
use num_bigint::{BigInt, BigUint};
use num_traits::ToPrimitive;

impl Pattern {
    /// No live cells, at generation 0.
    ///
    /// # Errors
    /// If the memory allowed is too little even for that.
    pub fn new(rule: Rule, topology: Topology, settings: &Settings) -> Result<Self> {
        Self::empty(System::of_rule(rule, topology), settings)
    }

    /// An empty torus whose cells are literal under a B0 rule too, like one read from a contest input.
    ///
    /// # Errors
    /// As for [`Self::new`].
    pub fn literal_torus(rule: Rule, size: Size, settings: &Settings) -> Result<Self> {
        Self::empty(System::literal_torus(rule, size), settings)
    }

    fn empty(system: System, settings: &Settings) -> Result<Self> {
        let budget = settings.budget();
        let (home, about) = (Simulation::empty(system, settings, &budget)?.into(), About::new(&budget).into());
        Ok(Self { home, about, frame: None, format: None, contest_steps: None, warnings: Vec::new() })
    }

    pub(super) fn revise(
        &mut self,
        system: System,
        change: impl FnMut(&mut Store, &[Tree]) -> Result<Vec<Tree>>,
    ) -> Result<()> {
        self.home
            .change_to(&system, |simulation| simulation.revise(system.clone(), simulation.generation().clone(), change))
    }

    /// Goes back, or on, to a snapshot: its cells, generation, rule or species, and topology.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<()> {
        let Snapshot { system, moment } = snapshot;
        self.home.change_to(system, |simulation| simulation.restore(system.clone(), moment)).map(|()| self.frame = None)
    }

    /// Says which generation the cells are at. They stay as they are shown.
    ///
    /// # Errors
    /// If it is 2^4096 or more, or memory runs out.
    pub fn set_generation(&mut self, generation: impl Into<BigUint>) -> Result<()> {
        let (generation, system) = (generation.into(), self.home.system().clone());
        check_generation(&generation)?;
        self.home.change(|simulation| simulation.revise(system, generation, |_, layers| Ok(layers.to_vec())))
    }

    /// Puts every cell of a rectangle in one state. Any of it outside a finite grid is ignored.
    ///
    /// # Errors
    /// If there is no such state, the rectangle is empty or reaches 2^4096, or memory runs out.
    pub fn fill(&mut self, area: &Rect, state: u8) -> Result<()> {
        let coding = self.automaton().coding();
        coding.check(state)?;
        let Some(area) = self.within_grid(area)? else { return Ok(()) };
        self.paste(
            &area,
            |store, layer| if coding.has(layer, state) { store.rectangle(&area) } else { store.empty_tree() },
        )
    }

    /// Fills a rectangle with a soup: the same cells for the same seed, in every version. Live states get equal
    /// shares, but under History and Super all are in state 1.
    ///
    /// # Errors
    /// If the density is not from 0 to 1, the rectangle is empty or reaches 2^4096, or memory runs out.
    pub fn fill_randomly(&mut self, area: &Rect, density: f64, seed: u64) -> Result<()> {
        let coding = if self.automaton().has_marks() { Coding::binary(2) } else { self.automaton().coding() };
        let (soup, layers) = (Soup::new(density, seed)?, coding.layers());
        let Some(area) = self.within_grid(area)? else { return Ok(()) };
        let [width, height] = [&area.width, &area.height].map(|side| side.to_u64().unwrap_or(u64::MAX));
        let size = Size::new(width, height)?;
        let bitmaps = size.bitmap_bytes().saturating_mul(layers as u64);
        let trees = if soup.is_incompressible(layers) {
            Store::least_bytes_of_noise(size).saturating_mul(layers as u64)
        } else {
            0
        };
        let grids = self.home.change(|simulation| {
            simulation.budget().check(bitmaps.max(trees))?;
            simulation.claim(bitmaps + trees)?;
            soup.grids(size, coding, simulation.budget())
        })?;
        self.paste_grids(&area, &grids)
    }

    /// A bitmap of the area for each layer, or for the first few.
    pub(super) fn paste_grids(&mut self, area: &Rect, grids: &[Grid]) -> Result<()> {
        // A tree that is moved by whole blocks keeps its leaves.
        let corner = area.start().map(|at| (at & BigInt::from(BLOCK_SIDE - 1)).to_i64().expect("it is masked"));
        let shift: Shift = [0, 1].map(|axis| &area.start()[axis] - corner[axis]);
        self.paste(area, |store, layer| {
            let Some(grid) = grids.get(layer) else { return store.empty_tree() };
            store.plant(grid, corner).and_then(|tree| store.translate(tree, &shift))
        })
    }

    pub(super) fn within_grid(&self, area: &Rect) -> Result<Option<Rect>> {
        area.check()?;
        let area = self.topology().clip(area);
        let last = |area: &Rect| area.end().map(|end| end - 1u32);
        if area.iter().flat_map(|area| [area.start(), last(area)]).flatten().any(|at| at.bits() > MOST_BITS) {
            return Err(Error::too_large("cells must lie within 2^4096 of the origin"));
        }
        Ok(area)
    }

    fn paste(&mut self, area: &Rect, patch: impl Fn(&mut Store, usize) -> Result<Tree>) -> Result<()> {
        self.revise(self.home.system().clone(), |store, layers| {
            let paste = |(index, &layer)| patch(store, index).and_then(|patch| store.paste(layer, area, patch));
            layers.iter().enumerate().map(paste).collect()
        })?;
        self.frame = None;
        Ok(())
    }

    /// Changes the rule, and keeps the live cells. A world becomes an ordinary pattern.
    ///
    /// # Errors
    /// If this is a world of several species, or memory runs out.
    pub fn set_rule(&mut self, rule: Rule) -> Result<()> {
        self.set_automaton(rule.into(), None)
    }

    /// Changes the automaton, and with it perhaps the [topology](Self::set_topology). A cell in a state that the new
    /// one lacks goes to its last state; but on the way from History or Super, it is just alive or dead.
    ///
    /// # Errors
    /// As for [`Self::set_rule`] and [`Self::set_topology`].
    pub fn set_automaton(&mut self, automaton: Automaton, topology: Option<Topology>) -> Result<()> {
        if self.species().len() > 1 && automaton.species().is_empty() {
            return Err(Error::unsupported("a world of several species has no one rule to change"));
        }
        let shift = topology.map(|topology| self.shift_onto(topology)).transpose()?.unwrap_or_default();
        let (from, to, last) = (self.automaton().coding(), automaton.coding(), (automaton.states() - 1) as u8);
        let (had_marks, has_marks) = (self.automaton().has_marks(), automaton.has_marks());
        let new = |state: u8| if had_marks && (state > last || !has_marks) { state % 2 } else { state.min(last) };
        let system = self.home.system().changed(automaton, topology.unwrap_or(self.topology()))?;
        self.revise(system, |store, layers| {
            let layers = if from == to && had_marks == has_marks {
                layers.to_vec()
            } else {
                store.recode(layers, [from, to], new)?
            };
            layers.into_iter().map(|layer| store.translate(layer, &shift)).collect()
        })?;
        self.frame.take_if(|_| topology.is_some());
        Ok(())
    }

    /// Its own automaton and any grid, if some text names that automaton or is only a suffix such as `:T80,60`. It may
    /// be in no file but the pattern's, where [`Automaton::parse_with_topology`] would not find it.
    ///
    /// # Errors
    /// If the grid is malformed.
    pub fn own_rule(&self, text: &str) -> Option<Result<(Automaton, Option<Topology>)>> {
        let (name, grid) = text.split_once(':').map_or((text, None), |(name, grid)| (name, Some(grid)));
        let is_own = name.trim().is_empty() && grid.is_some()
            || self.automaton().to_string() == name.trim() && (self.rule().is_none() || self.species().is_empty());
        is_own.then(|| Ok((self.automaton().clone(), grid.map(str::parse).transpose()?)))
    }

    /// Makes this a world of these species. Beings stay with their species' name, and go if it does. The cells of an
    /// ordinary pattern go to the first species.
    ///
    /// # Errors
    /// If there are not from 1 to 24 species, two share a name, one has a count that no tally can reach, or one is born
    /// on 0 in an endless space.
    pub fn set_species(&mut self, species: Vec<Species>) -> Result<()> {
        let source = |(index, new): (usize, &Species)| match self.species() {
            [] => (index == 0).then_some(0),
            old => old.iter().position(|old| old.name == new.name),
        };
        let sources: Vec<_> = species.iter().enumerate().map(source).collect();
        let (coding, is_world, has_marks) =
            (self.automaton().coding(), !self.species().is_empty(), self.automaton().has_marks());
        self.revise(System::of_world(species, self.topology())?, |store, layers| {
            let alive = |state: u8| if has_marks { state % 2 } else { state.min(1) };
            let layers = if is_world || coding.states == 2 {
                layers.to_vec()
            } else {
                store.recode(layers, [coding, Coding::binary(2)], alive)?
            };
            let empty = store.empty_tree()?;
            Ok(sources.iter().map(|source| source.map_or(empty, |source| layers[source])).collect())
        })
    }

    /// Moves the cells to another space. On a finite grid they are centred as Golly centres a file: by the box that it
    /// declares, or by their old grid, if that fits, and otherwise by their own bounds.
    ///
    /// # Errors
    /// If they do not fit, empty space would come alive without end, or memory runs out.
    pub fn set_topology(&mut self, topology: Topology) -> Result<()> {
        self.set_automaton(self.automaton().clone(), Some(topology))
    }

    /// The move that centres the cells across each side of a grid that is not endless.
    fn shift_onto(&self, topology: Topology) -> Result<Shift> {
        let (sides, Some(bounds)) = (topology.sides(), self.bounds()) else { return Ok(Shift::default()) };
        let fits = |frame: &Rect| {
            let mut lengths = [&frame.width, &frame.height].into_iter().zip(sides);
            frame.contains(&bounds) && lengths.all(|(length, side)| side.is_none_or(|side| *length <= side.into()))
        };
        let frames = [self.topology().size().map(Size::rect), self.frame.clone(), Some(bounds.clone())];
        let frame = frames.into_iter().flatten().find(fits).ok_or_else(|| {
            Error::outside_grid(format!(
                "the pattern is {} x {}, and does not fit on a {topology}",
                bounds.width, bounds.height
            ))
        })?;
        let [dx, dy] = frame.centring();
        Ok([(dx, sides[0]), (dy, sides[1])].map(|(shift, side)| side.map_or(BigInt::ZERO, |_| shift)))
    }
}
