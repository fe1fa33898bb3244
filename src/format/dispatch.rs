//! The entry points for reading and writing, and the only place that maps a [`Format`] to its codec.

use super::codecs::shared::{ParsedFile, check_reach, check_two_states};
use super::codecs::{apgcode, contest, life, macrocell, mcell, plaintext, rle, world};
use super::input::{Preview, Rewindable, Source, ZipExtras, resolve, unpack};
use super::text::Lines;
use super::values::{Format, LoadedPattern, PatternToWrite, ReadOptions};
use crate::base::error::{Error, Result};
use crate::model::automaton::System;
use crate::model::settings::Settings;
use crate::quadtree::Store;
use std::io::{Read, Write};

/// Reads a pattern in any format, compressed or not. Returns it with the format that it should be written back in,
/// which is RLE for an apgcode or an MCell file.
pub(crate) fn read(source: Source, settings: &Settings, options: &ReadOptions) -> Result<(Format, LoadedPattern)> {
    let (budget, mut zip_extras) = (settings.budget(), ZipExtras::default());
    let (format, parsed) = unpack(source, &budget, &mut zip_extras, |text| {
        read_text(text, options.format, Store::new(settings, &budget), settings)
    })?;
    let format = if matches!(format, Format::Apgcode | Format::MCell) { Format::Rle } else { format };
    Ok((format, resolve(parsed, zip_extras, options)?))
}

/// Parses uncompressed `text` into `store`. The format is the `named` one, or else is detected from the first lines.
fn read_text(
    text: &mut dyn Read,
    named: Option<Format>,
    store: Store,
    settings: &Settings,
) -> Result<(Format, ParsedFile)> {
    let mut text = Rewindable::new(text, store.budget());
    let preview = Preview::read(&mut Lines::new(&mut text, store.budget()))?;
    let format = named.map_or_else(|| preview.format(), Ok)?;
    text.rewind();
    let mut lines = Lines::new(text, store.budget());
    let parsed = match format {
        Format::Rle => rle::read(&mut lines, store, preview.rle_start()?),
        Format::Macrocell => macrocell::read(&mut lines, store),
        Format::Plaintext => plaintext::read(&mut lines, store),
        Format::Life105 | Format::Life106 => life::read(&mut lines, store),
        Format::Contest => contest::read(&mut lines, store, settings),
        Format::World => world::read(lines, store),
        Format::Apgcode => apgcode::read(&mut lines, store),
        Format::MCell => mcell::read(&mut lines, store),
    };
    Ok((format, parsed?))
}

/// Fails if `format` cannot hold the rule and the grid of `system`, whatever the cells are.
pub(crate) fn check(format: Format, system: &System) -> Result<()> {
    writer_for(format, system).map(drop)
}

/// Writes `pattern` to `out`. If `format` cannot hold the pattern, this fails before anything is written.
pub(crate) fn write(out: &mut dyn Write, format: Format, pattern: &PatternToWrite) -> Result<()> {
    let writer = writer_for(format, pattern.system)?;
    pattern.layers.iter().try_for_each(|&layer| check_reach(pattern.store, layer))?;
    writer(out, pattern)
}

/// A codec's function for writing a pattern.
type Writer = fn(&mut dyn Write, &PatternToWrite) -> Result<()>;

/// Returns the writer of `format`, or an error if the format cannot hold the rule and the grid of `system`.
fn writer_for(format: Format, system: &System) -> Result<Writer> {
    let (verdict, writer): (Result<()>, Writer) = match format {
        Format::Rle => (Ok(()), rle::write),
        Format::Macrocell => (Ok(()), macrocell::write),
        Format::Plaintext => (check_two_states(system), plaintext::write),
        Format::Life105 => (check_two_states(system), life::write_105),
        Format::Life106 => (check_two_states(system), life::write_106),
        Format::Contest => (contest::header_of(system).map(drop), contest::write),
        Format::World => (world::check(system), world::write),
        Format::Apgcode => (apgcode::rule_of(system).map(drop), apgcode::write),
        Format::MCell => return Err(Error::unsupported("MCell's format is only read; write .rle or .mc")),
    };
    verdict.map(|()| writer)
}
