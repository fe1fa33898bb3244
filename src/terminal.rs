//! The full-screen terminal that the viewer and Snake draw on. It is restored on every way out: a return, an error, a
//! panic or a signal.

use ratatui::DefaultTerminal;
use ratatui::backend::CrosstermBackend;
use ratatui::crossterm::event::{
    self, DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture, Event, KeyEventKind,
};
use ratatui::crossterm::terminal::{EnterAlternateScreen, LeaveAlternateScreen, disable_raw_mode, enable_raw_mode};
use ratatui::crossterm::{cursor, execute};
use std::io::{self, IsTerminal, stdout};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

/// The longest that a signal goes unnoticed.
const LONGEST_WAIT: Duration = Duration::from_millis(100);

pub struct Screen {
    terminal: DefaultTerminal,
    signalled: Arc<AtomicBool>,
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

impl Screen {
    pub fn enter(with_mouse: bool) -> io::Result<Self> {
        check()?;
        let screen =
            Self { terminal: DefaultTerminal::new(CrosstermBackend::new(stdout()))?, signalled: Arc::default() };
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
        Ok(screen)
    }

    pub fn draw(&mut self, render: impl FnOnce(&mut ratatui::Frame)) -> io::Result<()> {
        self.terminal.draw(render).map(|_| ())
    }

    /// The next key press, paste, mouse event or change of size. It may give up before `wait` is over.
    pub fn event(&mut self, wait: Duration) -> io::Result<Option<Event>> {
        if self.signalled.load(Ordering::Relaxed) {
            return Err(io::Error::other("stopped by a signal"));
        }
        let event = event::poll(wait.min(LONGEST_WAIT))?.then(event::read).transpose()?;
        Ok(event.filter(|event| !matches!(event, Event::Key(key) if key.kind == KeyEventKind::Release)))
    }
}

impl Drop for Screen {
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
