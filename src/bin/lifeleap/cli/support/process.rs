//! Changes to the whole process, which a program may make but a library must not: signals, the allocator and the
//! environment. This is the command's only `unsafe` code, and all of it is calls to the system.
#![allow(unsafe_code)]

use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

/// Sets up glibc's allocator to keep within a memory limit. `is_capped` says whether `--max-memory` was given.
///
/// Under that cap or `ulimit -v`, all threads share one heap. The library gives freed memory back as it nears its
/// limit, and glibc does that fully only for the main thread's heap. Each other heap would also take 64 MiB of address
/// space.
///
/// Under the cap, a block that is large enough for a huge page also gets a mapping of its own. In the heap, the advice
/// to use huge pages would outlast the block.
pub fn tune_allocator(#[allow(unused_variables)] is_capped: bool) {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: the first call only fills in `limit`, and the others change only where later blocks come from.
    unsafe {
        let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        if is_capped || libc::getrlimit(libc::RLIMIT_AS, &mut limit) == 0 && limit.rlim_cur != libc::RLIM_INFINITY {
            libc::mallopt(libc::M_ARENA_MAX, 1);
        }
        if is_capped {
            libc::mallopt(libc::M_MMAP_THRESHOLD, 2 << 20);
            libc::mallopt(libc::M_TRIM_THRESHOLD, 2 << 20);
        }
    }
}

/// Turns off Mesa's layer that sorts the GPUs for a desktop, if there is no desktop. The layer would then only write
/// errors to standard error. This must be called before any thread is started.
pub fn silence_gpu_drivers() {
    if cfg!(all(feature = "gpu", target_os = "linux")) && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: there is no other thread yet that could be reading the environment.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
}

/// Ends the process at once with `code` if it is built for GPUs on Unix, and otherwise does nothing. A thread might
/// still be opening a GPU. Waiting for that thread can take seconds, and a normal exit would unload the driver while
/// the thread uses it.
pub fn exit_without_gpu_cleanup(#[allow(unused_variables)] code: u8) {
    #[cfg(all(feature = "gpu", unix))]
    // SAFETY: `_exit` only ends the process.
    unsafe {
        let _ = io::Write::flush(&mut io::stdout());
        libc::_exit(code.into())
    }
}

/// Makes Ctrl-C, a request to terminate or a hang-up set `flag`, unless the process was started to ignore that signal.
/// A second Ctrl-C or request to terminate ends the process at once.
#[cfg(unix)]
pub fn catch_interrupts(flag: &Arc<AtomicBool>) -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
    use signal_hook::low_level::{emulate_default_handler, register};
    use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

    /// Signals within this time count as one request. `timeout` signals a process and then its group, and a closing
    /// terminal does much the same.
    const SAME_REQUEST_MILLISECONDS: u64 = 500;
    /// When the first request came, in milliseconds after the handlers were installed.
    static FIRST: AtomicU64 = AtomicU64::new(u64::MAX);

    // With this signal caught, a write that passes `ulimit -f` fails as on a full disk, and does not end the process.
    signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::default())?;
    let started = std::time::Instant::now();
    for signal in [SIGINT, SIGTERM, SIGHUP].into_iter().filter(|&signal| !is_ignored(signal)) {
        let flag = Arc::clone(flag);
        let handler = move || {
            let now = started.elapsed().as_millis() as u64;
            if signal != SIGHUP && now.saturating_sub(FIRST.fetch_min(now, Relaxed)) > SAME_REQUEST_MILLISECONDS {
                let _ = emulate_default_handler(signal);
            }
            flag.store(true, Relaxed);
        };
        // SAFETY: the handler reads the clock, uses atomics and raises a signal, all of which a handler may do.
        unsafe { register(signal, handler) }?;
    }
    Ok(())
}

/// Returns whether the process ignores `signal`, as it may under `nohup` or in a script's background job.
#[cfg(unix)]
fn is_ignored(signal: std::ffi::c_int) -> bool {
    // SAFETY: all zeros are a valid `sigaction`, and with no new action the call only fills that in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}

/// Makes Ctrl-C set `flag`. A second Ctrl-C ends the process at once.
#[cfg(not(unix))]
pub fn catch_interrupts(flag: &Arc<AtomicBool>) -> io::Result<()> {
    signal_hook::flag::register_conditional_default(signal_hook::consts::SIGINT, Arc::clone(flag))?;
    signal_hook::flag::register(signal_hook::consts::SIGINT, Arc::clone(flag)).map(drop)
}
