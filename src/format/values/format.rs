//! The list of formats, with their names and their file extensions.

use std::path::Path;

/// A file format for patterns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Run-length encoding, with Golly's `#CXRLE` line: `.rle`.
    Rle,
    /// Golly's quadtree, which holds a pattern of any size: `.mc`.
    Macrocell,
    /// Rows of `.` and `O`: `.cells`.
    Plaintext,
    /// Blocks of `.` and `*`: `.lif`.
    Life105,
    /// A line for each live cell: `.life`.
    Life106,
    /// The contest's input, a torus of `.` and `#`: `.in`.
    Contest,
    /// A multi-species world: `.toml`.
    World,
    /// Catagolue's name for a still life, an oscillator or a spaceship, such as `xq4_153`: `.apgcode`. A pattern that
    /// was read from an apgcode reports [`Self::Rle`] as its format.
    Apgcode,
    /// Mirek's Cellebration, which can be read but not written: `.mcl`. A pattern that was read from such a file
    /// reports [`Self::Rle`] as its format.
    MCell,
}

impl Format {
    /// The formats that can be written, each with the name that the command knows it by.
    pub const NAMES: &[(&str, Self)] = Self::INPUT_NAMES.split_last().expect("MCell is the last").1;

    /// The formats that can be read, each with the name that the command knows it by.
    pub const INPUT_NAMES: &[(&str, Self)] = &[
        ("rle", Self::Rle),
        ("mc", Self::Macrocell),
        ("cells", Self::Plaintext),
        ("life105", Self::Life105),
        ("life106", Self::Life106),
        ("contest", Self::Contest),
        ("toml", Self::World),
        ("apgcode", Self::Apgcode),
        // This must stay last, since `NAMES` is all the others.
        ("mcell", Self::MCell),
    ];

    /// Returns the format that the extension of `path` names, ignoring case and any final `.gz`.
    pub fn of_path(path: impl AsRef<Path>) -> Option<Self> {
        let name = path.as_ref().file_name()?.to_string_lossy().to_lowercase();
        let (_, extension) = name.strip_suffix(".gz").unwrap_or(&name).rsplit_once('.')?;
        Self::INPUT_NAMES.iter().map(|&(_, format)| format).find(|format| format.extensions().contains(&extension))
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
