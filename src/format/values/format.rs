//! The list of formats, with their names and their file extensions.

use crate::base::error::Error;
use crate::model::names::unknown;
use std::path::Path;
use strum::{Display, EnumString, IntoStaticStr, VariantArray, VariantNames};

/// A file format for patterns. It parses from, and displays as, the name that `--format` takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase", parse_err_ty = Error, parse_err_fn = unknown::<Self>)]
#[non_exhaustive]
pub enum Format {
    /// Run-length encoding, with Golly's `#CXRLE` line: `.rle`.
    Rle,
    /// Golly's quadtree, which holds a pattern of any size: `.mc`.
    #[strum(serialize = "mc")]
    Macrocell,
    /// Rows of `.` and `O`: `.cells`.
    #[strum(serialize = "cells")]
    Plaintext,
    /// Blocks of `.` and `*`: `.lif`.
    Life105,
    /// A line for each live cell: `.life`.
    Life106,
    /// The contest's input, a torus of `.` and `#`: `.in`.
    Contest,
    /// A multi-species world: `.toml`.
    #[strum(serialize = "toml")]
    World,
    /// Catagolue's name for a still life, an oscillator or a spaceship, such as `xq4_153`: `.apgcode`. A pattern that
    /// was read from an apgcode reports [`Self::Rle`] as its format.
    Apgcode,
    /// Mirek's Cellebration, which can be read but not written: `.mcl`. A pattern that was read from such a file
    /// reports [`Self::Rle`] as its format.
    MCell,
}

impl Format {
    fn all() -> impl Iterator<Item = Self> {
        <Self as VariantArray>::VARIANTS.iter().copied()
    }

    /// Returns the formats that can be written.
    pub fn writable() -> impl Iterator<Item = Self> {
        Self::all().filter(|&format| format != Self::MCell)
    }

    /// Returns the usual extension of each format that can be written, as a list for a message: `.rle, .mc, ...`.
    pub fn list_of_extensions() -> String {
        Self::writable().map(|format| format!(".{}", format.extensions()[0])).collect::<Vec<_>>().join(", ")
    }

    /// Returns the format that the extension of `path` names, ignoring case and any final `.gz`.
    pub fn of_path(path: impl AsRef<Path>) -> Option<Self> {
        let name = path.as_ref().file_name()?.to_string_lossy().to_lowercase();
        let (_, extension) = name.strip_suffix(".gz").unwrap_or(&name).rsplit_once('.')?;
        Self::all().find(|format| format.extensions().contains(&extension))
    }

    /// Returns the format's file extensions, in lower case and without their dots. The first is the usual one.
    pub fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Rle => &["rle"],
            Self::Macrocell => &["mc"],
            Self::Plaintext => &["cells"],
            Self::Life105 => &["lif", "life105"],
            Self::Life106 => &["life", "life106"],
            Self::Contest => &["in", "contest"],
            Self::World => &["toml"],
            Self::Apgcode => &["apgcode"],
            Self::MCell => &["mcl"],
        }
    }
}
