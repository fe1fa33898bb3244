//! Lets Python's threads take turns at a workspace, while Ctrl-C and `fork` go on working.
//!
//! A *turn* is the time for which one thread holds a [`WorkspaceLock`]. Threads get their turns in the order in which
//! they asked, and release the GIL while they work. A workspace has only one [`Interrupt`], and the turns ensure that
//! it stops only the work that it was meant for.
//!
//! Python runs signal handlers only on its main thread, and only when asked to. So long work cannot stay on the
//! caller's thread, but starting a thread would cost more than most calls do. Work therefore starts on the caller's
//! thread, and is interrupted after [`CALLER_TIME_LIMIT`]. It is then resumed on a worker thread, while the caller
//! checks for signals. Work is also interrupted, and later resumed, when the process forks and when a signal handler
//! wants the workspace.
//!
//! The queue of threads is locked only by a thread that holds the GIL. A thread that forks holds the GIL too, so a
//! child process never inherits the queue in a locked state.

use crate::errors::exception;
use crate::thrashing::ThrashAlarm;
use lifeleap::{Error, Interrupt};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::types::IntoPyDict;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, Thread};
use std::time::Duration;

/// How long work may run on the caller's thread before it moves to a worker thread. A longer time starts fewer threads,
/// but makes Ctrl-C wait longer, and the move may lose as much work.
const CALLER_TIME_LIMIT: Duration = Duration::from_millis(100);
/// How often a waiting thread checks for signals. A shorter time answers Ctrl-C sooner, but takes the GIL more often.
const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// Gives one thread at a time the use of a workspace.
pub struct WorkspaceLock {
    /// The workspace's interrupt, which stops the work of the current turn.
    interrupt: Interrupt,
    /// Whether some work is using the workspace at this moment.
    is_busy: AtomicBool,
    alarm: ThrashAlarm,
}

/// The threads that have a turn or are waiting for one, at all the workspaces of the process.
struct Queue {
    /// Each thread with the lock that it wants, in the order of asking. The first thread for each lock has the turn.
    entries: Vec<(Arc<WorkspaceLock>, Thread)>,
    /// The number of threads that are about to fork. No work starts unless this is 0.
    pending_forks: usize,
}

static QUEUE: Mutex<Queue> = Mutex::new(Queue { entries: Vec::new(), pending_forks: 0 });

/// Locks the queue. The argument proves that the caller holds the GIL.
fn queue(_gil: Python<'_>) -> MutexGuard<'static, Queue> {
    QUEUE.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Queue {
    /// Returns the thread whose turn it is at `lock`, if any thread wants it.
    fn first_at(&self, lock: &Arc<WorkspaceLock>) -> Option<&Thread> {
        self.entries.iter().find(|(own, _)| Arc::ptr_eq(own, lock)).map(|(_, thread)| thread)
    }
}

impl WorkspaceLock {
    pub fn new(interrupt: &Interrupt, alarm: ThrashAlarm) -> Arc<Self> {
        Arc::new(Self { interrupt: interrupt.clone(), is_busy: false.into(), alarm })
    }

    /// Waits for a turn, and then does `work` on this thread without the GIL. Signals wait until it has finished.
    pub fn run_to_end<T: Send>(self: &Arc<Self>, py: Python, work: impl FnOnce() -> T + Send) -> PyResult<T> {
        let _turn = Turn::take(py, self)?;
        py.detach(|| catch_panic(work))
    }

    /// Does `work` without the GIL, in such a way that a signal handler can stop it by raising an exception.
    ///
    /// `work` must heed the workspace's interrupt. Whenever it is interrupted and no handler raises, it is called again
    /// in a new turn. If `starts_on_caller` is false, it runs on a worker thread from the start, and so is never
    /// interrupted merely to be moved there.
    pub fn run_interruptibly<T: Send>(
        self: &Arc<Self>,
        py: Python,
        mut starts_on_caller: bool,
        mut work: impl FnMut() -> lifeleap::Result<T> + Send,
    ) -> PyResult<T> {
        loop {
            let turn = Turn::take(py, self)?;
            let outcome = if std::mem::take(&mut starts_on_caller) {
                self.interrupt.trigger_after(CALLER_TIME_LIMIT);
                py.detach(|| catch_panic(&mut work))
            } else {
                turn.run_on_worker(&mut work)
            };
            drop(turn);
            match outcome? {
                Err(Error::Interrupted) => py.check_signals()?,
                outcome => return outcome.map_err(exception),
            }
        }
    }
}

/// Calls `work`, and turns a panic into a `RuntimeError`. A panic leaves every pattern as it was, so the caller may go
/// on.
fn catch_panic<T>(work: impl FnOnce() -> T) -> PyResult<T> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
        PyRuntimeError::new_err(format!("a fault in lifeleap: {}", cause.unwrap_or("it panicked")))
    })
}

/// A thread's place in the queue for a lock. Dropping it ends the turn, or gives up waiting for it.
struct Turn<'a> {
    py: Python<'a>,
    lock: &'a Arc<WorkspaceLock>,
    thread: Thread,
    /// Whether the wait is over.
    has_started: bool,
}

impl<'a> Turn<'a> {
    /// Joins the queue for `lock`, and waits for the turn. This fails if a signal handler raises an exception
    /// meanwhile.
    fn take(py: Python<'a>, lock: &'a Arc<WorkspaceLock>) -> PyResult<Self> {
        let mut turn = Self { py, lock, thread: thread::current(), has_started: false };
        queue(py).entries.push((Arc::clone(lock), turn.thread.clone()));
        while !turn.may_start() {
            py.detach(|| thread::park_timeout(POLL_INTERVAL));
            py.check_signals()?;
        }
        lock.interrupt.reset();
        lock.is_busy.store(true, Release);
        turn.has_started = true;
        Ok(turn)
    }

