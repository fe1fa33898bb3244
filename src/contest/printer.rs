//! Renders frames as text, and writes the text in large buffers.
//!
//! At first the calling thread does its own writing. Once that has proved slow, a second thread takes over, and writes
//! one buffer while the next is being filled.
//!
//! ```text
//! Printer --filled buffers--> writing thread --> output
//!    ^                              |
//!    +--------empty buffers---------+
//! ```

use crate::base::error::Result;
use crate::base::memory::{Budget, BudgetVec};
use crate::kernel::text::{Piece, RENDER_SLACK};
use crate::model::bitmap::Bitmap;
use crate::model::isa::Isa;
use crate::model::settings::Settings;
use std::io::{self, Write};
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread::ScopedJoinHandle;
use std::time::{Duration, Instant};

/// The bytes in one write. They are enough to make the system call cheap, and few enough to stay in the cache.
pub(super) const BUFFER_BYTES: usize = 512 << 10;
/// The most bytes that are rendered at a time. A smaller piece leaves less of a buffer unused, but costs more calls.
const PIECE_BYTES: usize = BUFFER_BYTES / 8;
/// The least number of buffers that may wait for the writing thread, memory allowing. The queue holds about one frame,
/// which keeps that thread busy while the next frame is being computed.
const SHORTEST_QUEUE: usize = 3;
/// The greatest number of buffers that may wait. With more, they would leave the cache before they were written.
const LONGEST_QUEUE: usize = 10;

/// The time spent on writing after which a second thread is started. A shorter job would not repay the cost of the
/// thread and its buffers.
const WORTH_A_THREAD: Duration = Duration::from_millis(2);

/// A buffer, and the number of bytes at its start that are to be written.
type FilledBuffer = (Vec<u8>, usize);

/// Some text that is ready to be written.
enum Text<'a> {
    /// Text that has just been rendered.
    Fresh(FilledBuffer),
    /// The text of a cycle. It takes no time to make, so nothing is gained by writing it on another thread.
    Repeated(&'a [u8]),
}

/// The cells of one frame.
pub(super) struct FrameCells<'a> {
    /// The cells that differ from the background.
    pub stored: &'a Bitmap,
    /// Whether the background is alive, so that the live cells are those that are not set in `stored`.
    pub inverted: bool,
}

/// Renders frames into a buffer, and sends the buffer to be written whenever it is full.
pub(super) struct Printer<'a> {
    isa: Isa,
    buffer: Vec<u8>,
    /// The number of bytes of `buffer` that hold text.
    filled: usize,
    /// Writes some text, or queues it for writing. It may return an empty buffer to be used again.
    send: &'a mut dyn FnMut(Text) -> io::Result<Option<Vec<u8>>>,
}

/// Calls `produce` with a printer that writes to `output`, and returns once all its text has been written.
/// `frame_bytes` is the length of one frame's text.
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
            // Besides the queue, one buffer is being filled and one is being written. As much memory again must stay
            // free, so that the engine can grow.
            let room = |queue: usize| {
                budget.claim(((queue + 2) * BUFFER_BYTES) as u64).ok().filter(|claim| budget.has_room(claim.bytes()))
            };
            let (queue, room) = [queue, 1].into_iter().find_map(|queue| Some((queue, room(queue)?)))?;
            let (filled_buffers, inbox) = sync_channel(queue);
            let (outbox, empty_buffers) = sync_channel(2 * queue);
            let thread = std::thread::Builder::new().spawn_scoped(scope, move || {
                let _room = room;
                write_buffers(inbox, &outbox, write)
            });
            thread.ok().map(|handle| WritingThread { filled_buffers, empty_buffers, handle })
        };
        let (mut writer, mut spent) = (None, Duration::ZERO);
        let mut send = |text: Text| {
            let filled = match text {
                Text::Fresh(filled) => filled,
                Text::Repeated(text) => {
                    writer.take().map_or(Ok(()), WritingThread::finish)?;
                    return lock().write_all(text).map(|()| None);
                }
            };
            if in_background && writer.is_none() && spent > WORTH_A_THREAD {
                writer = start();
            }
            let Some(WritingThread { filled_buffers, empty_buffers, .. }) = &writer else {
                let started = Instant::now();
                return write(filled).map(Some).inspect(|_| spent += started.elapsed());
            };
            filled_buffers.send(filled).map_err(|_| io::Error::other("the writer has stopped"))?;
            Ok(empty_buffers.try_recv().ok())
        };
        let mut printer = Printer { isa: settings.isa, buffer: Vec::new(), filled: 0, send: &mut send };
        // Flush even if `produce` has failed, since the frames that it did print are whole.
        let (produced, flushed) = (produce(&mut printer), printer.flush());
        // An error from the writing thread is reported first, since it is the cause of any error from `produce`.
        writer.map_or(Ok(()), WritingThread::finish)?;
        flushed.and_then(|()| Ok(lock().flush()?)).and(produced)
    })
}

