//! Reading inputs from a Windows console. It sends events and not bytes, and it sends a paste as keys.

use super::input::Input;

/// Reads the console for ever, and passes each input to `send`. It returns only with an error.
pub fn listen<P>(mut send: impl FnMut(Input<P>)) -> std::io::Error {
    loop {
        match ratatui::crossterm::event::read() {
            Ok(event) => send(Input::Event(event)),
            Err(error) => return error,
        }
    }
}
