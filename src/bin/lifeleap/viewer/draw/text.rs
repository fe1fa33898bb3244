//! Numbers, states and users' text, in forms that fit the screen.

/// Returns a whole number in full, or if it has over 12 digits, cut to three figures: `1.00e30`.
pub fn abbreviate(number: &impl ToString) -> String {
    let text = number.to_string();
    let (sign, digits) = text.split_at(usize::from(text.starts_with('-')));
    if digits.len() <= 12 { text } else { format!("{sign}{}.{}e{}", &digits[..1], &digits[1..3], digits.len() - 1) }
}

/// Returns the last letter of a live state's name in RLE, which stands for the state when there is no colour.
pub fn state_letter(state: u8) -> char {
    char::from(b'A' + (state - 1) % 24)
}

/// Returns `text` with a space in place of each control character, which the terminal might otherwise act on.
pub fn without_controls(text: &str) -> String {
    text.replace(char::is_control, " ")
}
