//! Writes one frame of a GIF, compressing its rows as they arrive. The `gif` crate would need the whole frame in
//! memory.

use gif::{DisposalMethod, Encoder, EncodingError, ExtensionData};
use std::io::{self, Write};
use weezl::{BitOrder, LzwStatus};

/// A GIF stores its compressed bytes in sub-blocks of at most this size, each preceded by its length.
const LONGEST_SUB_BLOCK: usize = u8::MAX as usize;
/// How many sub-blocks are buffered before they are written.
const SUB_BLOCKS_BUFFERED: usize = 32;
/// The byte that starts a frame.
const IMAGE_SEPARATOR: u8 = b',';

pub(super) struct GifFrame<'a, W: Write> {
    file: &'a mut Encoder<W>,
    /// The delay, the sides and the bits for each pixel. It is `None` once they have been written.
    header: Option<(u16, [u16; 2], u8)>,
    compressor: weezl::encode::Encoder,
    /// A buffer for the compressed bytes.
    codes: Vec<u8>,
    /// How many bytes of `codes` have been filled.
    length: usize,
}

impl<'a, W: Write> GifFrame<'a, W> {
    /// Starts a frame that fills the picture, and is shown for `hundredths` of a second. Nothing is written until the
    /// first row is added.
    pub fn new(file: &'a mut Encoder<W>, hundredths: u16, sides: [u16; 2], colours: usize) -> Self {
        let bits = colours.next_power_of_two().ilog2().max(2) as u8;
        let compressor = weezl::encode::Encoder::new(BitOrder::Lsb, bits);
        Self {
            file,
            header: Some((hundredths, sides, bits)),
            compressor,
            codes: vec![0; SUB_BLOCKS_BUFFERED * LONGEST_SUB_BLOCK],
            length: 0,
        }
    }

    pub fn add_row(&mut self, mut row: &[u8]) -> Result<(), EncodingError> {
        if let Some((hundredths, sides, bits)) = self.header.take() {
            self.file.write_extension(ExtensionData::new_control_ext(hundredths, DisposalMethod::Keep, false, None))?;
            // The frame's descriptor says that it starts at (0, 0), and has no flags.
            let sides = sides.map(u16::to_le_bytes);
            self.file
                .get_mut()
                .write_all(&[&[IMAGE_SEPARATOR, 0, 0, 0, 0], sides.as_flattened(), &[0, bits]].concat())?;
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
        // An empty sub-block ends the frame.
        self.file.get_mut().write_all(&[0])
    }

    /// Compresses as many of `pixels` as the buffer has room for. Returns how many that was, and the compressor's
    /// status.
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
        let write = |sub_block: &[u8]| out.write_all(&[sub_block.len() as u8]).and_then(|()| out.write_all(sub_block));
        self.codes[..std::mem::take(&mut self.length)].chunks(LONGEST_SUB_BLOCK).try_for_each(write)
    }
}
