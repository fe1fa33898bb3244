//! The UI thread's loop, which joins the terminal to the [`App`], and the `App` to the document thread.

use super::app::App;
use super::document::Document;
use super::draw;
use super::messages::Command;
use super::services::Services;
use crate::terminal::{Input, Screen, wants_colour};
use anyhow::Result;
use crossterm::clipboard::CopyToClipboard;
use crossterm::execute;
use lifeleap::Pattern;
use std::path::Path;
use std::sync::mpsc::channel;
use std::time::Duration;

/// How long the UI thread waits for input before it looks for a new scene. A shorter wait animates more smoothly, but
/// wakes the thread more often.
const POLL_INTERVAL: Duration = Duration::from_millis(15);

/// Shows `pattern` on the whole terminal, until the user quits. `file` is the name that is offered when they save.
pub fn run(pattern: Pattern, file: Option<&Path>, services: Services) -> Result<()> {
    let interrupt = pattern.settings().interrupt.clone();
    let (commands, command_receiver) = channel();
    let (reply_sender, replies) = channel();
    let mut document = Document::new(pattern, services, reply_sender)?;
    let mut app = App::new(document.scene()?, file, wants_colour());
    let document_thread = std::thread::Builder::new().spawn(move || document.serve(&command_receiver))?;
    let mut screen = Screen::enter(true)?;
    screen.draw(|frame| draw::screen(frame, &mut app))?;
    let mut wait = POLL_INTERVAL;
    while !app.has_quit && !document_thread.is_finished() {
        let input = screen.input(wait)?;
        wait = if input.is_some() { Duration::ZERO } else { POLL_INTERVAL };
        replies.try_iter().for_each(|reply| app.receive(reply));
        if let Some(text) = app.clipboard_text.take() {
            // This sends the escape sequence OSC 52. The terminal itself acts on it, so copying works over ssh. An old
            // Windows console refuses, which is no reason to end the viewer.
            let _ = execute!(std::io::stdout(), CopyToClipboard::to_clipboard_from(text));
        }
        match input {
            Some(Input::Event(event)) => app.handle(&event),
            Some(Input::Paste(paste)) => app.paste(paste),
            // The screen is drawn only once all the inputs in the queue have been handled.
            None if app.take_needs_redraw() => screen.draw(|frame| draw::screen(frame, &mut app))?,
            None => {}
        }
        for command in app.take_commands() {
            if matches!(command, Command::Stop) {
                interrupt.trigger();
            }
            // Sending fails only if the document thread has panicked, which ends this loop.
            let _ = commands.send(command);
        }
    }
    Ok(())
}
