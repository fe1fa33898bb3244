//! Escapes text that came from users, such as a file's name, so that no other program takes it for an instruction.

/// Returns `text` with Rust's escapes in place of the characters that a terminal would act on, or that XML forbids.
pub fn escape_controls(text: &str) -> String {
    let is_unsafe = |letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}');
    let escape = |letter: char| if is_unsafe(letter) { letter.escape_debug().to_string() } else { letter.into() };
    text.chars().map(escape).collect()
}

/// Returns `text` for a CSV file, with an apostrophe in front if a spreadsheet would take it for a formula.
pub fn csv_field(text: &str) -> String {
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text.into() }
}
