//! Keys, the mouse and pastes, from the bytes that a Unix terminal sends.
//!
//! crossterm would read them too, but it holds a paste whole, however long that is.

use super::Input;
use ratatui::crossterm::event::{Event, KeyCode};
use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Read, Write, stdin};

const ESCAPE: u8 = 0x1b;
const PASTE_START: &[u8] = b"\x1b[200~";
const PASTE_END: &[u8] = b"\x1b[201~";
/// No key's or mouse's sequence is longer.
const LONGEST_SEQUENCE: usize = 64;
/// A terminal gives at least so many bytes at a time, if it has them.
const READ_SIZE: usize = 1000;

/// Hands on each input. It returns only with an error, such as that the terminal has gone.
pub fn listen<P: Write + Default>(mut send: impl FnMut(Input<P>)) -> io::Error {
    let terminal: Box<dyn Read> = match (!stdin().is_terminal()).then(|| File::open("/dev/tty")) {
        None => Box::new(stdin()),
        Some(Ok(terminal)) => Box::new(terminal),
        Some(Err(error)) => return error,
    };
    decode(terminal, &mut send).err().unwrap_or_else(|| io::Error::other("the terminal has been closed"))
}

fn decode<P: Write + Default>(mut terminal: impl Read, send: &mut impl FnMut(Input<P>)) -> io::Result<()> {
    let (mut bytes, mut sequence, mut paste) = ([0; READ_SIZE], Vec::new(), None::<BufWriter<P>>);
    while let count @ 1.. = terminal.read(&mut bytes)? {
        for (index, &byte) in bytes[..count].iter().enumerate() {
            // An escape starts a new sequence, so one that came alone was the key.
            if byte == ESCAPE && paste.is_none() && std::mem::take(&mut sequence) == [ESCAPE] {
                send(Input::Event(Event::Key(KeyCode::Esc.into())));
            }
            sequence.push(byte);
            if let Some(text) = &mut paste {
                // All is text but what may be the start of the closing bracket.
                while !PASTE_END.starts_with(&sequence) {
                    text.write_all(&[sequence.remove(0)])?;
                }
                if let Some(text) = paste.take_if(|_| sequence == PASTE_END) {
                    send(Input::Paste(text.into_inner().map_err(|error| error.into_error())?));
                    sequence.clear();
                }
                continue;
            }
            match terminput::Event::parse_from(&sequence) {
                _ if sequence == PASTE_START => paste = Some(BufWriter::new(P::default())),
                // It is the key Esc only if nothing came with it.
                _ if sequence == [ESCAPE] && (index + 1 < count || count == READ_SIZE) => continue,
                Ok(None) if sequence.len() < LONGEST_SEQUENCE => continue,
                Ok(Some(event)) => {
                    terminput_crossterm::to_crossterm(event).map(Input::Event).into_iter().for_each(&mut *send)
                }
                _ => {}
            }
            sequence.clear();
        }
    }
    Ok(())
}

#[test]
fn a_paste_is_text_wherever_the_reads_cut_it() {
    let bytes = b"\x1b[A\x1b\x1b[200~q\x1b[B\x1b\x1b[201\x1b[201~\xc3\xa9\x1b";
    // A cut straight after the escape that starts a sequence would make it the key.
    for cut in (0..bytes.len()).filter(|cut| ![1, 5].contains(cut)) {
        let mut seen = Vec::new();
        let mut note = |input: Input<Vec<u8>>| match input {
            Input::Event(Event::Key(key)) => seen.push(Ok(key.code)),
            Input::Event(other) => panic!("{other:?}"),
            Input::Paste(text) => seen.push(Err(text)),
        };
        decode(bytes[..cut].chain(&bytes[cut..]), &mut note).unwrap();
        let text = b"q\x1b[B\x1b\x1b[201".to_vec();
        assert_eq!(
            seen,
            [Ok(KeyCode::Up), Ok(KeyCode::Esc), Err(text), Ok(KeyCode::Char('é')), Ok(KeyCode::Esc)],
            "{cut}"
        );
    }
}
