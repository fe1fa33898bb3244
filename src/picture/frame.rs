//! One frame of a GIF, compressed as its rows come. The `gif` crate would hold it whole.

use gif::{DisposalMethod, Encoder, EncodingError, ExtensionData};
use std::io::{self, Write};
use weezl::{BitOrder, LzwStatus};

/// The codes are stored in pieces of at most this size, each after its length.
const LONGEST_PIECE: usize = u8::MAX as usize;
const PIECES_HELD: usize = 32;
/// The byte that starts a frame.
const IMAGE: u8 = b',';

pub(super) struct Frame<'a, W: Write> {
    file: &'a mut Encoder<W>,
    /// The delay, the sides and the bits of a pixel, until they have been written.
    header: Option<(u16, [u16; 2], u8)>,
    compressor: weezl::encode::Encoder,
    codes: Vec<u8>,
    /// How much of that has been filled.
    length: usize,
}

impl<'a, W: Write> Frame<'a, W> {
    /// It fills the picture, and is shown for so many hundredths of a second. Nothing is written before its first row.
    pub fn new(file: &'a mut Encoder<W>, hundredths: u16, sides: [u16; 2], colours: usize) -> Self {
        let bits = colours.next_power_of_two().ilog2().max(2) as u8;
        let compressor = weezl::encode::Encoder::new(BitOrder::Lsb, bits);
        Self {
            file,
            header: Some((hundredths, sides, bits)),
            compressor,
            codes: vec![0; PIECES_HELD * LONGEST_PIECE],
            length: 0,
        }
    }

    pub fn add_row(&mut self, mut row: &[u8]) -> Result<(), EncodingError> {
        if let Some((hundredths, sides, bits)) = self.header.take() {
            self.file.write_extension(ExtensionData::new_control_ext(hundredths, DisposalMethod::Keep, false, None))?;
            // It starts at (0, 0), and has no flags.
            let sides = sides.map(u16::to_le_bytes);
            self.file.get_mut().write_all(&[&[IMAGE, 0, 0, 0, 0], sides.as_flattened(), &[0, bits]].concat())?;
        }
        while !row.is_empty() {
            row = &row[self.compress(row)?.0..];
        }
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.compressor.finish();
        while !matches!(self.compress(&[])?.1, LzwStatus::Done) {}
        self.write_codes()?;
        // An empty piece ends them.
        self.file.get_mut().write_all(&[0])
    }

    /// Takes as many pixels as the codes have room for, and returns how many that is.
    fn compress(&mut self, pixels: &[u8]) -> io::Result<(usize, LzwStatus)> {
        let outcome = self.compressor.encode_bytes(pixels, &mut self.codes[self.length..]);
        self.length += outcome.consumed_out;
        if self.length == self.codes.len() {
            self.write_codes()?;
        }
        Ok((outcome.consumed_in, outcome.status.map_err(io::Error::other)?))
    }

    fn write_codes(&mut self) -> io::Result<()> {
        let out = self.file.get_mut();
        let write = |piece: &[u8]| out.write_all(&[piece.len() as u8]).and_then(|()| out.write_all(piece));
        self.codes[..std::mem::take(&mut self.length)].chunks(LONGEST_PIECE).try_for_each(write)
    }
}
