//! From what a reader found to a pattern. A rule may come after the cells, so only now is it looked up, and are the
//! cells held against its states and its grid.

use super::packing::Enclosed;
use super::rules::{RuleFile, Shelf};
use super::upgrade::upgrade;
use super::wording::without_remark;
use super::{About, Loaded, ReadOptions};
use crate::base::error::{Error, Result, quoted};
use crate::model::automaton::{Automaton, Coding, System};
use crate::model::rule::Rule;
use crate::model::rule::notation::split_grid;
use crate::model::topology::Topology;
use bstr::ByteSlice;

/// A file that has been read.
pub(super) struct Reading {
    /// If the file names its rule, the automaton is not yet that, and the layers are the bits of the states.
    pub loaded: Loaded,
    pub clues: Clues,
}

/// What a file says of its automaton.
#[derive(Default)]
pub(super) struct Clues {
    /// With any grid, and its line.
    pub rule: Option<(String, u64)>,
    /// What stands in an RLE's header that names no rule, and so must not be one. Each has its line.
    pub strays: Vec<(String, u64)>,
    /// Why the rule cannot be had, if the reader knows.
    pub fault: Option<Error>,
    pub carried: Vec<RuleFile>,
    /// Each state above 1 that is higher than all before it, with its line.
    pub highest_states: Vec<(u8, u64)>,
    /// Whether the file says that lifeleap 0.1 wrote it.
    pub needs_upgrade: bool,
}

impl Clues {
    /// The rule's name, without its grid.
    fn name(&self) -> Option<(String, u64)> {
        self.rule.as_ref().map(|(text, line)| (name_in(text), *line))
    }

    /// The automaton that the file names, or else a default.
    fn automaton(&self, shelf: &Shelf, default: &Automaton) -> Result<Automaton> {
        if let Some((name, line)) = self.name() {
            return shelf.find(&name).map_err(|error| error.blaming_line(line));
        }
        match self
            .strays
            .iter()
            .find(|(text, _)| shelf.find(&name_in(text)).is_ok_and(|it| it != *default || text.contains(':')))
        {
            Some((text, line)) => Err(Error::on_line(
                *line,
                format!("if {} is the rule, the header needs 'rule =' before it", quoted(text)),
            )),
            None => Ok(default.clone()),
        }
    }

    /// Fails unless an automaton has all the states.
    fn check(&self, automaton: Automaton) -> Result<Automaton> {
        match self.highest_states.iter().find(|&&(state, _)| usize::from(state) >= automaton.states()) {
            Some(&(state, line)) => {
                Err(Error::on_line(line, format!("a cell is in state {state}, which the rule does not have")))
            }
            None => Ok(automaton),
        }
    }

    fn blame(&self, error: Error) -> Error {
        if let Some((_, line)) = self.rule { error.blaming_line(line) } else { error }
    }
}

fn name_in(rule: &str) -> String {
    rule.split(':').take(1).flat_map(str::split_whitespace).collect()
}

impl Reading {
    pub fn settle(self, enclosed: Enclosed, options: &ReadOptions) -> Result<Loaded> {
        let Self { mut loaded, mut clues } = self;
        let name = clues.name().map(|(name, _)| name);
        if enclosed.has_other_files {
            loaded.unread = Some("other files");
        } else if clues.carried.len() > 1 || clues.carried.iter().any(|file| Some(&file.name) != name.as_ref()) {
            loaded.unread.get_or_insert("a rule that its pattern does not use");
        }
        clues.carried.extend(enclosed.rules);

        let fault = clues.fault.take();
        let shelf = Shelf { carried: &clues.carried, options, budget: loaded.store.budget() };
        let own = fault.map_or_else(|| clues.automaton(&shelf, &loaded.system.automaton), Err);
        let automaton = match (own.and_then(|own| clues.check(own)), &options.fallback) {
            (Err(Error::Syntax { .. }), Some(fallback)) => clues.check(fallback.clone()),
            (own, _) => own,
        }?;
        let topology = match loaded.checked_grid(&clues) {
            Err(refusal) if options.falls_back_to_plane => {
                loaded.warnings.push(format!("the file's grid was dropped: {refusal}"));
                Topology::Plane
            }
            grid => grid?,
        };
        if name.is_none() && options.fallback.is_none() {
            loaded.warnings.extend(automaton.rule().and_then(|own| other_rule_in_comments(&loaded.about, own)));
        }

        let Loaded { store, layers, system, .. } = &mut loaded;
        // A world's own format has a layer for each species already.
        if name.is_some() || automaton != system.automaton || topology != system.topology {
            let coding = automaton.coding();
            layers.resize(Coding::binary(coding.states).layers(), store.empty_tree()?);
            if coding.layers() > layers.len() {
                *layers = store.recode(layers, [Coding::binary(coding.states), coding], |state| state)?;
            }
            *system = System::new(automaton, topology).map_err(|error| clues.blame(error))?;
        }
        if clues.needs_upgrade || options.upgrade {
            upgrade(&mut loaded)?;
        }
        Ok(loaded)
    }
}

impl Loaded {
    /// The file's grid, unless it is malformed or some cells lie outside it.
    fn checked_grid(&self, clues: &Clues) -> Result<Topology> {
        clues.rule.iter().try_for_each(|(text, _)| split_grid(text).map(drop)).map_err(|error| clues.blame(error))?;
        let topology = self.system.topology;
        let bounds = (topology != Topology::Plane).then(|| self.store.bounds_of_all(&self.layers)).flatten();
        if bounds.is_some_and(|bounds| !topology.across(&bounds).contains(&bounds)) {
            return Err(Error::outside_grid(format!("there are live cells outside the grid ({topology})")));
        }
        Ok(topology)
    }
}

/// A warning, if a comment names a rule where the file itself does not.
fn other_rule_in_comments(about: &About, own: Rule) -> Option<String> {
    let named_rule = |comment: &[u8]| {
        let comment = comment.to_str_lossy();
        let (key, value) = comment.trim_start().split_once([':', '=', ' '])?;
        let is_named = key.eq_ignore_ascii_case("rule") || key.eq_ignore_ascii_case("r") && value.contains('/');
        is_named.then(|| Rule::parse_with_topology(without_remark(value.trim_start_matches([':', '=', ' ']))).ok())?
    };
    let (other, _) = about.comments.iter().filter_map(named_rule).find(|&(rule, _)| rule != own)?;
    Some(format!("a comment names the rule {other}, but the file's rule is {own}"))
}
