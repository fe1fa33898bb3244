//! Making empty patterns, and changing a pattern's cells, rule or grid. A change that fails changes nothing.

use super::run::check_generation;
use super::{Metadata, Pattern};
use crate::base::error::{Error, Result};
use crate::format::FileMetadata;
use crate::model::automaton::{Automaton, System};
use crate::model::bitmap::{BLOCK_SIDE, Bitmap};
use crate::model::number::MOST_BITS;
use crate::model::rect::{Rect, Shift};
use crate::model::rule::Rule;
use crate::model::settings::Settings;
use crate::model::soup::RandomCells;
use crate::model::species::Species;
use crate::model::states::LayerCoding;
use crate::model::topology::{Size, Topology};
use crate::picture::Snapshot;
use crate::planner::Simulation;
use crate::quadtree::{Store, Tree};
use num_bigint::{BigInt, BigUint};
use num_traits::ToPrimitive;

/// # Making and editing
impl Pattern {
    /// Makes a pattern with no live cells, at generation 0. For more than two states, go on to
    /// [`set_automaton`](Self::set_automaton).
    ///
    /// # Errors
    /// If the memory allowed is too little even for that.
    pub fn new(rule: Rule, topology: Topology, settings: &Settings) -> Result<Self> {
        Self::empty(System::of_rule(rule, topology), settings)
    }

    /// Makes an empty torus whose cells are shown as they really are under a B0 rule too, as a contest input's are.
    #[doc(hidden)]
    pub fn literal_torus(rule: Rule, size: Size, settings: &Settings) -> Result<Self> {
        Self::empty(System::literal_torus(rule, size), settings)
    }

    fn empty(system: System, settings: &Settings) -> Result<Self> {
        let budget = settings.budget();
        let (storage, file) = (Simulation::empty(system, settings, &budget)?.into(), FileMetadata::new(&budget).into());
        let metadata = Metadata { file, format: None, contest_steps: None, warnings: Vec::new() };
        Ok(Self { storage, metadata, declared_box: None })
    }

    /// Puts the pattern under `system`, and replaces the trees of its shown cells by what `change` makes of them.
    pub(super) fn edit(
        &mut self,
        system: System,
        change: impl FnMut(&mut Store, &[Tree]) -> Result<Vec<Tree>>,
    ) -> Result<()> {
        self.storage
            .change_to(&system, |simulation| simulation.edit(system.clone(), simulation.generation().clone(), change))
    }

