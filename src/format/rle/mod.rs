//! Run-length encoding: comments, a header `x = 3, y = 3, rule = B3/S23`, then a body such as `bo$2bo$3o!`.
//!
//! Whatever comes before the header or after the `!` is comment, such as the mail that the pattern was pasted in. So is
//! any line that starts with `#`.

mod body;
mod header;

pub(super) use body::{Decoder, Encoder, Extras};
pub(super) use header::is_header;

use super::lines::{LONG_COMMENT, LONGEST_TEXT, Lines};
use super::rules::source_of;
use super::wording::{is_made_of, starts_with, unquoted};
use super::{Draft, Format, Reading, Saved};
use crate::base::error::{Error, Result};
use crate::model::topology::{Rect, Topology};
use crate::quadtree::{Builder, CellRun, Store};
use bstr::ByteSlice;
use header::Header;
use num_traits::Zero;
use std::io::{Read, Write};

/// The line on which an RLE starts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Opening {
    Header(u64),
    /// It has no header.
    Body(u64),
}

/// Whether a line is surely from the body of an RLE.
pub(super) fn is_body(line: &str) -> bool {
    line.contains(['$', '!']) && is_made_of(line, "bo$!")
}

/// Whether a line among comments has live cells, in two states or in more. `OK!` has none.
fn has_runs(line: &str) -> bool {
    let has_states = line.contains(|sign: char| sign == '$' || sign.is_ascii_digit())
        && line.contains(['$', '!'])
        && line.contains(|letter: char| letter.is_ascii_uppercase())
        && !line.contains(' ');
    is_body(line) && line.contains('o') || has_states && is_made_of(line, body::SIGNS)
}

pub(super) fn read(lines: &mut Lines<impl Read>, store: Store, opening: Opening) -> Result<Reading> {
    let mut draft = Draft::new(Format::Rle, store.budget());
    let Header { size, body: body_start, .. } = preamble(lines, &mut draft, opening)?;
    let mut decoder = Decoder::new(match opening {
        Opening::Body(_) => Extras::None,
        Opening::Header(_) if draft.is_surely_two_state() => Extras::TwoStates,
        Opening::Header(_) => Extras::UnlessPrefix,
    });
    let (mut builder, mut lines_of_runs) = (Builder::new(store)?, 0);
    builder.start_at(&draft.corner(size))?;
    let mut feed = |bytes: &[u8], line: u64, draft: &mut Draft| -> Result<Option<Vec<u8>>> {
        let mut add = |CellRun { x, y, length }, state| match state {
            1 => builder.add(x, y, length),
            _ => builder.add_state(x, y, length, draft.note_state(state, line)?),
        };
        Ok(decoder.feed(bytes, line, &mut add)?.map(Vec::from))
    };
    let mut after_end = feed(&body_start, lines.number(), &mut draft)?;
    let mut is_line_start = true;
    while after_end.is_none()
        && let Some(piece) = lines.next_piece(LONGEST_TEXT)?
    {
        let text = if is_line_start { unquoted(piece.bytes) } else { piece.bytes };
        match text {
            [] => {}
            [b'#', ..] if is_line_start && !piece.is_last => return Err(Error::on_line(piece.number, LONG_COMMENT)),
            [b'#', remark @ ..] if is_line_start => draft.remark(remark, piece.number)?,
            _ => {
                lines_of_runs += u64::from(is_line_start);
                after_end = feed(text, piece.number, &mut draft).map_err(|error| indented(error, piece.bytes, text))?;
            }
        }
        is_line_start = piece.is_last;
    }
    let reached = decoder.finish(lines.number())?;
    let size_given = size.filter(|size| !size.contains(&0));
    match after_end {
        Some(rest_of_line) => epilogue(lines, &mut draft, rest_of_line, size.is_some() && size_given.is_none())?,
        None => {
            let ended_rows = [reached[0], reached[1] - u64::from(decoder.is_between_rows())];
            check_unended(size_given, ended_rows, lines_of_runs)
                .map_err(|cause| Error::on_line(lines.number(), cause))?;
            draft.warnings.push("the pattern has no '!' at its end, so its last row may have been cut short".into());
        }
    }
    // A line among the runs may have changed it.
    let [x, y] = draft.corner(size);
    let (store, layers) = builder.finish(&[x.clone(), y.clone()])?;
    draft.finish(store, layers, size.map(|[width, height]| Rect::new(x, y, width, height)))
}

/// Counts an error's column from the start of its line, and not from that of a part.
fn indented(mut error: Error, line: &[u8], part: &[u8]) -> Error {
    if let Error::Syntax { column: Some(column), .. } = &mut error {
        *column += (part.as_ptr().addr() - line.as_ptr().addr()) as u64;
    }
    error
}

