//! Frames to text, in blocks. A second thread writes one block while the next is being made.

use crate::base::error::Result;
use crate::base::memory::{Budget, Buffer};
use crate::kernel::text::{Piece, RENDER_SLACK};
use crate::model::grid::Grid;
use crate::model::isa::Isa;
use crate::model::settings::Settings;
use std::io::{self, Write};
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread::ScopedJoinHandle;
use std::time::{Duration, Instant};

/// Bytes in a write: enough to make a system call cheap, few enough to stay in the cache.
pub(super) const BUFFER_BYTES: usize = 512 << 10;
/// A block is filled in pieces of up to this size.
const PIECE_BYTES: usize = BUFFER_BYTES / 8;
/// Blocks that may wait for the writer. A frame's worth keeps it busy while the next is stepped; more are colder.
const SHORTEST_QUEUE: usize = 3;
const LONGEST_QUEUE: usize = 10;

/// Time spent writing after which a thread, its buffers and the hand-overs will be repaid.
const WORTH_A_THREAD: Duration = Duration::from_millis(2);

/// The first so many bytes of a buffer.
type FilledBuffer = (Vec<u8>, usize);

enum Text<'a> {
    Fresh(FilledBuffer),
    /// It took no time to make, so nothing is gained by writing it in the background.
    Repeated(&'a [u8]),
}

/// The cells to print.
pub(super) struct FrameCells<'a> {
    pub stored: &'a Grid,
    /// Whether the literal cells are the others.
    pub inverted: bool,
}

pub(super) struct Printer<'a> {
    isa: Isa,
    buffer: Vec<u8>,
    filled: usize,
    /// It may give back a buffer that has been written.
    send: &'a mut dyn FnMut(Text) -> io::Result<Option<Vec<u8>>>,
}

/// Lets `produce` print frames of some size to `output`. A writing thread starts only once writing has proved slow.
pub(super) fn print(
    output: impl Write + Send,
    frame_bytes: u64,
    settings: &Settings,
    budget: &Budget,
    produce: impl FnOnce(&mut Printer) -> Result<()>,
) -> Result<()> {
    let queue = (frame_bytes as usize / BUFFER_BYTES).clamp(SHORTEST_QUEUE, LONGEST_QUEUE);
    let in_background = settings.threads.is_none_or(|threads| threads.get() > 1);
    let output = Mutex::new(output);
    let lock = || output.lock().expect("no writer panics");
    let write = |(text, length): FilledBuffer| lock().write_all(&text[..length]).map(|()| text);
    std::thread::scope(|scope| {
        let start = || {
            // One more block is being made, and one written. An engine must be able to grow beside them.
            let room = |queue: usize| {
                budget.claim(((queue + 2) * BUFFER_BYTES) as u64).ok().filter(|claim| budget.has_room(claim.bytes()))
            };
            let (queue, room) = [queue, 1].into_iter().find_map(|queue| Some((queue, room(queue)?)))?;
            let ((to_write, filled_buffers), (empty_buffers, buffers)) = (sync_channel(queue), sync_channel(2 * queue));
            let thread = std::thread::Builder::new().spawn_scoped(scope, move || {
                let _room = room;
                write_buffers(filled_buffers, &empty_buffers, write)
            });
            thread.ok().map(|thread| (to_write, buffers, thread))
        };
        let (mut writer, mut spent) = (None, Duration::ZERO);
        let mut send = |text: Text| {
            let filled = match text {
                Text::Fresh(filled) => filled,
                Text::Repeated(text) => {
                    writer.take().map_or(Ok(()), finish)?;
                    return lock().write_all(text).map(|()| None);
                }
            };
            if in_background && writer.is_none() && spent > WORTH_A_THREAD {
                writer = start();
            }
            let Some((to_write, buffers, _)) = &writer else {
                let started = Instant::now();
                return write(filled).map(Some).inspect(|_| spent += started.elapsed());
            };
            to_write.send(filled).map_err(|_| io::Error::other("the writer has stopped"))?;
            Ok(buffers.try_recv().ok())
        };
        let mut printer = Printer { isa: settings.isa, buffer: Vec::new(), filled: 0, send: &mut send };
        // The frames before a failure are whole.
        let (produced, flushed) = (produce(&mut printer), printer.flush());
        // If the writer failed, its error is the cause of the producer's.
        writer.map_or(Ok(()), finish)?;
        flushed.and_then(|()| Ok(lock().flush()?)).and(produced)
    })
}

