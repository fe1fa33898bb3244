//! The format of Mirek's Cellebration, which is only read. Every line starts with a keyword, as in `#RULE 345/2/4`, and
//! the cells are in RLE after each `#L`.
//!
//! As in Golly, `#BOARD` gives a finite grid with the pattern in its middle. MCell calls a family of rules a *game*.
//! For a game whose notation we do not know, a line `#GOLLY` must name the rule.

use super::rle::{Decoder, ExtraLetters};
use super::shared::{FileInfo, ParsedFile};
use crate::base::error::{Error, Result, quoted};
use crate::format::text::Lines;
use crate::model::topology::{Size, Topology};
use crate::quadtree::{Builder, CellRun, Store};
use bstr::ByteSlice;
use std::io::Read;

/// The games whose `#RULE` is in a notation that we can parse.
const GAMES: [&str; 3] = ["Life", "Generations", "Larger than Life"];

/// Reads the first pattern in an MCell file.
pub(crate) fn read(lines: &mut Lines<impl Read>, store: Store) -> Result<ParsedFile> {
    let mut info = FileInfo::new(store.budget());
    let (mut builder, mut decoder) = (Builder::new(store)?, Decoder::new(ExtraLetters::UnlessPrefix));
    let (mut game, mut rule, mut golly) = (None::<(u64, String)>, None::<(u64, String)>, None);
    let (mut board, mut wraps, mut other_rule, mut has_header) = (None, false, None, false);
    while let Some((number, line)) = lines.next_non_blank()? {
        let (keyword, rest) = line.split_at(line.find_byteset(" \t").unwrap_or(line.len()));
        let (text, fault) = (rest.trim_ascii().to_str_lossy(), |cause: &str| Error::on_line(number, cause));
        match &*keyword.to_str_lossy().to_ascii_uppercase() {
            "#GAME" => game = Some((number, text.into())),
            "#RULE" if rule.as_ref().is_none_or(|(_, first)| *first == text) => rule = Some((number, text.into())),
            // A second `#RULE` may continue a long rule, but only in a game whose notation we do not know.
            "#RULE" => other_rule = Some(number),
            "#MCELL" if std::mem::replace(&mut has_header, true) => {
                info.record_second_pattern(number);
                break;
            }
            "#GOLLY" => golly = Some((number, text.into())),
            "#BOARD" => board = Some(parse_board(&text).map_err(|error| error.blaming_line(number))?),
            "#WRAP" if text == "0" || text == "1" => wraps = text == "1",
            "#WRAP" => return Err(fault("#WRAP must be 0 or 1")),
            "#DIV" if text.starts_with("#SYSTEM") && text.contains("act=1") => {
                return Err(fault("MCell's diversities, such as noise and black holes, are not supported"));
            }
            // These affect only how MCell shows the pattern. A `#DIV` that gets here is turned off.
            "#MCELL" | "#SPEED" | "#PALETTE" | "#CCOLORS" | "#COLORING" | "#DIV" => {}
            "#L" => {
                // In MCell's game "Life", a cell's letter gives its age and not its state.
                let has_ages = golly.is_none() && game.as_ref().is_some_and(|(_, game)| game == "Life");
                let add = &mut |CellRun { x, y, length }, state| {
                    builder.add_state(x, y, length, info.record_state(if has_ages { 1 } else { state }, number)?)
                };
                if decoder.feed(rest, number, add)?.is_some_and(|after| !after.is_empty()) {
                    return Err(fault("there is more after a '!'"));
                }
            }
            "#D" => info.add_comment(rest).map_err(|error| error.blaming_line(number))?,
            _ if line.starts_with(b"#") => info.add_unmarked_comment(&line[1..], number)?,
            _ => return Err(fault(&format!("{} does not start with a keyword such as #L", quoted(&line)))),
        }
    }
    decoder.finish(lines.number())?;
    info.rule_info.fault = game.filter(|(_, game)| golly.is_none() && !GAMES.contains(&&**game)).map(|(line, game)| {
        Error::on_line(line, format!("the game {} needs a line #GOLLY that names its rule", quoted(game)))
    });
    if golly.is_none() && info.rule_info.fault.is_none() {
        info.rule_info.fault = other_rule.map(|line| Error::on_line(line, "an earlier line has another #RULE"));
    }
    if let Some((line, rule)) = golly.or(rule).filter(|_| info.rule_info.fault.is_none()) {
        info.set_rule(&rule, line);
    }
    if let Some(size) = board.filter(|_| info.system.topology == Topology::Plane) {
        info.system.topology = if wraps { Topology::Torus(size) } else { Topology::Bounded(size) };
    }
    let (mut store, mut layers) = builder.finish(&Default::default())?;
    if let Some(bounds) = info.system.topology.size().and(store.bounds_of_all(&layers)) {
        let shift = bounds.centring();
        layers = layers.into_iter().map(|layer| store.translate(layer, &shift)).collect::<Result<_>>()?;
    }
    info.finish(store, layers, None)
}

/// Parses the size after `#BOARD`, such as `300x200`.
fn parse_board(text: &str) -> Result<Size> {
    let sides = text
        .split_once(['x', 'X'])
        .and_then(|(width, height)| width.trim().parse().ok().zip(height.trim().parse().ok()));
    let (width, height) =
        sides.ok_or_else(|| Error::malformed(format!("{} should be a size such as 300x200", quoted(text))))?;
    Size::new(width, height)
}
