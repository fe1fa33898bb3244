//! Taking over the terminal, drawing on it, and putting it back as it was.

use super::input::Input;
#[cfg(unix)]
use super::unix::listen;
#[cfg(not(unix))]
use super::windows::listen;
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

/// The longest that [`Screen::input`] waits, and so the longest that a signal goes unnoticed.
const MAX_WAIT: Duration = Duration::from_millis(100);
/// The most inputs that may wait to be handled. While the queue is full, the terminal is not read.
const MAX_QUEUED_INPUTS: usize = 256;

/// The terminal, while a program has the whole of it. Dropping this restores the terminal. Each paste is written to a
/// new `P`.
pub struct Screen<P> {
    /// ratatui's terminal. It is never dropped: that would only show the cursor, as [`restore`] does, and would panic
    /// if the terminal had been closed.
    terminal: ManuallyDrop<DefaultTerminal>,
    /// The inputs from the reading thread, and at last the error that ended it.
    inputs: Receiver<io::Result<Input<P>>>,
    /// Set by a signal that asks the process to end.
    signalled: Arc<AtomicBool>,
    /// Set by the signal that says that the window has changed size.
    resized: Arc<AtomicBool>,
}

/// Fails unless there is a terminal to draw on.
pub fn require_terminal() -> io::Result<()> {
    if stdout().is_terminal() {
        Ok(())
    } else {
        Err(io::Error::other("this needs a terminal, and standard output is not one"))
    }
}

/// Returns false if the user has asked for no colour, in the way that <https://no-color.org> describes.
pub fn wants_colour() -> bool {
    std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

impl<P: Write + Default + Send + 'static> Screen<P> {
    /// Takes over the terminal, and over the mouse too if `with_mouse` is set. A process can do this only once, because
    /// the thread that reads the terminal never stops.
    pub fn enter(with_mouse: bool) -> io::Result<Self> {
        require_terminal()?;
        let (terminal, (sender, inputs)) =
            (DefaultTerminal::new(CrosstermBackend::new(stdout()))?, sync_channel(MAX_QUEUED_INPUTS));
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
        // This makes a paste arrive as one input, and not as keys. An old Windows console refuses, and does without.
        let _ = execute!(stdout(), EnableBracketedPaste);
        if with_mouse {
            execute!(stdout(), EnableMouseCapture)?;
        }
        std::thread::Builder::new().spawn(move || {
            // Sending fails only once the screen has been dropped, and then nobody wants the input.
            let error = listen(|input| drop(sender.send(Ok(input))));
            let _ = sender.send(Err(error));
        })?;
        Ok(screen)
    }

    /// Draws the screen with `render`, which must draw all of it.
    pub fn draw(&mut self, render: impl FnOnce(&mut ratatui::Frame)) -> io::Result<()> {
        self.terminal.draw(render).map(|_| ())
    }

    /// Waits for the next input, for `wait` at most. It may return `None` sooner, so call it in a loop. Fails if the
    /// terminal has been closed, or a signal has asked the process to end.
    pub fn input(&mut self, wait: Duration) -> io::Result<Option<Input<P>>> {
        if self.signalled.load(Ordering::Relaxed) {
            return Err(io::Error::other("stopped by a signal"));
        }
        if self.resized.swap(false, Ordering::Relaxed) {
            return self.terminal.size().map(|size| Some(Input::Event(Event::Resize(size.width, size.height))));
        }
        let is_release =
            |input: &_| matches!(input, Input::Event(Event::Key(key)) if key.kind == KeyEventKind::Release);
        Ok(self.inputs.recv_timeout(wait.min(MAX_WAIT)).ok().transpose()?.filter(|input| !is_release(input)))
    }
}

impl<P> Drop for Screen<P> {
    fn drop(&mut self) {
        restore();
    }
}

/// Puts the terminal back as it was. Doing so twice is harmless.
fn restore() {
    // Errors are ignored, since a terminal that has been closed needs no restoring.
    let _ = execute!(stdout(), DisableBracketedPaste);
    let _ = execute!(stdout(), DisableMouseCapture, LeaveAlternateScreen, cursor::Show);
    let _ = disable_raw_mode();
}