/// Waits for all that has been sent to be written.
fn finish(
    (to_write, _, thread): (SyncSender<FilledBuffer>, Receiver<Vec<u8>>, ScopedJoinHandle<io::Result<()>>),
) -> io::Result<()> {
    drop(to_write);
    thread.join().expect("no writer panics")
}

fn write_buffers(
    filled_buffers: Receiver<FilledBuffer>,
    empty_buffers: &SyncSender<Vec<u8>>,
    write: impl Fn(FilledBuffer) -> io::Result<Vec<u8>>,
) -> io::Result<()> {
    for filled in filled_buffers {
        let _ = empty_buffers.try_send(write(filled)?);
    }
    Ok(())
}

impl Printer<'_> {
    pub fn print_frame(&mut self, FrameCells { stored, inverted }: FrameCells) -> Result<()> {
        for piece in Piece::all(stored, PIECE_BYTES) {
            if self.filled + piece.bytes() > BUFFER_BYTES {
                self.flush()?;
            }
            let end = self.filled + piece.bytes();
            if self.buffer.len() < end + RENDER_SLACK {
                if self.buffer.is_empty() {
                    self.buffer.reserve_exact(BUFFER_BYTES + RENDER_SLACK);
                    crate::base::os::make_present(&mut self.buffer, (stored.width() + 1) * stored.height());
                }
                self.buffer.resize(end + RENDER_SLACK, 0);
            }
            piece.render(self.isa, inverted, &mut self.buffer[self.filled..]);
            self.filled = end;
        }
        Ok(())
    }

    /// Appends a frame to `text` instead of printing it.
    pub fn render(&self, FrameCells { stored, inverted }: FrameCells, text: &mut Buffer<u8>) -> Result<()> {
        for piece in Piece::all(stored, BUFFER_BYTES) {
            let (start, end) = (text.len(), text.len() + piece.bytes());
            text.room_for(piece.bytes() + RENDER_SLACK)?.resize(end + RENDER_SLACK, 0);
            piece.render(self.isa, inverted, &mut text[start..]);
            text.as_vec().truncate(end);
        }
        Ok(())
    }

    /// Prints `frames` frames by going round and round `cycle`. `report` hears how many have been printed.
    pub fn repeat(
        &mut self,
        cycle: &[u8],
        frame_bytes: usize,
        frames: u64,
        mut report: impl FnMut(u64) -> Result<()>,
    ) -> Result<()> {
        self.flush()?;
        let copies = (BUFFER_BYTES / cycle.len().max(1)).min(frames as usize);
        let several = (copies > 1).then(|| cycle.repeat(copies));
        let cycle = several.as_deref().unwrap_or(cycle);
        let (frames_in_cycle, mut printed) = ((cycle.len() / frame_bytes) as u64, 0);
        while printed < frames {
            let count = frames_in_cycle.min(frames - printed);
            (self.send)(Text::Repeated(&cycle[..count as usize * frame_bytes]))?;
            printed += count;
            report(printed)?;
        }
        Ok(())
    }

    fn flush(&mut self) -> Result<()> {
        if self.filled > 0 {
            let filled = (std::mem::take(&mut self.buffer), std::mem::take(&mut self.filled));
            self.buffer = (self.send)(Text::Fresh(filled))?.unwrap_or_default();
        }
        Ok(())
    }
}
