//! Writes an RLE file as Golly does.

use super::body::Encoder;
use crate::base::error::Result;
use crate::format::rules::rule_to_carry;
use crate::format::values::PatternToWrite;
use crate::model::rect::Rect;
use crate::model::topology::Topology;
use num_traits::Zero;
use std::io::Write;

/// Writes the position and the generation if they need saying, then the comments, the header and the body. Any rule
/// that the file carries comes last.
pub(crate) fn write(out: &mut dyn Write, pattern: &PatternToWrite) -> Result<()> {
    let (tree, bounds) = pattern.bounds_within_limit(|tree, _| pattern.store.count_runs(tree).into())?;
    let Rect { x, y, width, height } = &bounds;
    if !pattern.generation.is_zero() {
        writeln!(out, "#CXRLE Pos={x},{y} Gen={}", pattern.generation)?;
    } else if !x.is_zero() || !y.is_zero() || pattern.system.topology != Topology::Plane {
        writeln!(out, "#CXRLE Pos={x},{y}")?;
    }
    pattern.metadata.write(out, ["#N", "#O", "#C"])?;
    writeln!(out, "x = {width}, y = {height}, rule = {}", pattern.rule_text())?;
    let (&PatternToWrite { store, layers, budget, .. }, coding) = (pattern, pattern.system.automaton.coding());
    let mut encoder = Encoder::new(out, if coding.states == 2 { b'b' } else { b'.' });
    match coding.states {
        2 => store.for_each_run(tree, &bounds.start(), budget, |run| Ok(encoder.put(run, b"o")?)),
        _ => store.for_each_run_of_states(layers, coding, &bounds.start(), budget, |run, state| {
            Ok(encoder.put_state(run, state)?)
        }),
    }?;
    encoder.finish()?;
    Ok(rule_to_carry(pattern).map_or(Ok(()), |rule| writeln!(out).and_then(|()| out.write_all(&rule)))?)
}