/// Without a `!`, something else must show where the body ends: the size in the header, or the end of its only line.
fn check_unended(size: Option<[u64; 2]>, [columns, rows]: [u64; 2], lines: u64) -> Result<(), String> {
    match size {
        Some([_, height]) if rows < height => {
            Err(format!("the file is cut short: it ends with no '!', after {rows} of its header's {height} rows"))
        }
        Some([width, height]) if columns > width || rows > height => {
            Err(format!("the pattern has no '!', and runs on past the {width} x {height} cells of its header"))
        }
        None if lines > 1 => Err("the pattern has no '!', and no size in a header shows where it ends".into()),
        _ => Ok(()),
    }
}

/// Takes in the comments before the body, and the header if there is one.
fn preamble(lines: &mut Lines<impl Read>, draft: &mut Draft, opening: Opening) -> Result<Header> {
    let (Opening::Header(first) | Opening::Body(first)) = opening;
    while lines.number() + 1 < first
        && let Some(line) = lines.next_whole(LONGEST_TEXT)?
    {
        match (unquoted(line.bytes), line.number) {
            ([], _) => {}
            (line, number) if !line.starts_with(b"#CXRLE") && draft.carries(line, number)? => {}
            ([b'#', remark @ ..], number) => draft.remark(remark, number)?,
            ([b'!', text @ ..] | text, number) => draft.prose(text, number)?,
        }
    }
    let header = if opening == Opening::Body(first) { Ok(Header::default()) } else { Header::read(lines) };
    let header = header.map_err(|error| error.blaming_line(first))?;
    if header.may_hide_cells {
        draft.suspect(first, "the header has what looks like some");
    }
    draft.has_final_rule = header.rule.is_some();
    header.rule.iter().for_each(|rule| draft.set_rule(rule, first));
    draft.clues.strays.extend(header.strays.iter().map(|stray| (stray.clone(), first)));
    Ok(header)
}

/// Whatever follows the `!` is comment, unless it is a rule or another pattern.
fn epilogue(lines: &mut Lines<impl Read>, draft: &mut Draft, rest_of_line: Vec<u8>, may_be_empty: bool) -> Result<()> {
    let (comments, had_name, had_author) =
        (draft.about.comments.end(), draft.about.name.is_some(), draft.about.author.is_some());
    let (mut next, mut stray_body) = (Some((lines.number(), rest_of_line)), None);
    let rules_before = draft.clues.carried.len();
    while let Some((number, line)) = next {
        let line = unquoted(&line);
        let text = &*line.to_str_lossy();
        let is_in_rule = draft.clues.carried.len() > rules_before || line.starts_with(b"@RULE");
        match line {
            _ if is_in_rule && draft.carries(line, number)? => {}
            _ if is_header(text) => {
                draft.about.comments.truncate(comments);
                draft.about.name.take_if(|_| !had_name);
                draft.about.author.take_if(|_| !had_author);
                draft.note_second_pattern(number);
                return Ok(());
            }
            [] => {}
            [b'#', remark @ ..] => {
                let is_comment =
                    matches!(remark, [b'C' | b'c' | b'D' | b'N' | b'O', ..]) && !starts_with(text, "#CXRLE");
                if is_comment { draft.remark(remark, number) } else { draft.prose(remark, number) }?;
            }
            _ => {
                if !may_be_empty {
                    draft.suspect(number, "a '!' ends the pattern before this");
                }
                stray_body = stray_body.or(has_runs(text).then_some(number));
                draft.prose(line, number)?;
            }
        }
        next = lines.next_filled()?;
    }
    if let Some(line) = stray_body {
        draft.warnings.push(format!("only the first pattern was read; line {line} has cells after its '!'"));
        draft.unread = Some("cells after its pattern's '!'");
    }
    Ok(())
}

pub(super) fn write(out: &mut dyn Write, saved: &Saved) -> Result<()> {
    let (tree, bounds) = saved.spelled_out(|tree, _| saved.store.count_runs(tree).into())?;
    let Rect { x, y, width, height } = &bounds;
    if !saved.generation.is_zero() {
        writeln!(out, "#CXRLE Pos={x},{y} Gen={}", saved.generation)?;
    } else if !x.is_zero() || !y.is_zero() || saved.system.topology != Topology::Plane {
        writeln!(out, "#CXRLE Pos={x},{y}")?;
    }
    saved.about.write(out, ["#N", "#O", "#C"])?;
    writeln!(out, "x = {width}, y = {height}, rule = {}", saved.rule())?;
    let (&Saved { store, layers, budget, .. }, coding) = (saved, saved.system.automaton.coding());
    let mut encoder = Encoder::new(out, if coding.states == 2 { b'b' } else { b'.' });
    match coding.states {
        2 => store.for_each_run(tree, &bounds.start(), budget, |run| Ok(encoder.put(run, b"o")?)),
        _ => store.for_each_run_of_states(layers, coding, &bounds.start(), budget, |run, state| {
            Ok(encoder.put_state(run, state)?)
        }),
    }?;
    encoder.finish()?;
    Ok(source_of(saved).map_or(Ok(()), |rule| writeln!(out).and_then(|()| out.write_all(&rule)))?)
}
