//! What the user can send through the terminal.

use ratatui::crossterm::event::Event;

/// One thing that the user did. `P` is the type of writer that pasted text is collected in.
pub enum Input<P> {
    /// A key press, a mouse event or a change of size.
    Event(Event),
    /// The whole text of one paste, which is never taken as keys.
    Paste(P),
}