    /// Returns whether the turn has come and the workspace is free.
    fn may_start(&self) -> bool {
        let queue = queue(self.py);
        if queue.pending_forks > 0 || queue.first_at(self.lock).is_some_and(|first| first.id() != self.thread.id()) {
            return false;
        }
        // If this thread already has the turn and the workspace is busy, then a signal handler is asking, while the
        // thread's earlier work runs on a worker thread. That work is interrupted, and is resumed after the handler.
        let is_busy = self.lock.is_busy.load(Acquire);
        if is_busy {
            self.lock.interrupt.trigger();
        }
        !is_busy
    }

    /// Does `work` on a new thread, while this one checks for signals. If a handler raises an exception, the work is
    /// interrupted, and the exception is returned once the new thread has ended.
    fn run_on_worker<T: Send>(&self, work: &mut (impl FnMut() -> T + Send)) -> PyResult<T> {
        let (Self { py, lock, thread: caller, .. }, is_over) = (self, AtomicBool::new(false));
        let outcome = thread::scope(|scope| {
            let worker = thread::Builder::new().spawn_scoped(scope, || {
                let outcome = catch_panic(&mut *work);
                is_over.store(true, Release);
                lock.is_busy.store(false, Release);
                caller.unpark();
                outcome
            });
            let (worker, mut signals) = (worker.ok()?, Ok(()));
            while signals.is_ok() && !is_over.load(Acquire) {
                py.detach(|| thread::park_timeout(POLL_INTERVAL));
                signals = py.check_signals().and_then(|()| lock.alarm.warn_if_due(*py));
            }
            lock.interrupt.trigger();
            let outcome = py.detach(|| worker.join()).expect("its panics are caught");
            Some(signals.and(outcome))
        });
        // If the system refuses to start a thread, the work is done on this one, and signals must wait for it.
        outcome.unwrap_or_else(|| py.detach(|| catch_panic(work)))
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        if self.has_started {
            self.lock.is_busy.store(false, Release);
        }
        let mut queue = queue(self.py);
        let is_own = |(lock, thread): &(_, Thread)| Arc::ptr_eq(lock, self.lock) && thread.id() == self.thread.id();
        if let Some(own) = queue.entries.iter().rposition(is_own) {
            queue.entries.remove(own);
        }
        queue.first_at(self.lock).into_iter().for_each(Thread::unpark);
    }
}

/// Interrupts all work, and waits until it has stopped. A child process has only the thread that forked, so no other
/// thread may be in the middle of changing a store.
#[pyfunction]
fn before_fork(py: Python) {
    queue(py).pending_forks += 1;
    let stop =
        |(lock, _): &&(Arc<WorkspaceLock>, _)| lock.is_busy.load(Acquire).then(|| lock.interrupt.trigger()).is_some();
    while queue(py).entries.iter().filter(stop).count() > 0 {
        py.detach(|| thread::sleep(POLL_INTERVAL / 10));
    }
}

/// Lets the work that was stopped for a fork be resumed.
#[pyfunction]
fn after_fork_in_parent(py: Python) {
    let mut queue = queue(py);
    queue.pending_forks = queue.pending_forks.saturating_sub(1);
}

/// Takes out of the queue all the threads that the child process does not have.
#[pyfunction]
fn after_fork_in_child(py: Python) {
    let mut queue = queue(py);
    queue.pending_forks = 0;
    queue.entries.retain(|(_, owner)| owner.id() == thread::current().id());
}

/// Asks Python to call the three functions above around every fork, on systems that can fork.
pub fn register_fork_hooks(module: &Bound<PyModule>) -> PyResult<()> {
    let Some(register) = module.py().import("os")?.getattr_opt("register_at_fork")? else { return Ok(()) };
    let hooks = [
        ("before", wrap_pyfunction!(before_fork, module)?),
        ("after_in_parent", wrap_pyfunction!(after_fork_in_parent, module)?),
        ("after_in_child", wrap_pyfunction!(after_fork_in_child, module)?),
    ];
    register.call((), Some(&hooks.into_py_dict(module.py())?)).map(drop)
}

#[cfg(test)]
mod tests {
    use super::*;
    use lifeleap::Settings;

    #[test]
    fn a_panic_on_any_thread_is_a_runtime_error_and_leaves_the_workspace_usable() {
        let settings = Settings::default();
        let (lock, caller) = (WorkspaceLock::new(&settings.interrupt, ThrashAlarm::default()), thread::current().id());
        let glider = lifeleap::Workspace::new(&settings).adopt(&"bo$2bo$3o!".parse().unwrap()).unwrap();
        // The library calls this callback in the middle of a run, while it is using the workspace's store.
        let panic_in_run = |is_on_caller: bool| {
            assert_eq!(thread::current().id() == caller, is_on_caller);
            glider.clone().advance_with(8u32, |_| panic!("it was asked for"))
        };
        Python::initialize();
        Python::attach(|py| {
            let check = |error: PyErr| {
                assert_eq!(error.to_string(), "RuntimeError: a fault in lifeleap: it was asked for");
                let mut later = glider.clone();
                lock.run_to_end(py, || later.advance(4u32)).unwrap().unwrap();
                assert_eq!(later, glider.moved(1, 1).unwrap());
            };
            check(lock.run_to_end(py, || panic_in_run(true)).unwrap_err());
            for starts_on_caller in [true, false] {
                check(lock.run_interruptibly(py, starts_on_caller, || panic_in_run(starts_on_caller)).unwrap_err());
            }
        });
    }
}
