//! The full-screen terminal that the viewer and Snake draw on. It is restored on every way out: a return, an error, a
//! panic or a signal.

#[cfg(unix)]
mod input;

use ratatui::DefaultTerminal;
use ratatui::backend::CrosstermBackend;
use ratatui::crossterm::event::{
    DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture, Event, KeyEventKind,
};
use ratatui::crossterm::terminal::{EnterAlternateScreen, LeaveAlternateScreen, disable_raw_mode, enable_raw_mode};
use ratatui::crossterm::{cursor, execute};
use std::io::{self, IsTerminal, Write, stdout};
use std::mem::ManuallyDrop;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, sync_channel};
use std::time::Duration;

/// The longest that a signal goes unnoticed.
const LONGEST_WAIT: Duration = Duration::from_millis(100);
/// The terminal is read no further while so many inputs are waiting.
const MOST_WAITING: usize = 256;

/// Pasted text is written to a `P`.
pub struct Screen<P> {
    /// Dropping it would only show the cursor, and panic if the terminal had gone.
    terminal: ManuallyDrop<DefaultTerminal>,
    inputs: Receiver<io::Result<Input<P>>>,
    signalled: Arc<AtomicBool>,
    resized: Arc<AtomicBool>,
}

pub enum Input<P> {
    /// A key press, a mouse event or a change of size.
    Event(Event),
    Paste(P),
}

/// Fails unless there is a terminal to draw on.
pub fn check() -> io::Result<()> {
    if stdout().is_terminal() {
        Ok(())
    } else {
        Err(io::Error::other("this needs a terminal, and standard output is not one"))
    }
}

/// False if the user has asked for no colour, as <https://no-color.org> describes.
pub fn wants_colour() -> bool {
    std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

impl<P: Write + Default + Send + 'static> Screen<P> {
    /// A process can do this only once, since a thread then reads the terminal for good.
    pub fn enter(with_mouse: bool) -> io::Result<Self> {
        check()?;
        let (terminal, (sender, inputs)) =
            (DefaultTerminal::new(CrosstermBackend::new(stdout()))?, sync_channel(MOST_WAITING));
        let screen =
            Self { terminal: ManuallyDrop::new(terminal), inputs, signalled: Arc::default(), resized: Arc::default() };
        #[cfg(unix)]
        signal_hook::flag::register(signal_hook::consts::SIGWINCH, Arc::clone(&screen.resized))?;
        for &signal in signal_hook::consts::TERM_SIGNALS {
            signal_hook::flag::register(signal, Arc::clone(&screen.signalled))?;
        }
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            restore();
            report(panic);
        }));
        enable_raw_mode()?;
        execute!(stdout(), EnterAlternateScreen)?;
        // Pasted text then comes as one event, and not as keys. An old Windows console refuses.
        let _ = execute!(stdout(), EnableBracketedPaste);
        if with_mouse {
            execute!(stdout(), EnableMouseCapture)?;
        }
        // Sending fails only when the screen has been left.
        std::thread::Builder::new()
            .spawn(move || sender.send(Err(input::listen(|input| drop(sender.send(Ok(input)))))).is_ok())?;
        Ok(screen)
    }

    pub fn draw(&mut self, render: impl FnOnce(&mut ratatui::Frame)) -> io::Result<()> {
        self.terminal.draw(render).map(|_| ())
    }

    /// The next input. It may give up before `wait` is over.
    pub fn input(&mut self, wait: Duration) -> io::Result<Option<Input<P>>> {
        if self.signalled.load(Ordering::Relaxed) {
            return Err(io::Error::other("stopped by a signal"));
        }
        if self.resized.swap(false, Ordering::Relaxed) {
            return self.terminal.size().map(|size| Some(Input::Event(Event::Resize(size.width, size.height))));
        }
        let is_release =
            |input: &_| matches!(input, Input::Event(Event::Key(key)) if key.kind == KeyEventKind::Release);
        Ok(self.inputs.recv_timeout(wait.min(LONGEST_WAIT)).ok().transpose()?.filter(|input| !is_release(input)))
    }
}

/// A Windows console sends no bytes but events, and a paste as keys.
#[cfg(not(unix))]
mod input {
    pub fn listen<P>(mut send: impl FnMut(super::Input<P>)) -> std::io::Error {
        loop {
            match ratatui::crossterm::event::read() {
                Ok(event) => send(super::Input::Event(event)),
                Err(error) => return error,
            }
        }
    }
}

impl<P> Drop for Screen<P> {
    fn drop(&mut self) {
        restore();
    }
}

fn restore() {
    // If the terminal has gone, there is nothing to restore.
    let _ = execute!(stdout(), DisableBracketedPaste);
    let _ = execute!(stdout(), DisableMouseCapture, LeaveAlternateScreen, cursor::Show);
    let _ = disable_raw_mode();
}
