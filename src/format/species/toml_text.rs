//! Runs the TOML parser within the memory limit, and turns the offsets that it reports into line numbers.
//!
//! The parser knows nothing of our memory budget, so its needs are estimated from the tokens and claimed beforehand.

use super::minify::minified;
use crate::base::error::{Error, Result};
use crate::base::memory::{Budget, BudgetVec, Claim};
use crate::format::values::FileMetadata;
use toml::Spanned;
use toml_parser::lexer::TokenKind;

/// The memory that the parser takes for a comma, a space, a line break or a comment.
pub(crate) const TOKEN_BYTES: u64 = 56;
/// The memory that the parser takes for a key or a value.
const VALUE_BYTES: u64 = 130;
/// The memory that the parser takes for a token that may open a table.
const TABLE_BYTES: u64 = 1500;
/// The address space that the parser reserves for each byte of text, whether or not it uses it.
const RESERVED_PER_BYTE: u64 = 8;
/// A text is minified if its tokens would take more bytes than this. Below it, the saving is not worth the time.
const MINIFY_ABOVE: u64 = 1 << 20;
/// The most characters that are kept of a message from the parser, which may quote keys and values of any length.
const LONGEST_MESSAGE: usize = 300;

/// A TOML text, which may have been minified.
pub(crate) struct TomlText<'a> {
    pub text: &'a str,
    /// The offsets in `text` at which minifying has left out a line.
    gaps: &'a [u32],
}

impl<'a> TomlText<'a> {
    /// Wraps a `text` that has not been minified. It must be UTF-8.
    pub fn of(text: &'a [u8]) -> Self {
        Self { text: str::from_utf8(text).expect("it has been decoded"), gaps: &[] }
    }

    /// Returns an estimate of the memory that the parser will take for the tokens of this text.
    pub fn token_bytes(&self) -> u64 {
        let bytes_of = |token: toml_parser::lexer::Token| match token.kind() {
            TokenKind::Dot | TokenKind::LeftCurlyBracket | TokenKind::LeftSquareBracket => TABLE_BYTES,
            TokenKind::Comma | TokenKind::Whitespace | TokenKind::Newline | TokenKind::Comment => TOKEN_BYTES,
            _ => VALUE_BYTES,
        };
        toml_parser::Source::new(self.text).lex().map(bytes_of).sum()
    }

    /// Describes what would be lost if the world in this text were written over it. The comments that our writer makes,
    /// such as `# A`, do not count.
    pub fn unread(&self) -> Option<&'static str> {
        let is_users_comment =
            |token: toml_parser::lexer::Token| token.kind() == TokenKind::Comment && token.span().len() > "# A".len();
        if self.text.contains(char::REPLACEMENT_CHARACTER) {
            return Some("text that is not UTF-8");
        }
        toml_parser::Source::new(self.text).lex().any(is_users_comment).then_some("comments after '#'")
    }

    /// Claims the memory for parsing this text, of which `tokens` bytes are for its tokens. The rest is for its
    /// strings, which the parser copies once, or twice if they have escapes.
    pub fn claim_room(&self, tokens: u64, budget: &Budget) -> Result<Claim> {
        let length = self.text.len() as u64;
        let claim = budget.claim(tokens + length * (1 + u64::from(self.text.contains('\\'))))?;
        budget.check_os(claim.bytes() + RESERVED_PER_BYTE * length).map(|()| claim)
    }

    /// Returns the number of the line in the original text that the byte at `offset` came from.
    pub fn line_at(&self, offset: usize) -> u64 {
        let breaks = memchr::memchr_iter(b'\n', &self.text.as_bytes()[..offset.min(self.text.len())]).count();
        (breaks + self.gaps.partition_point(|&gap| gap as usize <= offset)) as u64 + 1
    }

    /// Returns the number of the line on which `value` starts.
    pub fn line<T>(&self, value: &Spanned<T>) -> u64 {
        self.line_at(value.span().start)
    }

    /// Returns the number of the line on which the contents of `string` start. TOML drops a line break that comes
    /// straight after the opening quotes.
    pub fn text_line(&self, string: &Spanned<String>) -> u64 {
        let opening = self.text.as_bytes().get(string.span().start..).unwrap_or_default();
        self.line(string) + u64::from(opening.starts_with(b"\"\"\"\n") || opening.starts_with(b"'''\n"))
    }

    /// Parses the text. An error names its line, and is made short and safe to print.
    pub fn parse<T: serde::de::DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(self.text).map_err(|error| {
            let cause: String = error.message().chars().take(LONGEST_MESSAGE).collect();
            let cause = cause.replace("unknown field", "unknown key").replace("missing field", "missing key");
            Error::on_line(
                self.line_at(error.span().map_or(0, |span| span.start)),
                String::from_utf8_lossy(&FileMetadata::sanitise(
                    cause.replace('\n', "; ").replace('\t', " ").as_bytes(),
                )),
            )
        })
    }
}

/// Minifies `text` if it is long, claims the memory for parsing it, and calls `parse` with the text and that claim.
pub(crate) fn with_toml_text<T>(
    mut text: BudgetVec<u8>,
    budget: &Budget,
    parse: impl FnOnce(&TomlText, Claim) -> Result<T>,
) -> Result<T> {
    let (mut tokens, mut gaps) = (TomlText::of(&text).token_bytes(), BudgetVec::new(budget));
    if tokens > MINIFY_ABOVE {
        (text, gaps) = minified(TomlText::of(&text).text, budget)?;
        tokens = TomlText::of(&text).token_bytes();
    }
    let toml_text = TomlText { gaps: &gaps, ..TomlText::of(&text) };
    parse(&toml_text, toml_text.claim_room(tokens, budget)?)
}
