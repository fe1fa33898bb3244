//! Who may use a workspace now, and how Ctrl-C and `fork` get a word in.
//!
//! Threads queue for a workspace, and each works in its *turn* without the GIL. So an interrupt stops only the work that
//! it was meant for. The queue changes only under the GIL, and `fork` holds that, so a child never finds it locked.
//!
//! Python handles signals only on its main thread. Work that has not ended after a moment therefore stops, and is taken up
//! again on a thread of its own while the caller listens. It also stops, and is taken up again, for a fork, and for a
//! signal handler that wants the workspace.

use crate::errors::exception;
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

/// How long signals may wait at first. As much work may be lost, once.
const MOMENT: Duration = Duration::from_millis(100);
/// How often a thread that waits looks for them.
const PULSE: Duration = Duration::from_millis(10);

/// What a workspace's turns have in common.
pub struct Desk {
    interrupt: Interrupt,
    is_busy: AtomicBool,
}

struct Queue {
    /// In order, for all workspaces. The first for each has its turn.
    tickets: Vec<(Arc<Desk>, Thread)>,
    /// No work starts while any thread is about to fork.
    forks: usize,
}

static QUEUE: Mutex<Queue> = Mutex::new(Queue { tickets: Vec::new(), forks: 0 });

fn queue(_gil: Python<'_>) -> MutexGuard<'static, Queue> {
    QUEUE.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Queue {
    fn first_at(&self, desk: &Arc<Desk>) -> Option<&Thread> {
        self.tickets.iter().find(|(own, _)| Arc::ptr_eq(own, desk)).map(|(_, thread)| thread)
    }
}

impl Desk {
    pub fn new(interrupt: &Interrupt) -> Arc<Self> {
        Arc::new(Self { interrupt: interrupt.clone(), is_busy: false.into() })
    }

    /// Does work that no interrupt stops.
    pub fn work<T: Send>(self: &Arc<Self>, py: Python, work: impl FnOnce() -> T + Send) -> PyResult<T> {
        let _turn = Turn::take(py, self)?;
        py.detach(|| guarded(work))
    }

    /// Does work that an interrupt stops, and that can then be called again. Unless it `may_be_short`, it has a thread of
    /// its own from the start, and so is not stopped for that.
    pub fn run<T: Send>(
        self: &Arc<Self>,
        py: Python,
        mut may_be_short: bool,
        mut work: impl FnMut() -> lifeleap::Result<T> + Send,
    ) -> PyResult<T> {
        loop {
            let turn = Turn::take(py, self)?;
            let outcome = if std::mem::take(&mut may_be_short) {
                self.interrupt.trigger_after(MOMENT);
                py.detach(|| guarded(&mut work))
            } else {
                turn.work_aside(&mut work)
            };
            drop(turn);
            match outcome? {
                Err(Error::Interrupted) => py.check_signals()?,
                outcome => return outcome.map_err(exception),
            }
        }
    }
}

/// A panic leaves every pattern as it was, so the caller may go on.
fn guarded<T>(work: impl FnOnce() -> T) -> PyResult<T> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
        PyRuntimeError::new_err(format!("a fault in lifeleap: {}", cause.unwrap_or("it panicked")))
    })
}

/// A place in the queue, until it is dropped.
struct Turn<'a> {
    py: Python<'a>,
    desk: &'a Arc<Desk>,
    thread: Thread,
    has_come: bool,
}

impl<'a> Turn<'a> {
    /// Waits for it, unless a signal handler raises.
    fn take(py: Python<'a>, desk: &'a Arc<Desk>) -> PyResult<Self> {
        let mut turn = Self { py, desk, thread: thread::current(), has_come: false };
        queue(py).tickets.push((Arc::clone(desk), turn.thread.clone()));
        while !turn.may_start() {
            py.detach(|| thread::park_timeout(PULSE));
            py.check_signals()?;
        }
        desk.interrupt.reset();
        desk.is_busy.store(true, Release);
        turn.has_come = true;
        Ok(turn)
    }

    fn may_start(&self) -> bool {
        let queue = queue(self.py);
        if queue.forks > 0 || queue.first_at(self.desk).is_some_and(|first| first.id() != self.thread.id()) {
            return false;
        }
        // If it is busy in this thread's turn, then this is a signal handler, and the work that it came upon must give way.
        let is_busy = self.desk.is_busy.load(Acquire);
        if is_busy {
            self.desk.interrupt.trigger();
        }
        !is_busy
    }

    fn work_aside<T: Send>(&self, work: &mut (impl FnMut() -> T + Send)) -> PyResult<T> {
        let (Self { py, desk, thread: caller, .. }, is_over) = (self, AtomicBool::new(false));
        let outcome = thread::scope(|scope| {
            let worker = thread::Builder::new().spawn_scoped(scope, || {
                let outcome = guarded(&mut *work);
                is_over.store(true, Release);
                desk.is_busy.store(false, Release);
                caller.unpark();
                outcome
            });
            let (worker, mut heard) = (worker.ok()?, Ok(()));
            while heard.is_ok() && !is_over.load(Acquire) {
                py.detach(|| thread::park_timeout(PULSE));
                heard = py.check_signals();
            }
            desk.interrupt.trigger();
            let outcome = py.detach(|| worker.join()).expect("its panics are caught");
            Some(heard.and(outcome))
        });
        // If the system refuses a thread, signals must wait.
        outcome.unwrap_or_else(|| py.detach(|| guarded(work)))
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        if self.has_come {
            self.desk.is_busy.store(false, Release);
        }
        let mut queue = queue(self.py);
        let is_own = |(desk, thread): &(_, Thread)| Arc::ptr_eq(desk, self.desk) && thread.id() == self.thread.id();
        if let Some(own) = queue.tickets.iter().rposition(is_own) {
            queue.tickets.remove(own);
        }
        queue.first_at(self.desk).into_iter().for_each(Thread::unpark);
    }
}

/// A child has only the thread that forked, so no other may be in the middle of changing a store.
#[pyfunction]
fn stop_all_work(py: Python) {
    queue(py).forks += 1;
    let stop = |(desk, _): &&(Arc<Desk>, _)| desk.is_busy.load(Acquire).then(|| desk.interrupt.trigger()).is_some();
    while queue(py).tickets.iter().filter(stop).count() > 0 {
        py.detach(|| thread::sleep(PULSE / 10));
    }
}

#[pyfunction]
fn go_on_in_parent(py: Python) {
    let mut queue = queue(py);
    queue.forks = queue.forks.saturating_sub(1);
}

#[pyfunction]
fn go_on_in_child(py: Python) {
    let mut queue = queue(py);
    queue.forks = 0;
    queue.tickets.retain(|(_, owner)| owner.id() == thread::current().id());
}

pub fn prepare_for_forks(module: &Bound<PyModule>) -> PyResult<()> {
    let Some(register) = module.py().import("os")?.getattr_opt("register_at_fork")? else { return Ok(()) };
    let hooks = [
        ("before", wrap_pyfunction!(stop_all_work, module)?),
        ("after_in_parent", wrap_pyfunction!(go_on_in_parent, module)?),
        ("after_in_child", wrap_pyfunction!(go_on_in_child, module)?),
    ];
    register.call((), Some(&hooks.into_py_dict(module.py())?)).map(drop)
}
