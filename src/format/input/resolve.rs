//! Turns what a reader found into a finished pattern.
//!
//! A file may define its rule after its cells, so the rule is looked up only here, once the whole file has been read.
//! The cells are then checked against the rule's states and the grid.

use super::unpack::ZipExtras;
use super::upgrade::upgrade;
use crate::base::error::{Error, Result, quoted};
use crate::format::codecs::shared::{ParsedFile, RuleInfo};
use crate::format::rules::{RuleFinder, without_remark};
use crate::format::values::{FileMetadata, LoadedPattern, ReadOptions};
use crate::model::automaton::{Automaton, System};
use crate::model::rule::Rule;
use crate::model::rule::notation::split_topology;
use crate::model::states::LayerCoding;
use crate::model::topology::Topology;
use bstr::ByteSlice;

/// Looks up the rule of `parsed`, checks its cells, and arranges them in the layers that the rule uses. If the file's
/// own rule or grid is unusable, `options` may supply a fallback.
pub(crate) fn resolve(parsed: ParsedFile, zip_extras: ZipExtras, options: &ReadOptions) -> Result<LoadedPattern> {
    let ParsedFile { mut loaded, mut rule_info } = parsed;
    let name = rule_info.name().map(|(name, _)| name);
    if zip_extras.has_other_files {
        loaded.unread = Some("other files");
    } else if rule_info.carried.len() > 1 || rule_info.carried.iter().any(|file| Some(&file.name) != name.as_ref()) {
        loaded.unread.get_or_insert("a rule that its pattern does not use");
    }
    rule_info.carried.extend(zip_extras.rules);

    let fault = rule_info.fault.take();
    let finder = RuleFinder { carried: &rule_info.carried, options, budget: loaded.store.budget() };
    let own = fault.map_or_else(|| rule_info.automaton(&finder, &loaded.system.automaton), Err);
    let automaton = match (own.and_then(|own| rule_info.check_states(own)), &options.fallback) {
        (Err(Error::Syntax { .. }), Some(fallback)) => rule_info.check_states(fallback.clone()),
        (own, _) => own,
    }?;
    let topology = match loaded.checked_grid(&rule_info) {
        Err(refusal) if options.falls_back_to_plane => {
            loaded.warnings.push(format!("the file's grid was dropped: {refusal}"));
            Topology::Plane
        }
        grid => grid?,
    };
    if name.is_none() && options.fallback.is_none() {
        loaded.warnings.extend(automaton.rule().and_then(|own| other_rule_in_comments(&loaded.metadata, own)));
    }

    let LoadedPattern { store, layers, system, .. } = &mut loaded;
    // Readers give a layer for each bit of the state, which is recoded here if the rule wants one for each species. The
    // world reader gives a layer for each species already, and names no rule.
    if name.is_some() || automaton != system.automaton || topology != system.topology {
        let coding = automaton.coding();
        layers.resize(LayerCoding::binary(coding.states).layers(), store.empty_tree()?);
        if coding.layers() > layers.len() {
            *layers = store.recode(layers, [LayerCoding::binary(coding.states), coding], |state| state)?;
        }
        *system = System::new(automaton, topology).map_err(|error| rule_info.blame_rule_line(error))?;
    }
    if rule_info.needs_upgrade || options.upgrade {
        upgrade(&mut loaded)?;
    }
    Ok(loaded)
}

impl RuleInfo {
    /// Returns the name of the file's rule, without its grid, and the number of its line.
    fn name(&self) -> Option<(String, u64)> {
        self.rule.as_ref().map(|(text, line)| (name_in(text), *line))
    }

    /// Returns the automaton that the file names, or `default` if it names none.
    ///
    /// A file that names none is refused if one of its ignored values is another rule, as in `rul = HighLife`. Running
    /// it under the default would probably be a mistake.
    fn automaton(&self, finder: &RuleFinder, default: &Automaton) -> Result<Automaton> {
        if let Some((name, line)) = self.name() {
            return finder.find(&name).map_err(|error| error.blaming_line(line));
        }
        match self
            .ignored_values
            .iter()
            .find(|(text, _)| finder.find(&name_in(text)).is_ok_and(|it| it != *default || text.contains(':')))
        {
            Some((text, line)) => Err(Error::on_line(
                *line,
                format!("if {} is the rule, the header needs 'rule =' before it", quoted(text)),
            )),
            None => Ok(default.clone()),
        }
    }

    /// Returns `automaton`, or fails if some cell is in a state that the automaton does not have.
    fn check_states(&self, automaton: Automaton) -> Result<Automaton> {
        match self.highest_states.iter().find(|&&(state, _)| usize::from(state) >= automaton.states()) {
            Some(&(state, line)) => {
                Err(Error::on_line(line, format!("a cell is in state {state}, which the rule does not have")))
            }
            None => Ok(automaton),
        }
    }

    /// Adds the number of the line that names the rule to `error`, if there is such a line.
    fn blame_rule_line(&self, error: Error) -> Error {
        if let Some((_, line)) = self.rule { error.blaming_line(line) } else { error }
    }
}

/// Returns the part of `rule` before its grid, with all spaces removed.
fn name_in(rule: &str) -> String {
    rule.split(':').take(1).flat_map(str::split_whitespace).collect()
}

impl LoadedPattern {
    /// Returns the file's grid, or fails if that is malformed or some cells lie outside it.
    fn checked_grid(&self, rule_info: &RuleInfo) -> Result<Topology> {
        rule_info
            .rule
            .iter()
            .try_for_each(|(text, _)| split_topology(text).map(drop))
            .map_err(|error| rule_info.blame_rule_line(error))?;
        let topology = self.system.topology;
        let bounds = (topology != Topology::Plane).then(|| self.store.bounds_of_all(&self.layers)).flatten();
        if bounds.is_some_and(|bounds| !topology.extent_over(&bounds).contains(&bounds)) {
            return Err(Error::outside_grid(format!("there are live cells outside the grid ({topology})")));
        }
        Ok(topology)
    }
}

/// Returns a warning if a comment names a rule other than `own`, which is the rule that the pattern was read under.
fn other_rule_in_comments(metadata: &FileMetadata, own: Rule) -> Option<String> {
    let named_rule = |comment: &[u8]| {
        let comment = comment.to_str_lossy();
        let (key, value) = comment.trim_start().split_once([':', '=', ' '])?;
        let is_named = key.eq_ignore_ascii_case("rule") || key.eq_ignore_ascii_case("r") && value.contains('/');
        is_named.then(|| Rule::parse_with_topology(without_remark(value.trim_start_matches([':', '=', ' ']))).ok())?
    };
    let (other, _) = metadata.comments.iter().filter_map(named_rule).find(|&(rule, _)| rule != own)?;
    Some(format!("a comment names the rule {other}, but the file's rule is {own}"))
}
