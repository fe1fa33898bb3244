//! Apgcodes, which are Catagolue's names for objects, such as `xq4_153` for the glider.
//!
//! The cells come after the `_`, in strips of five rows. Each digit, or letter up to `v`, is a column of a strip as a
//! number in base 32, with the northernmost cell in the lowest bit. `w` skips two empty columns, `x` skips three, and
//! `y` skips four more than the digit after it says. `z` starts the next strip.
//!
//! ```text
//! 1 5 3
//! O O O    bit 0
//! . . O    bit 1
//! . O .    bit 2
//! ```

use super::shared::{FileInfo, ParsedFile, UnorderedBuilder};
use crate::analysis::objects::{
    Cell, EMPTY_APGCODE, LARGEST_ORBIT, ListRule, Orbit, SizeLimit, apgcode, largest_orbit,
};
use crate::base::error::{Error, Result, quoted};
use crate::format::text::{Lines, strip_quoting};
use crate::format::values::PatternToWrite;
use crate::model::automaton::System;
use crate::model::bitmap::set_bits;
use crate::model::rule::Rule;
use crate::model::topology::Topology;
use crate::quadtree::Store;
use std::io::{Read, Write};

/// Returns the part of `code` after its `_`, or `None` if `code` does not start as an apgcode does.
fn columns(code: &str) -> Option<&str> {
    let (number, columns) = code.strip_prefix('x')?.strip_prefix(['s', 'p', 'q'])?.split_once('_')?;
    number.parse::<u64>().ok().map(|_| columns)
}

/// Returns whether `line` starts as an apgcode does.
pub(crate) fn is_apgcode(line: &str) -> bool {
    columns(line).is_some()
}

/// Reads a file that has one apgcode, and perhaps lines that start with `#`. The code becomes the pattern's name.
pub(crate) fn read(lines: &mut Lines<impl Read>, store: Store) -> Result<ParsedFile> {
    let (mut info, mut builder) = (FileInfo::new(store.budget()), UnorderedBuilder::new(store)?);
    let mut has_code = false;
    while let Some((number, line)) = lines.next_non_blank()? {
        let code = String::from_utf8_lossy(strip_quoting(&line));
        let taken = match (line.strip_prefix(b"#"), columns(&code)) {
            _ if code.is_empty() => Ok(()),
            (Some(after_hash), _) => info.take_hash_line(after_hash, number),
            (_, Some(columns)) if !has_code => {
                has_code = true;
                info.metadata.name = Some(info.metadata.new_title(code.as_bytes())?);
                decode(columns, &mut builder)
            }
            _ => Err(Error::malformed("there should be one apgcode, and nothing else")),
        };
        taken.map_err(|error| error.blaming_line(number))?;
    }
    if !has_code {
        return Err(Error::on_line(1, "there is no apgcode here"));
    }
    let (store, layers) = builder.finish()?;
    info.finish(store, layers, None)
}

/// Adds the cells that `columns` encodes to `builder`.
fn decode(columns: &str, builder: &mut UnorderedBuilder) -> Result<()> {
    let malformed = || Error::malformed(format!("{} is not the body of a two-state apgcode", quoted(columns)));
    let mut digits =
        columns.chars().map(|letter| letter.to_digit(36).filter(|_| !letter.is_uppercase()).map(u64::from));
    let (mut x, mut top) = (0, 0);
    while let Some(digit) = digits.next() {
        match digit.ok_or_else(malformed)? {
            column @ 0..32 => {
                set_bits(column).try_for_each(|y| builder.add(&Default::default(), [x, top + y as u64]))?;
                x += 1;
            }
            skip @ (32 | 33) => x += skip - 30,
            34 => x += 4 + digits.next().flatten().ok_or_else(malformed)?,
            _ => (x, top) = (0, top + 5),
        }
    }
    if columns.is_empty() { Err(malformed()) } else { Ok(()) }
}

/// Returns the two-state rule that the live cells follow, or fails if a system has no apgcodes. History and Super rules
/// are accepted, since the caller drops their marks before writing.
pub(crate) fn rule_of(System { automaton, topology, .. }: &System) -> Result<Rule> {
    let rule =
        automaton.rule().or(automaton.marked().map(|marked| marked.rule)).filter(|_| *topology == Topology::Plane);
    rule.ok_or_else(|| Error::unsupported("an apgcode is for two states on 3 x 3 cells, on the endless plane"))
}

/// Runs the pattern until it repeats, and writes its apgcode. Fails if it is no still life, oscillator or spaceship.
pub(crate) fn write(out: &mut dyn Write, pattern: &PatternToWrite) -> Result<()> {
    let &[tree] = pattern.layers else {
        return Err(Error::unsupported("an apgcode cannot hold the boundaries of state 6"));
    };
    let list_rule = ListRule::new(rule_of(pattern.system)?);
    let Some(bounds) = pattern.store.bounds(tree) else { return Ok(writeln!(out, "{EMPTY_APGCODE}")?) };
    let too_large = || Error::too_large("the pattern is too large for an apgcode");
    if &bounds.width * &bounds.height > SizeLimit::LONGEST.area.into()
        || pattern.store.population(tree) > LARGEST_ORBIT.into()
    {
        return Err(too_large());
    }
    let mut cells = Vec::new();
    pattern.store.for_each_run(tree, &bounds.start(), pattern.budget, |run| {
        cells.extend((run.x..run.x + run.length).map(|x| Cell { y: run.y as i64, x: x as i64 }));
        Ok(())
    })?;
    let orbit = Orbit::of(cells, pattern.generation.bit(0), &list_rule, u64::MAX, largest_orbit(pattern.budget))
        .ok_or_else(|| {
            Error::unsupported(
                "only a still life, an oscillator or a spaceship has an apgcode; this is none, or is too large for one",
            )
        })?;
    Ok(writeln!(out, "{}", apgcode(&orbit, &list_rule, SizeLimit::LONGEST).ok_or_else(too_large)?)?)
}
