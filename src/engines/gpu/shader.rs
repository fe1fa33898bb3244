//! Writes the source of the shader that steps one rule in tiles of one shape, by completing `step.wgsl`.

use super::layout::TileShape;
use crate::kernel::wgsl::feed_function;
use crate::model::automaton::{Family, System};
use crate::model::rule::Rule;
use crate::model::states::LayerCoding;
use crate::model::topology::{Edges, Topology};

/// The source of the support shaders, which are the same for every rule.
pub(super) const SUPPORT_SOURCE: &str = concat!(include_str!("common.wgsl"), include_str!("support.wgsl"));
const STEP_SOURCE: &str = concat!(include_str!("common.wgsl"), include_str!("step.wgsl"));

/// A rule and the edges of its grid, which with the shape of a tile are all that a shader depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ShaderRule {
    /// The two-state rule that is applied to the cells in state 1.
    rule: Rule,
    /// The number of states. More than two means Generations.
    states: usize,
    /// Whether the background flips at each step. The shader then adds the background to the stored cells as it loads
    /// them, so that one circuit serves every generation.
    strobes: bool,
    /// The grid's edges, or `None` for a window on the plane, whose edges no cell reaches.
    pub(super) edges: Option<Edges>,
}

impl ShaderRule {
    /// Returns what a shader needs to know of a system, or `None` if no shader can step it.
    pub fn of(System { automaton, topology, .. }: &System) -> Option<Self> {
        let (rule, states) = match (automaton.rule(), &automaton.family) {
            _ if matches!(topology, Topology::Surface(_)) => return None,
            (Some(rule), _) => (if rule.strobes() { rule } else { rule.on_stored_cells(false) }, 2),
            (None, &Family::Generations(rule, states)) => (rule, states),
            (None, _) => return None,
        };
        Some(Self { rule, states, strobes: automaton.strobes(), edges: topology.size().map(|_| topology.edges()) })
    }

    pub fn layers(self) -> usize {
        LayerCoding::binary(self.states).layers()
    }

    /// Returns the whole source of the shader, for tiles of some shape.
    pub(super) fn source(self, TileShape { words, rows, threads }: TileShape) -> String {
        let numbers = [
            ("WORDS", words),
            ("LAST_WORD", words - 1),
            ("PAIRS", words / 2),
            ("STAGES", words.ilog2()),
            ("ROWS", rows),
            ("THREADS", threads),
            ("STATES", self.states as u32),
            ("LAYERS", self.layers() as u32),
            ("INVERSION", if self.rule.lives(0) { !0 } else { 0 }),
        ];
        let flags = [("STROBES", self.strobes), ("HAS_WALLS", self.edges == Some(Edges::Walled))];
        let constants = (numbers.iter().map(|(name, value)| format!("const {name} = {value}u;\n")))
            .chain(flags.iter().map(|(name, value)| format!("const {name} = {value};\n")));
        let feed = feed_function(&self.rule.inverted_if_b0());
        let step = unrolled(&STEP_SOURCE.lines().collect::<Vec<_>>(), &numbers);
        constants.chain([rows_type(rows), feed, step]).collect()
    }
}

/// Returns WGSL that declares the type `Rows`, which is a word from each of `count` rows, and the functions on it.
fn rows_type(count: u32) -> String {
    let rows: Vec<_> = (0..count).map(|row| if count == 1 { "rows".into() } else { format!("rows[{row}]") }).collect();
    let (name, last) = (if count == 1 { "u32".into() } else { format!("vec{count}<u32>") }, rows.len() - 1);
    let numbers = (0..count).map(|row| format!("{row}u")).collect::<Vec<_>>().join(", ");
    let [north, south] = [[&["above".into()], &rows[..last]].concat(), [&rows[1..], &["below".into()]].concat()];
    format!(
        "alias Rows = {name};\n\
         const ROW_NUMBERS = Rows({numbers});\n\
         fn first_row(rows: Rows) -> u32 {{ return {}; }}\n\
         fn last_row(rows: Rows) -> u32 {{ return {}; }}\n\
         fn north_of(rows: Rows, above: u32) -> Rows {{ return Rows({}); }}\n\
         fn south_of(rows: Rows, below: u32) -> Rows {{ return Rows({}); }}\n",
        rows[0],
        rows[last],
        north.join(", "),
        south.join(", "),
    )
}

/// Unrolls each loop of the form `for (var word = 0u; word < WORDS; word++) {` that ends at one of the `constants`. Its
/// body runs to the line that closes it at the same indent. A driver cannot be relied on to unroll it, because wgpu
/// gives every loop a second counter, to bound it.
fn unrolled(mut lines: &[&str], constants: &[(&str, u32)]) -> String {
    let mut text = String::new();
    while let Some((line, rest)) = lines.split_first() {
        let header = || {
            let (indent, header) = line.split_once("for (var ")?;
            let [name, "=", start, _, "<", end, ..] = *header.split(' ').collect::<Vec<_>>() else { return None };
            let &(_, end) = constants.iter().find(|&&(constant, _)| end.strip_suffix(';') == Some(constant))?;
            let length = rest.iter().position(|line| line.strip_prefix(indent) == Some("}"))?;
            Some((name, start.strip_suffix("u;")?.parse().ok()?..end, length))
        };
        if let Some((name, values, length)) = header() {
            let body = unrolled(&rest[..length], constants);
            values.for_each(|value| text += &format!("{{ const {name} = {value}u;\n{body}}}\n"));
            lines = &rest[length + 1..];
        } else {
            text.extend([line.trim_start(), "\n"]);
            lines = rest;
        }
    }
    text
}
