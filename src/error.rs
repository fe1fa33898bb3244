//! Everything that can go wrong.

use bytesize::ByteSize;

/// The result of anything fallible in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An input is malformed at a known place.
    #[error("line {line}{}: {cause}", column.map(|column| format!(", column {column}")).unwrap_or_default())]
    #[non_exhaustive]
    Syntax {
        /// The line, counted from 1.
        line: u64,
        /// The column, counted from 1, where one is to blame.
        column: Option<u64>,
        /// What is wrong there.
        cause: String,
    },
    /// A request makes no sense, is not supported, or is beyond a stated limit.
    #[error("{0}")]
    Invalid(String),
    /// The live pattern and the work in hand do not fit in the memory allowed.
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
    pub(crate) fn invalid(cause: impl Into<String>) -> Self {
        Self::Invalid(cause.into())
    }

    /// Blames a line for a request that came from a file.
    pub(crate) fn blaming_line(self, line: u64) -> Self {
        match self {
            Self::Invalid(cause) => Self::on_line(line, cause),
            other => other,
        }
    }

    pub(crate) fn on_line(line: u64, cause: impl Into<String>) -> Self {
        Self::Syntax { line, column: None, cause: cause.into() }
    }

    pub(crate) fn at(line: u64, column: usize, cause: impl Into<String>) -> Self {
        Self::Syntax { line, column: Some(column as u64), cause: cause.into() }
    }
}

/// Work that stops on reaching the limit cannot tell how much more it would have taken.
fn shortfall(needed: u64, limit: u64) -> String {
    if needed.saturating_sub(limit) <= limit / 20 {
        return format!("all that is allowed, {}, and perhaps far more", ByteSize(limit));
    }
    format!("{}, and the limit is {}", ByteSize(needed), ByteSize(limit))
}

/// Quotes a user's text for a message: short, and with nothing that a terminal would act on.
pub(crate) fn quoted(text: impl AsRef<[u8]>) -> String {
    const MOST_CHARACTERS: usize = 40;
    let text = String::from_utf8_lossy(text.as_ref());
    let shown: String = text.chars().take(MOST_CHARACTERS).collect();
    let ellipsis = if shown.len() < text.len() { "..." } else { "" };
    format!("'{}{ellipsis}'", shown.escape_debug())
}
