//! The crate's one error type, and helpers for wording its messages.

use bytesize::ByteSize;

/// The result of any operation in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation failed.
///
/// Every error displays as a message that is fit to show to a user. Match on the variant to tell the kinds apart, or
/// ask [`Error::is_bad_input`].
///
/// ```
/// use lifeleap::{Error, Rule};
///
/// let error = "B9/S23".parse::<Rule>().unwrap_err();
/// assert!(matches!(error, Error::BadRule(_)) && error.is_bad_input());
/// ```
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An input is malformed at a known place.
    #[error("line {line}{}: {cause}", column.map(|column| format!(", column {column}")).unwrap_or_default())]
    #[non_exhaustive]
    Syntax {
        /// The line, counted from 1.
        line: u64,
        /// The column, counted from 1, if the fault is in one place on the line.
        column: Option<u64>,
        /// What is wrong there.
        cause: String,
    },
    /// A text or a file is malformed, but no single line is to blame. Examples are a misspelt number, a misspelt grid
    /// and a damaged zip file.
    #[error("{0}")]
    Malformed(String),
    /// A rule is misspelt or cannot be found, or its `.rule` file cannot be read.
    #[error("{0}")]
    BadRule(String),
    /// A format, an engine or an operation does not support this rule or this grid.
    #[error("{0}")]
    Unsupported(String),
    /// A size, a position or a generation is beyond one of the limits in `docs/formats.md`.
    #[error("{0}")]
    TooLarge(String),
    /// Cells, or a box, would lie outside a finite grid.
    #[error("{0}")]
    OutsideGrid(String),
    /// A cell would be in a state that its automaton does not have.
    #[error("{0}")]
    NoSuchState(String),
    /// An argument makes no sense, such as an empty rectangle or a density above 1.
    #[error("{0}")]
    Invalid(String),
    /// The pattern and the work in progress do not fit within the memory limit, or the operating system refused memory.
    #[error("out of memory: this needs at least {}", shortfall(*needed, *limit))]
    #[non_exhaustive]
    OutOfMemory {
        /// A lower bound on the bytes needed.
        needed: u64,
        /// The bytes allowed.
        limit: u64,
    },
    /// There is no memory left for [`Settings::record_reuse`](crate::Settings::record_reuse).
    #[error("out of memory: the record of look-ups has no room beyond {}; record a shorter run, or allow more memory", ByteSize(*limit))]
    #[non_exhaustive]
    RecordFull {
        /// The bytes that the record had room for.
        limit: u64,
    },
    /// There is no GPU for [`Engine::Gpu`](crate::Engine::Gpu), the grid is beyond its limits, or it has failed.
    #[error("{0}")]
    Gpu(String),
    /// The run was stopped through its [`Interrupt`](crate::Interrupt).
    #[error("interrupted")]
    Interrupted,
    /// Reading or writing failed.
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

impl Error {
    /// Returns whether the fault lies in the input or the request, so that the call would fail again on any machine.
    pub fn is_bad_input(&self) -> bool {
        match self {
            Self::Syntax { .. }
            | Self::Malformed(_)
            | Self::BadRule(_)
            | Self::Unsupported(_)
            | Self::TooLarge(_)
            | Self::OutsideGrid(_)
            | Self::NoSuchState(_)
            | Self::Invalid(_) => true,
            Self::OutOfMemory { .. } | Self::RecordFull { .. } | Self::Gpu(_) | Self::Interrupted | Self::Io(_) => {
                false
            }
        }
    }

    pub(crate) fn malformed(cause: impl Into<String>) -> Self {
        Self::Malformed(cause.into())
    }

    pub(crate) fn bad_rule(cause: impl Into<String>) -> Self {
        Self::BadRule(cause.into())
    }

    pub(crate) fn unsupported(cause: impl Into<String>) -> Self {
        Self::Unsupported(cause.into())
    }

    pub(crate) fn too_large(cause: impl Into<String>) -> Self {
        Self::TooLarge(cause.into())
    }

    pub(crate) fn outside_grid(cause: impl Into<String>) -> Self {
        Self::OutsideGrid(cause.into())
    }

    pub(crate) fn no_such_state(cause: impl Into<String>) -> Self {
        Self::NoSuchState(cause.into())
    }

    pub(crate) fn invalid(cause: impl Into<String>) -> Self {
        Self::Invalid(cause.into())
    }

    /// Turns an error about bad input into a syntax error on `line`. An error that already names a line, or that is not
    /// about the input, is returned unchanged.
    pub(crate) fn blaming_line(self, line: u64) -> Self {
        match self {
            Self::Syntax { .. } => self,
            _ if self.is_bad_input() => Self::on_line(line, self.to_string()),
            _ => self,
        }
    }

    /// Returns a syntax error that blames a whole line.
    pub(crate) fn on_line(line: u64, cause: impl Into<String>) -> Self {
        Self::Syntax { line, column: None, cause: cause.into() }
    }

    /// Returns a syntax error that blames one column of a line.
    pub(crate) fn at_column(line: u64, column: usize, cause: impl Into<String>) -> Self {
        Self::Syntax { line, column: Some(column as u64), cause: cause.into() }
    }
}

/// Describes how much memory was needed. Work that stops on reaching the limit cannot tell how much more it would have
/// taken, so a figure within 5% of the limit is not quoted.
fn shortfall(needed: u64, limit: u64) -> String {
    if needed.saturating_sub(limit) <= limit / 20 {
        return format!("all that is allowed, {}, and perhaps far more", ByteSize(limit));
    }
    format!("{}, and the limit is {}", ByteSize(needed), ByteSize(limit))
}

/// Quotes a user's text for a message. Long text is cut short, and control characters are escaped.
pub(crate) fn quoted(text: impl AsRef<[u8]>) -> String {
    const MOST_CHARACTERS: usize = 40;
    let text = String::from_utf8_lossy(text.as_ref());
    let shown: String = text.chars().take(MOST_CHARACTERS).collect();
    let ellipsis = if shown.len() < text.len() { "..." } else { "" };
    format!("'{}{ellipsis}'", shown.escape_debug())
}
