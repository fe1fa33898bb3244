//! Reads an RLE file, which may have been pasted from anywhere.
//!
//! Whatever comes before the header or after the `!` is a comment, such as the mail that the pattern was sent in. So is
//! any line that starts with `#`, unless it gives a property such as the position.

use super::body::{BODY_SYMBOLS, Decoder, ExtraLetters};
use super::header::{Header, is_header};
use crate::base::error::{Error, Result};
use crate::format::codecs::shared::{FileInfo, ParsedFile};
use crate::format::text::{LONG_COMMENT, LONGEST_TEXT, Lines, is_made_of, starts_with_any_case, strip_quoting};
use crate::model::rect::Rect;
use crate::quadtree::{Builder, CellRun, Store};
use bstr::ByteSlice;
use std::io::Read;

/// The line on which an RLE's pattern starts, as the format detector found it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum RleStart {
    /// The number of the header's line.
    Header(u64),
    /// The number of the body's first line, in a file that has no header.
    Body(u64),
}

/// Returns whether `line` is certainly from the body of an RLE.
pub(crate) fn is_body(line: &str) -> bool {
    line.contains(['$', '!']) && is_made_of(line, "bo$!")
}

/// Returns whether `line`, which stands among comments, looks like a body with live cells, in two states or in more. A
/// line such as `OK!` does not.
fn has_runs(line: &str) -> bool {
    let has_states = line.contains(|sign: char| sign == '$' || sign.is_ascii_digit())
        && line.contains(['$', '!'])
        && line.contains(|letter: char| letter.is_ascii_uppercase())
        && !line.contains(' ');
    is_body(line) && line.contains('o') || has_states && is_made_of(line, BODY_SYMBOLS)
}

/// Reads the first pattern in an RLE file, which begins on the line that `start` gives.
pub(crate) fn read(lines: &mut Lines<impl Read>, store: Store, start: RleStart) -> Result<ParsedFile> {
    let mut info = FileInfo::for_rle(store.budget());
    let Header { size, body: body_start, .. } = read_preamble(lines, &mut info, start)?;
    let mut decoder = Decoder::new(match start {
        RleStart::Body(_) => ExtraLetters::None,
        RleStart::Header(_) if info.has_two_state_notation() => ExtraLetters::TwoStates,
        RleStart::Header(_) => ExtraLetters::UnlessPrefix,
    });
    let (mut builder, mut lines_of_runs) = (Builder::new(store)?, 0);
    builder.start_at(&info.corner(size))?;
    let mut feed = |bytes: &[u8], line: u64, info: &mut FileInfo| -> Result<Option<Vec<u8>>> {
        let mut add = |CellRun { x, y, length }, state| match state {
            1 => builder.add(x, y, length),
            _ => builder.add_state(x, y, length, info.record_state(state, line)?),
        };
        Ok(decoder.feed(bytes, line, &mut add)?.map(Vec::from))
    };
    let mut after_end = feed(&body_start, lines.number(), &mut info)?;
    let mut is_line_start = true;
    while after_end.is_none()
        && let Some(piece) = lines.next_piece(LONGEST_TEXT)?
    {
        let text = if is_line_start { strip_quoting(piece.bytes) } else { piece.bytes };
        match text {
            [] => {}
            [b'#', ..] if is_line_start && !piece.is_last => return Err(Error::on_line(piece.number, LONG_COMMENT)),
            [b'#', after_hash @ ..] if is_line_start => info.take_hash_line(after_hash, piece.number)?,
            _ => {
                lines_of_runs += u64::from(is_line_start);
                after_end =
                    feed(text, piece.number, &mut info).map_err(|error| offset_column(error, piece.bytes, text))?;
            }
        }
        is_line_start = piece.is_last;
    }
    let reached = decoder.finish(lines.number())?;
    let size_given = size.filter(|size| !size.contains(&0));
    match after_end {
        Some(rest_of_line) => read_epilogue(lines, &mut info, rest_of_line, size.is_some() && size_given.is_none())?,
        None => {
            let ended_rows = [reached[0], reached[1] - u64::from(decoder.is_between_rows())];
            check_unended(size_given, ended_rows, lines_of_runs)
                .map_err(|cause| Error::on_line(lines.number(), cause))?;
            info.warnings.push("the pattern has no '!' at its end, so its last row may have been cut short".into());
        }
    }
    // The corner is worked out again, since a `#` line in the body may have changed the position or the grid.
    let [x, y] = info.corner(size);
    let (store, layers) = builder.finish(&[x.clone(), y.clone()])?;
    info.finish(store, layers, size.map(|[width, height]| Rect::new(x, y, width, height)))
}

