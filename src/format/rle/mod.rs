//! Run-length encoding: comments, a header `x = 3, y = 3, rule = B3/S23`, then a body such as `bo$2bo$3o!`.

mod body;

pub(super) use body::{Decoder, Encoder};

use super::lines::{LONGEST_TEXT, Lines, decode};
use super::sniff::{assigns, unquoted};
use super::{Draft, Loaded, Saved};
use crate::error::{Error, Result, quoted};
use crate::model::topology::{Rect, Topology};
use crate::quadtree::{Builder, Store};
use num_traits::Zero;
use std::io::{Read, Write};

pub(super) fn read(lines: &mut Lines<impl Read>, mut store: Store, header_line: Option<u64>) -> Result<Loaded> {
    let (mut draft, mut builder, mut decoder) = (Draft::default(), Builder::new(&mut store), Decoder::default());
    let (mut size, mut body_start) = (None, String::new());
    if let Some(header_line) = header_line {
        let header = preamble(lines, &mut draft, header_line)?;
        (size, body_start) = parse_header(&header, &mut draft).map_err(|error| error.blaming_line(header_line))?;
    }
    let mut feed = |bytes: &[u8], line: u64, draft: &mut Draft| -> Result<Option<String>> {
        let mut add = |run: crate::quadtree::CellRun, state| match draft.is_alive(state)? {
            true => builder.add(run.x, run.y, run.length),
            false => Ok(()),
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
            Some([b'#', remark @ ..]) if piece.is_last => {
                draft.remark(decode(remark).trim_end()).map_err(|error| error.blaming_line(piece.number))?;
            }
            _ => after_end = feed(piece.bytes, piece.number, &mut draft)?,
        }
        is_line_start = piece.is_last;
    }
    let rows = decoder.finish(lines.number())?;
    if after_end.is_none() && size.is_some_and(|[_, height]| rows < height) {
        draft
            .warnings
            .push("the file may have been cut short: it has no '!', and fewer rows than its header says".into());
    }
    epilogue(lines, &mut draft, after_end.unwrap_or_default())?;
    let [x, y] = draft.position.take().unwrap_or_else(|| draft.default_position(size));
    let tree = builder.finish(&[x.clone(), y.clone()])?;
    draft.finish(store, vec![tree], size.map(|[width, height]| Rect::new(x, y, width, height)))
}

/// Takes in the comments up to the header, and returns that, put together again if it was wrapped.
fn preamble(lines: &mut Lines<impl Read>, draft: &mut Draft, header_line: u64) -> Result<String> {
    let (mut header, mut bad_rule) = (String::new(), Ok(()));
    while let Some((number, line)) = lines.next_text()? {
        let line = unquoted(&line);
        if number < header_line {
            let taken =
                if let Some(remark) = line.strip_prefix('#') { draft.remark(remark) } else { draft.comment(line) };
            let taken = taken.map_err(|error| error.blaming_line(number));
            // What follows `#R` matters only if the header has no rule.
            if line.starts_with("#R") {
                bad_rule = bad_rule.and(taken)
            } else {
                taken?
            }
            continue;
        }
        header += line;
        let next = lines.peek(256)?;
        let next = String::from_utf8_lossy(&next[..next.len().min(256)]).to_lowercase();
        let next = unquoted(&next);
        // A MAP string may end with two equals signs.
        let is_cut = header.ends_with([',', '=']) && !header.ends_with("==") || header.ends_with("rule");
        let goes_on = is_cut || next.starts_with([',', '=', '/', ':']);
        if header.len() > LONGEST_TEXT || !(goes_on || assigns(next, "y") || next.starts_with("rule")) {
            break;
        }
    }
    if header.to_ascii_lowercase().contains("rule") { Ok(header) } else { bad_rule.map(|()| header) }
}

/// Returns the declared size, which may be wrong, and any of the body that shares the header's line.
fn parse_header(header: &str, draft: &mut Draft) -> Result<(Option<[u64; 2]>, String)> {
    let in_body = header.find(['$', '!']).unwrap_or(header.len());
    let (header, body) = match header[..in_body].rfind(char::is_whitespace) {
        Some(space) if in_body < header.len() => header.split_at(space),
        _ => (header, ""),
    };
    let rule_start = header.to_ascii_lowercase().find("rule").unwrap_or(header.len());
    let (sides, rule) = header.split_at(rule_start);
    let malformed = || {
        Error::invalid(format!("the header should be like 'x = 3, y = 3, rule = B3/S23', but is {}", quoted(header)))
    };
    let sides = sides.to_ascii_lowercase().replace(|letter: char| letter.is_whitespace() || letter == ',', "");
    let (width, height) = sides.strip_prefix("x=").and_then(|sides| sides.split_once("y=")).ok_or_else(malformed)?;
    if [width, height].iter().any(|side| side.trim_start_matches('-').contains(|letter: char| !letter.is_ascii_digit()))
    {
        return Err(malformed());
    }
    if !rule.is_empty() {
        draft.set_rule(
            rule["rule".len()..].trim_start().strip_prefix('=').ok_or_else(malformed)?.trim_end_matches(','),
        )?;
    }
    Ok((width.parse().ok().zip(height.parse().ok()).map(Into::into), body.into()))
}

/// Whatever follows the `!` is comment, unless it is another pattern.
fn epilogue(lines: &mut Lines<impl Read>, draft: &mut Draft, rest_of_line: String) -> Result<()> {
    let about = draft.about.clone();
    let mut next = Some((lines.number(), rest_of_line));
    while let Some((number, line)) = next {
        let line = unquoted(&line);
        if assigns(line, "x") {
            draft.about = about;
            draft.note_second_pattern(number);
            break;
        }
        let taken = match line.strip_prefix('#') {
            Some(remark) if remark.starts_with("CXRLE") => Ok(()),
            Some(remark) if remark.starts_with(['C', 'c', 'D', 'N', 'O']) => draft.remark(remark),
            _ if line.is_empty() => Ok(()),
            remark => draft.comment(remark.unwrap_or(line)),
        };
        taken.map_err(|error| error.blaming_line(number))?;
        next = lines.next_text()?;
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
    let mut encoder = Encoder::new(out, b'b');
    saved.store.for_each_run(tree, &bounds.start(), |run| encoder.put(run, b'o'))?;
    Ok(encoder.finish()?)
}