    /// Takes on the cells, generation, automaton and topology of a snapshot.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<()> {
        let Snapshot { system, saved } = snapshot;
        self.storage
            .change_to(system, |simulation| simulation.restore(system.clone(), saved))
            .map(|()| self.declared_box = None)
    }

    /// Sets the number of the generation, without running. The cells stay as they are shown.
    ///
    /// # Errors
    /// If the generation is 2^4096 or more, or memory runs out.
    pub fn set_generation(&mut self, generation: impl Into<BigUint>) -> Result<()> {
        let (generation, system) = (generation.into(), self.storage.system().clone());
        check_generation(&generation)?;
        self.storage.change(|simulation| simulation.edit(system, generation, |_, layers| Ok(layers.to_vec())))
    }

    /// Puts every cell of `area` in one state. Any part of `area` outside a finite grid is ignored.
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

    /// Fills `area` with random cells, of which a share `density` are alive. The same seed gives the same cells in
    /// every version. The live states get equal shares, except under History and Super, where all live cells are in
    /// state 1.
    ///
    /// # Errors
    /// If the density is not from 0 to 1, the rectangle is empty or reaches 2^4096, or memory runs out.
    pub fn fill_randomly(&mut self, area: &Rect, density: f64, seed: u64) -> Result<()> {
        let coding = if self.automaton().has_marks() { LayerCoding::binary(2) } else { self.automaton().coding() };
        let (soup, layers) = (RandomCells::new(density, seed)?, coding.layers());
        let Some(area) = self.within_grid(area)? else { return Ok(()) };
        let [width, height] = [&area.width, &area.height].map(|side| side.to_u64().unwrap_or(u64::MAX));
        let size = Size::new(width, height)?;
        let bitmaps = size.bitmap_bytes().saturating_mul(layers as u64);
        let trees = if soup.is_incompressible(layers) {
            Store::least_bytes_of_noise(size).saturating_mul(layers as u64)
        } else {
            0
        };
        let grids = self.storage.change(|simulation| {
            simulation.budget().check(bitmaps.max(trees))?;
            simulation.claim(bitmaps + trees)?;
            soup.bitmaps(size, coding, simulation.budget())
        })?;
        self.paste_bitmaps(&area, &grids)
    }

    /// Replaces the cells of `area` by bitmaps, one for each layer. Layers beyond the last bitmap are cleared there.
    pub(super) fn paste_bitmaps(&mut self, area: &Rect, bitmaps: &[Bitmap]) -> Result<()> {
        // Moving a tree by a whole number of blocks is cheap, since its leaves stay the same.
        let corner = area.start().map(|at| (at & BigInt::from(BLOCK_SIDE - 1)).to_i64().expect("it is masked"));
        let shift: Shift = [0, 1].map(|axis| &area.start()[axis] - corner[axis]);
        self.paste(area, |store, layer| {
            let Some(bitmap) = bitmaps.get(layer) else { return store.empty_tree() };
            store.plant(bitmap, corner).and_then(|tree| store.translate(tree, &shift))
        })
    }

    /// Returns the part of `area` that is on the grid, if any. Fails if `area` is empty, or reaches 2^4096.
    pub(super) fn within_grid(&self, area: &Rect) -> Result<Option<Rect>> {
        area.check()?;
        let area = self.topology().clip(area);
        let last = |area: &Rect| area.end().map(|end| end - 1u32);
        if area.iter().flat_map(|area| [area.start(), last(area)]).flatten().any(|at| at.bits() > MOST_BITS) {
            return Err(Error::too_large("cells must lie within 2^4096 of the origin"));
        }
        Ok(area)
    }

    /// Replaces the cells of `area`, in each layer by the tree that `patch` makes for it.
    fn paste(&mut self, area: &Rect, patch: impl Fn(&mut Store, usize) -> Result<Tree>) -> Result<()> {
        self.edit(self.storage.system().clone(), |store, layers| {
            let paste = |(index, &layer)| patch(store, index).and_then(|patch| store.paste(layer, area, patch));
            layers.iter().enumerate().map(paste).collect()
        })?;
        self.declared_box = None;
        Ok(())
    }

    /// Changes the automaton, and also the [topology](Self::set_topology) if one is given. A [`Rule`] converts to an
    /// automaton with `into`. A world of one species becomes an ordinary pattern.
    ///
    /// A cell in a state that the new automaton lacks goes to its last state. But a cell that leaves History or Super
    /// becomes simply alive or dead.
    ///
    /// # Errors
    /// If this is a world of several species and `automaton` is not, or as for [`Self::set_topology`].
    pub fn set_automaton(&mut self, automaton: Automaton, topology: Option<Topology>) -> Result<()> {
        if self.automaton().species().len() > 1 && automaton.species().is_empty() {
            return Err(Error::unsupported("a world of several species has no one rule to change"));
        }
        let shift = topology.map(|topology| self.shift_onto(topology)).transpose()?.unwrap_or_default();
        let (from, to, last) = (self.automaton().coding(), automaton.coding(), (automaton.states() - 1) as u8);
        let (had_marks, has_marks) = (self.automaton().has_marks(), automaton.has_marks());
        let new = |state: u8| if had_marks && (state > last || !has_marks) { state % 2 } else { state.min(last) };
        let system = self.storage.system().changed(automaton, topology.unwrap_or(self.topology()))?;
        self.edit(system, |store, layers| {
            let layers = if from == to && had_marks == has_marks {
                layers.to_vec()
            } else {
                store.recode(layers, [from, to], new)?
            };
            layers.into_iter().map(|layer| store.translate(layer, &shift)).collect()
        })?;
        self.declared_box.take_if(|_| topology.is_some());
        Ok(())
    }

    /// Makes the pattern a world of `species`. Each cell stays with the species of its name, and dies if there is none
    /// now. The live cells of an ordinary pattern all go to the first species.
    ///
    /// # Errors
    /// If there are not from 1 to 24 species, two share a name, one has a count that no tally can reach, or one is born
    /// on 0 in an endless space.
    pub fn set_species(&mut self, species: Vec<Species>) -> Result<()> {
        let source = |(index, new): (usize, &Species)| match self.automaton().species() {
            [] => (index == 0).then_some(0),
            old => old.iter().position(|old| old.name == new.name),
        };
        let sources: Vec<_> = species.iter().enumerate().map(source).collect();
        let (coding, is_world, has_marks) =
            (self.automaton().coding(), !self.automaton().species().is_empty(), self.automaton().has_marks());
        self.edit(System::of_world(species, self.topology())?, |store, layers| {
            let alive = |state: u8| if has_marks { state % 2 } else { state.min(1) };
            let layers = if is_world || coding.states == 2 {
                layers.to_vec()
            } else {
                store.recode(layers, [coding, LayerCoding::binary(2)], alive)?
            };
            let empty = store.empty_tree()?;
            Ok(sources.iter().map(|source| source.map_or(empty, |source| layers[source])).collect())
        })
    }

    /// Moves the cells to another space. On a finite grid they are centred as Golly centres a file. The first of these
    /// boxes that fits is put in the middle: their old grid, the box that their file declared, or their bounds.
    ///
    /// # Errors
    /// If the cells do not fit, empty space would come alive on an endless grid, or memory runs out.
    pub fn set_topology(&mut self, topology: Topology) -> Result<()> {
        self.set_automaton(self.automaton().clone(), Some(topology))
    }

    /// Returns the move that centres the cells along each finite side of `topology`.
    fn shift_onto(&self, topology: Topology) -> Result<Shift> {
        let (sides, Some(bounds)) = (topology.sides(), self.bounds()) else { return Ok(Shift::default()) };
        let fits = |frame: &Rect| {
            let mut lengths = [&frame.width, &frame.height].into_iter().zip(sides);
            frame.contains(&bounds) && lengths.all(|(length, side)| side.is_none_or(|side| *length <= side.into()))
        };
        let frames = [self.topology().size().map(Size::rect), self.declared_box.clone(), Some(bounds.clone())];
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
