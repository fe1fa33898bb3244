//! A world's text, and the TOML parser's work on it.

use super::minify::minified;
use crate::base::error::{Error, Result};
use crate::base::memory::{Budget, Buffer, Claim};
use crate::format::values::About;
use toml::Spanned;
use toml_parser::lexer::TokenKind;

// What the TOML parser takes: for any token, for a key or a value, for one that may open a table, and in addresses
// alone for each byte.
pub(crate) const TOKEN_BYTES: u64 = 56;
const VALUE_BYTES: u64 = 130;
const TABLE_BYTES: u64 = 1500;
const RESERVED_PER_BYTE: u64 = 8;
/// Below this much for its tokens, a text is not worth thinning.
const MINIFY_ABOVE: u64 = 1 << 20;
/// Its messages quote keys and values, which may be of any length.
const LONGEST_MESSAGE: usize = 300;

/// The file's text, which turns places into line numbers.
pub(crate) struct TomlText<'a> {
    pub text: &'a str,
    /// The places where thinning has left out a line.
    gaps: &'a [u32],
}

impl<'a> TomlText<'a> {
    pub fn of(text: &'a [u8]) -> Self {
        Self { text: str::from_utf8(text).expect("it has been decoded"), gaps: &[] }
    }

    pub fn token_bytes(&self) -> u64 {
        let bytes_of = |token: toml_parser::lexer::Token| match token.kind() {
            TokenKind::Dot | TokenKind::LeftCurlyBracket | TokenKind::LeftSquareBracket => TABLE_BYTES,
            TokenKind::Comma | TokenKind::Whitespace | TokenKind::Newline | TokenKind::Comment => TOKEN_BYTES,
            _ => VALUE_BYTES,
        };
        toml_parser::Source::new(self.text).lex().map(bytes_of).sum()
    }

    /// What a world that is written from this one would lack. Our own comments are only the species' letters.
    pub fn unread(&self) -> Option<&'static str> {
        let is_users_comment =
            |token: toml_parser::lexer::Token| token.kind() == TokenKind::Comment && token.span().len() > "# A".len();
        if self.text.contains(char::REPLACEMENT_CHARACTER) {
            return Some("text that is not UTF-8");
        }
        toml_parser::Source::new(self.text).lex().any(is_users_comment).then_some("comments after '#'")
    }

    /// The room to parse it in, with so much for its tokens. A string is copied, and twice if it has escapes.
    pub fn claim_room(&self, tokens: u64, budget: &Budget) -> Result<Claim> {
        let length = self.text.len() as u64;
        let claim = budget.claim(tokens + length * (1 + u64::from(self.text.contains('\\'))))?;
        budget.check_system(claim.bytes() + RESERVED_PER_BYTE * length).map(|()| claim)
    }

    pub fn line_at(&self, offset: usize) -> u64 {
        let breaks = memchr::memchr_iter(b'\n', &self.text.as_bytes()[..offset.min(self.text.len())]).count();
        (breaks + self.gaps.partition_point(|&gap| gap as usize <= offset)) as u64 + 1
    }

    pub fn line<T>(&self, value: &Spanned<T>) -> u64 {
        self.line_at(value.span().start)
    }

    /// The line on which a string's text starts. TOML drops a line break straight after the opening quotes.
    pub fn text_line(&self, string: &Spanned<String>) -> u64 {
        let opening = self.text.as_bytes().get(string.span().start..).unwrap_or_default();
        self.line(string) + u64::from(opening.starts_with(b"\"\"\"\n") || opening.starts_with(b"'''\n"))
    }

    pub fn parse<T: serde::de::DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(self.text).map_err(|error| {
            let cause: String = error.message().chars().take(LONGEST_MESSAGE).collect();
            let cause = cause.replace("unknown field", "unknown key").replace("missing field", "missing key");
            Error::on_line(
                self.line_at(error.span().map_or(0, |span| span.start)),
                String::from_utf8_lossy(&About::tidy(cause.replace('\n', "; ").replace('\t', " ").as_bytes())),
            )
        })
    }
}

/// Lends a text that is ready for the parser, and the room for that.
pub(crate) fn with_toml_text<T>(
    mut text: Buffer<u8>,
    budget: &Budget,
    parse: impl FnOnce(&TomlText, Claim) -> Result<T>,
) -> Result<T> {
    let (mut tokens, mut gaps) = (TomlText::of(&text).token_bytes(), Buffer::new(budget));
    if tokens > MINIFY_ABOVE {
        (text, gaps) = minified(TomlText::of(&text).text, budget)?;
        tokens = TomlText::of(&text).token_bytes();
    }
    let toml_text = TomlText { gaps: &gaps, ..TomlText::of(&text) };
    parse(&toml_text, toml_text.claim_room(tokens, budget)?)
}
