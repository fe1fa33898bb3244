//! The terminal viewer and editor.
//!
//! Two threads share nothing but messages. The `app` turns keys into commands and draws the latest `Scene`; the
//! `session` owns the pattern, carries the commands out, and sends scenes back. So keys answer during any jump.

mod ages;
mod app;
mod camera;
mod cells;
mod draw;
mod legend;
mod messages;
mod paste;
mod prompt;
mod session;
mod species_editor;
#[cfg(test)]
mod tests;

use crate::terminal::{Input, Screen, wants_colour};
use anyhow::Result;
use app::App;
use base64::prelude::{BASE64_STANDARD, Engine};
use lifeleap::{Identity, Pattern, ReadOptions, Settings};
use messages::Command;
use session::Session;
use std::io::{self, Write};
use std::path::Path;
use std::sync::mpsc::channel;
use std::time::Duration;

/// How long the drawing thread waits for a key before it looks for a new scene.
const REFRESH: Duration = Duration::from_millis(15);

/// What the viewer does as the other commands do.
#[derive(Clone)]
pub struct Services {
    pub options: ReadOptions,
    pub open: fn(&Path, &Settings, &ReadOptions) -> Result<Pattern>,
    pub save: fn(&Pattern, &Path) -> Result<()>,
    pub describe: fn(&mut dyn Write, &Identity) -> io::Result<()>,
}

pub fn run(pattern: Pattern, file: Option<&Path>, services: Services) -> Result<()> {
    let interrupt = pattern.settings().interrupt.clone();
    let ((commands, inbox), (outbox, replies)) = (channel(), channel());
    let mut session = Session::new(pattern, services, outbox)?;
    let mut app = App::new(session.scene()?, file, wants_colour());
    let thread = std::thread::Builder::new().spawn(move || session.serve(&inbox))?;
    let mut screen = Screen::enter(true)?;
    screen.draw(|frame| draw::everything(frame, &mut app))?;
    let mut wait = REFRESH;
    while !app.is_closed && !thread.is_finished() {
        let input = screen.input(wait)?;
        wait = if input.is_some() { Duration::ZERO } else { REFRESH };
        replies.try_iter().for_each(|reply| app.receive(reply));
        app.copied.take().map(|text| copy(&text)).transpose()?;
        match input {
            Some(Input::Event(event)) => app.handle(&event),
            Some(Input::Paste(paste)) => app.paste(paste),
            // Drawing waits until the keys in the queue have been handled.
            None if app.take_change() => screen.draw(|frame| draw::everything(frame, &mut app))?,
            None => {}
        }
        for command in app.take_commands() {
            if matches!(command, Command::Stop) {
                interrupt.trigger();
            }
            // The session has ended only if it panicked, which the loop notices.
            let _ = commands.send(command);
        }
    }
    Ok(())
}

/// By OSC 52, which the terminal itself acts on, and so works over ssh.
fn copy(text: &str) -> io::Result<()> {
    let mut out = io::stdout();
    write!(out, "\x1b]52;c;{}\x07", BASE64_STANDARD.encode(text)).and_then(|()| out.flush())
}