/// The thread that writes in the background, and the channels to and from it.
struct WritingThread<'scope> {
    filled_buffers: SyncSender<FilledBuffer>,
    empty_buffers: Receiver<Vec<u8>>,
    handle: ScopedJoinHandle<'scope, io::Result<()>>,
}

impl WritingThread<'_> {
    /// Waits until the thread has written all that it was sent, and returns its error if it had one.
    fn finish(self) -> io::Result<()> {
        drop(self.filled_buffers);
        self.handle.join().expect("no writer panics")
    }
}

/// Runs the writing thread, which writes each filled buffer and then offers it back for reuse.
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
    /// Prints one frame. Its text may stay in the buffer until later.
    pub fn print_frame(&mut self, FrameCells { stored, inverted }: FrameCells) -> Result<()> {
        for piece in Piece::all(stored, PIECE_BYTES) {
            if self.filled + piece.bytes() > BUFFER_BYTES {
                self.flush()?;
            }
            let end = self.filled + piece.bytes();
            if self.buffer.len() < end + RENDER_SLACK {
                if self.buffer.is_empty() {
                    self.buffer.reserve_exact(BUFFER_BYTES + RENDER_SLACK);
                    crate::base::os::prefault(&mut self.buffer, (stored.width() + 1) * stored.height());
                }
                self.buffer.resize(end + RENDER_SLACK, 0);
            }
            piece.render(self.isa, inverted, &mut self.buffer[self.filled..]);
            self.filled = end;
        }
        Ok(())
    }

    /// Appends a frame to `text` instead of printing it.
    pub fn render(&self, FrameCells { stored, inverted }: FrameCells, text: &mut BudgetVec<u8>) -> Result<()> {
        for piece in Piece::all(stored, BUFFER_BYTES) {
            let (start, end) = (text.len(), text.len() + piece.bytes());
            text.reserve(piece.bytes() + RENDER_SLACK)?.resize(end + RENDER_SLACK, 0);
            piece.render(self.isa, inverted, &mut text[start..]);
            text.as_vec().truncate(end);
        }
        Ok(())
    }

    /// Prints `frames` frames by repeating `cycle`, which is the text of a whole number of frames. `report` is called
    /// after each write with the number of frames printed so far, and may fail to stop the printing.
    pub fn repeat(
        &mut self,
        cycle: &[u8],
        frame_bytes: usize,
        frames: u64,
        mut report: impl FnMut(u64) -> Result<()>,
    ) -> Result<()> {
        self.flush()?;
        // A short cycle is copied until it fills a buffer, which saves system calls.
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

    /// Sends the text in the buffer to be written.
    fn flush(&mut self) -> Result<()> {
        if self.filled > 0 {
            let filled = (std::mem::take(&mut self.buffer), std::mem::take(&mut self.filled));
            self.buffer = (self.send)(Text::Fresh(filled))?.unwrap_or_default();
        }
        Ok(())
    }
}
