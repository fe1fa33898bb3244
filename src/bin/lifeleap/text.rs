//! Keeping users' text as text.

/// Text with nothing in it that a terminal would act on, or that XML forbids.
pub fn tame(text: &str) -> String {
    let is_wild = |letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}');
    let tame = |letter: char| if is_wild(letter) { letter.escape_debug().to_string() } else { letter.into() };
    text.chars().map(tame).collect()
}

/// Text for a CSV file, changed if a spreadsheet would take it for a formula.
pub fn cell(text: &str) -> String {
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text.into() }
}
