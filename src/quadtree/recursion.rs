//! Enough stack for a recursion through a very high tree, whichever thread the library is called on.

use super::node::Level;

/// Any thread has stack for a recursion through this many levels, even in an unoptimised build.
pub(crate) const SAFE_LEVELS: Level = 128;
const BYTES_PER_LEVEL: usize = 8 << 10;

/// Runs a `recursion` that is `levels` deep. If that is more than is safe, it runs on a new thread with a larger stack.
pub(crate) fn descend<T: Send>(levels: Level, recursion: impl FnOnce() -> T + Send) -> T {
    let mut recursion = Some(recursion);
    let mut run = || recursion.take().map(|recursion| recursion());
    let on_thread = (levels > SAFE_LEVELS).then(|| {
        std::thread::scope(|scope| {
            let thread =
                std::thread::Builder::new().stack_size(levels as usize * BYTES_PER_LEVEL).spawn_scoped(scope, &mut run);
            thread.ok()?.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    });
    // If the system refuses a thread, the caller's stack will probably do.
    on_thread.flatten().or_else(run).expect("it has run once")
}
