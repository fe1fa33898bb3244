//! Decoding keys, the mouse and pastes from the bytes that a Unix terminal sends.
//!
//! Most keys and all mouse events arrive as *escape sequences*, which `terminput` parses. Pasted text arrives between
//! two special sequences, which is called *bracketed paste*. crossterm could decode all this too, but it holds a whole
//! paste in memory, however long that is. Here a paste is streamed to a writer.

use super::input::Input;
use ratatui::crossterm::event::{Event, KeyCode};
use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Read, Write, stdin};

const ESCAPE: u8 = 0x1b;
const PASTE_START: &[u8] = b"\x1b[200~";
const PASTE_END: &[u8] = b"\x1b[201~";
/// The length at which an unfinished sequence is thrown away. No key or mouse event has a longer one.
const MAX_SEQUENCE_LENGTH: usize = 64;
/// The size of the buffer for one read. A terminal gives at least this many bytes at once if it has them, so a shorter
/// read shows that no more were waiting.
const READ_SIZE: usize = 1000;

/// Reads the terminal for ever, and passes each input to `send`. It returns only with an error, such as that the
/// terminal has been closed. If standard input is not the terminal, it reads `/dev/tty`.
pub fn listen<P: Write + Default>(mut send: impl FnMut(Input<P>)) -> io::Error {
    let terminal: Box<dyn Read> = match (!stdin().is_terminal()).then(|| File::open("/dev/tty")) {
        None => Box::new(stdin()),
        Some(Ok(terminal)) => Box::new(terminal),
        Some(Err(error)) => return error,
    };
    decode(terminal, &mut send).err().unwrap_or_else(|| io::Error::other("the terminal has been closed"))
}

/// Decodes the bytes of `terminal` until they end, and passes each input to `send`.
fn decode<P: Write + Default>(mut terminal: impl Read, send: &mut impl FnMut(Input<P>)) -> io::Result<()> {
    let (mut bytes, mut sequence, mut paste) = ([0; READ_SIZE], Vec::new(), None::<BufWriter<P>>);
    while let count @ 1.. = terminal.read(&mut bytes)? {
        for (index, &byte) in bytes[..count].iter().enumerate() {
            // An escape byte starts a new sequence. So if the last sequence was a lone escape byte, it was the Esc key.
            if byte == ESCAPE && paste.is_none() && std::mem::take(&mut sequence) == [ESCAPE] {
                send(Input::Event(Event::Key(KeyCode::Esc.into())));
            }
            sequence.push(byte);
            if let Some(text) = &mut paste {
                // In a paste every byte is text, except those that may turn out to be the start of `PASTE_END`.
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
                // An escape byte is the Esc key only if no more bytes arrived with it.
                _ if sequence == [ESCAPE] && (index + 1 < count || count == READ_SIZE) => continue,
                Ok(None) if sequence.len() < MAX_SEQUENCE_LENGTH => continue,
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
    // A read that ends just after a sequence's escape byte makes that byte the Esc key, so those cuts are left out.
    for cut in (0..bytes.len()).filter(|cut| ![1, 5].contains(cut)) {
        let mut seen = Vec::new();
        let mut record = |input: Input<Vec<u8>>| match input {
            Input::Event(Event::Key(key)) => seen.push(Ok(key.code)),
            Input::Event(other) => panic!("{other:?}"),
            Input::Paste(text) => seen.push(Err(text)),
        };
        decode(bytes[..cut].chain(&bytes[cut..]), &mut record).unwrap();
        let text = b"q\x1b[B\x1b\x1b[201".to_vec();
        assert_eq!(
            seen,
            [Ok(KeyCode::Up), Ok(KeyCode::Esc), Err(text), Ok(KeyCode::Char('é')), Ok(KeyCode::Esc)],
            "{cut}"
        );
    }
}
