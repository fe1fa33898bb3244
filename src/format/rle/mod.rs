//! Run-length encoding: comments, a header `x = 3, y = 3, rule = B3/S23`, then a body such as `bo$2bo$3o!`.

mod body;
mod header;

pub(super) use body::{Decoder, Encoder};

use super::lines::{LONG_COMMENT, LONGEST_TEXT, Lines, decode};
use super::rules::source_of;
use super::sniff::{Opening, is_body, is_header, unquoted};
use super::{Draft, Format, Reading, Saved};
use crate::error::{Error, Result};
use crate::model::topology::{Rect, Topology};
use crate::quadtree::{Builder, CellRun, Store};
use header::Header;
use num_traits::Zero;
use std::io::{Read, Write};

pub(super) fn read(lines: &mut Lines<impl Read>, mut store: Store, opening: Opening) -> Result<Reading> {
    let mut draft = Draft::new(Format::Rle, store.budget());
    let Header { size, body: body_start, .. } = preamble(lines, &mut draft, opening)?;
    let (mut builder, mut decoder) = (Builder::new(&mut store), Decoder::default());
    decoder.is_two_state = draft.is_surely_two_state();
    let mut feed = |bytes: &[u8], line: u64, draft: &mut Draft| -> Result<Option<String>> {
        let mut add = |CellRun { x, y, length }, state| match state {
            1 => builder.add(x, y, length),
            _ => builder.add_state(x, y, length, draft.note_state(state, line)?),
        };
        Ok(decoder.feed(bytes, line, &mut add)?.map(|rest| decode(rest).trim().to_owned()))
    };
    let mut after_end = feed(body_start.as_bytes(), lines.number(), &mut draft)?;
    let mut is_line_start = true;
    while after_end.is_none()
        && let Some(piece) = lines.next_piece(LONGEST_TEXT)?
    {
        let first = piece.bytes.iter().position(|byte| !b" \t>".contains(byte)).filter(|_| is_line_start);
        match first.map(|first| &piece.bytes[first..]) {
            Some([b'#', ..]) if !piece.is_last => return Err(Error::on_line(piece.number, LONG_COMMENT)),
            Some([b'#', remark @ ..]) => draft.remark(decode(remark).trim_end(), piece.number)?,
            _ => after_end = feed(piece.bytes, piece.number, &mut draft)?,
        }
        is_line_start = piece.is_last;
    }
    let rows = decoder.finish(lines.number())?;
    let declares_nothing = size.is_some_and(|size| size.contains(&0));
    if after_end.is_none() && !declares_nothing {
        draft.suspect(lines.number(), "the file ends here, with no '!'");
        if size.is_some_and(|[_, height]| rows < height) {
            let warning = "the file may have been cut short: it has no '!', and fewer rows than its header says";
            draft.warnings.push(warning.into());
        }
    }
    epilogue(lines, &mut draft, after_end.unwrap_or_default(), declares_nothing)?;
    let [x, y] = draft.position.take().unwrap_or_else(|| draft.default_position(size));
    let layers = builder.finish(&[x.clone(), y.clone()])?;
    draft.finish(store, layers, size.map(|[width, height]| Rect::new(x, y, width, height)))
}

/// Takes in the comments before the body, and the header if there is one.
fn preamble(lines: &mut Lines<impl Read>, draft: &mut Draft, opening: Opening) -> Result<Header> {
    let (Opening::Header(first) | Opening::Body(first)) = opening else { return Ok(Header::default()) };
    let mut bad_rule = Ok(());
    while lines.number() + 1 < first
        && let Some(line) = lines.next_whole(LONGEST_TEXT)?
    {
        let (line, number) = (decode(line.bytes), line.number);
        let line = unquoted(&line);
        match line.split_at(line.starts_with(['#', '!']).into()) {
            ("", "") => {}
            _ if !line.starts_with("#CXRLE") && draft.carries(line, number)? => {}
            // What follows `#r` matters only if the header has no rule.
            ("#", remark) if remark.starts_with('r') => bad_rule = bad_rule.and(draft.remark(remark, number)),
            ("#", remark) => draft.remark(remark, number)?,
            (_, text) => draft.prose(text, number)?,
        }
    }
    let header = if opening == Opening::Body(first) { Ok(Header::default()) } else { Header::read(lines) };
    let header = header.map_err(|error| error.blaming_line(first))?;
    if header.may_hide_cells {
        draft.suspect(first, "the header has what looks like some");
    }
    draft.has_final_rule = header.rule.is_some();
    header
        .rule
        .as_ref()
        .map_or(bad_rule, |rule| draft.set_rule(rule, first))
        .map_err(|error| error.blaming_line(first))?;
    Ok(header)
}

/// Whatever follows the `!` is comment, unless it is a rule or another pattern.
fn epilogue(lines: &mut Lines<impl Read>, draft: &mut Draft, rest_of_line: String, may_be_empty: bool) -> Result<()> {
    let (comments, had_name, had_author) =
        (draft.about.comments.end(), draft.about.name.is_some(), draft.about.author.is_some());
    let (mut next, mut stray_body) = (Some((lines.number(), rest_of_line)), None);
    let rules_before = draft.rules_carried();
    while let Some((number, line)) = next {
        let line = unquoted(&line);
        let is_in_rule = draft.rules_carried() > rules_before || line.starts_with("@RULE");
        if is_in_rule && draft.carries(line, number)? {
            next = lines.next_text()?;
            continue;
        }
        if is_header(line) {
            draft.about.comments.truncate(comments);
            draft.about.name.take_if(|_| !had_name);
            draft.about.author.take_if(|_| !had_author);
            draft.note_second_pattern(number);
            return Ok(());
        }
        match line.strip_prefix('#') {
            Some(remark) if remark.starts_with("CXRLE") => {}
            Some(remark) if remark.starts_with(['C', 'c', 'D', 'N', 'O']) => draft.remark(remark, number)?,
            Some(remark) => draft.prose(remark, number)?,
            None if line.is_empty() => {}
            None => {
                if !may_be_empty {
                    draft.suspect(number, "a '!' ends the pattern before this");
                }
                stray_body = stray_body.or((is_body(line) && line.contains('o')).then_some(number));
                draft.prose(line, number)?;
            }
        }
        next = lines.next_text()?;
    }
    draft
        .warnings
        .extend(stray_body.map(|line| format!("line {line} looks like cells, but follows the pattern's '!'")));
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
    Ok(source_of(saved).map_or(Ok(()), |rule| write!(out, "\n{rule}"))?)
}