/// Corrects the column of an `error` that was counted from the start of `part`, which is a slice of `line`.
fn offset_column(mut error: Error, line: &[u8], part: &[u8]) -> Error {
    if let Error::Syntax { column: Some(column), .. } = &mut error {
        *column += (part.as_ptr().addr() - line.as_ptr().addr()) as u64;
    }
    error
}

/// Checks that a body without its `!` is complete, and returns the cause if it is not. The body must match the `size`
/// in its header, or if there is no size, must be only one line. It has `columns` by `rows` cells, on `lines` lines.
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

/// Reads the comments before the body into `info`, and returns the header. That is empty if the file has none.
fn read_preamble(lines: &mut Lines<impl Read>, info: &mut FileInfo, start: RleStart) -> Result<Header> {
    let (RleStart::Header(first) | RleStart::Body(first)) = start;
    while lines.number() + 1 < first
        && let Some(line) = lines.next_numbered(LONGEST_TEXT)?
    {
        match (strip_quoting(line.bytes), line.number) {
            ([], _) => {}
            (line, number) if !line.starts_with(b"#CXRLE") && info.take_rule_line(line, number)? => {}
            ([b'#', after_hash @ ..], number) => info.take_hash_line(after_hash, number)?,
            ([b'!', text @ ..] | text, number) => info.add_unmarked_comment(text, number)?,
        }
    }
    let header = if start == RleStart::Body(first) { Ok(Header::default()) } else { Header::read(lines) };
    let header = header.map_err(|error| error.blaming_line(first))?;
    if header.may_hide_cells {
        info.blame_if_empty(first, "the header has what looks like some");
    }
    info.has_final_rule = header.rule.is_some();
    header.rule.iter().for_each(|rule| info.set_rule(rule, first));
    info.rule_info.ignored_values.extend(header.ignored_values.iter().map(|stray| (stray.clone(), first)));
    Ok(header)
}

/// Reads all that follows the `!`, starting with `rest_of_line`. That is kept as comments, unless it is a carried rule
/// or another pattern. `may_be_empty` says that the header gave a size of zero, so that finding no cells is no error.
fn read_epilogue(
    lines: &mut Lines<impl Read>,
    info: &mut FileInfo,
    rest_of_line: Vec<u8>,
    may_be_empty: bool,
) -> Result<()> {
    let (comments, had_name, had_author) =
        (info.metadata.comments.end(), info.metadata.name.is_some(), info.metadata.author.is_some());
    let (mut next, mut stray_body) = (Some((lines.number(), rest_of_line)), None);
    let rules_before = info.rule_info.carried.len();
    while let Some((number, line)) = next {
        let line = strip_quoting(&line);
        let text = &*line.to_str_lossy();
        let is_in_rule = info.rule_info.carried.len() > rules_before || line.starts_with(b"@RULE");
        match line {
            _ if is_in_rule && info.take_rule_line(line, number)? => {}
            _ if is_header(text) => {
                // The comments since the `!` belong to the second pattern, so they are dropped.
                info.metadata.comments.truncate(comments);
                info.metadata.name.take_if(|_| !had_name);
                info.metadata.author.take_if(|_| !had_author);
                info.record_second_pattern(number);
                return Ok(());
            }
            [] => {}
            [b'#', after_hash @ ..] => {
                let is_comment = matches!(after_hash, [b'C' | b'c' | b'D' | b'N' | b'O', ..])
                    && !starts_with_any_case(text, "#CXRLE");
                if is_comment {
                    info.take_hash_line(after_hash, number)
                } else {
                    info.add_unmarked_comment(after_hash, number)
                }?;
            }
            _ => {
                if !may_be_empty {
                    info.blame_if_empty(number, "a '!' ends the pattern before this");
                }
                stray_body = stray_body.or(has_runs(text).then_some(number));
                info.add_unmarked_comment(line, number)?;
            }
        }
        next = lines.next_non_blank()?;
    }
    if let Some(line) = stray_body {
        info.warnings.push(format!("only the first pattern was read; line {line} has cells after its '!'"));
        info.unread = Some("cells after its pattern's '!'");
    }
    Ok(())
}
