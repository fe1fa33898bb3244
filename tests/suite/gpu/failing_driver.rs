//! A Vulkan driver that passes every call to Mesa's software driver, except that one function fails after some calls.
//!
//! `command.rs` compiles this file as a library of its own. It sets `FAILING` to three words: the function's name, the
//! number of calls that succeed, and the error's code. With the code 0, a call does nothing and reports success. An
//! optional fourth word is the number of calls that fail; without it, all the rest do.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::mem::transmute;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{LazyLock, OnceLock};

type Address = *const c_void;
type Finder = unsafe extern "C" fn(Address, *const c_char) -> Address;
/// Any function that is made to fail takes no more arguments than this, all of them in registers.
type Fallible = unsafe extern "C" fn(usize, usize, usize, usize, usize, usize) -> c_int;

const RTLD_NOW: c_int = 2;

static FAILING: LazyLock<(String, Range<u64>, c_int)> = LazyLock::new(|| {
    let words: Vec<_> = std::env::var("FAILING").unwrap().split(' ').map(String::from).collect();
    let first: u64 = words[1].parse().unwrap();
    let end = words.get(3).map_or(u64::MAX, |count| first + count.parse::<u64>().unwrap());
    (words[0].clone(), first..end, words[2].parse().unwrap())
});
static REAL_DEVICE_FINDER: OnceLock<Finder> = OnceLock::new();
static REAL_FUNCTION: OnceLock<Fallible> = OnceLock::new();

unsafe extern "C" {
    fn dlopen(name: *const c_char, flags: c_int) -> Address;
    fn dlsym(library: Address, name: *const c_char) -> Address;
}

fn from_mesa(name: &CStr) -> Address {
    // SAFETY: both names end in a zero.
    unsafe { dlsym(dlopen(c"libvulkan_lvp.so".as_ptr(), RTLD_NOW), name.as_ptr()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn vk_icdNegotiateLoaderICDInterfaceVersion(version: *mut u32) -> c_int {
    let real = from_mesa(c"vk_icdNegotiateLoaderICDInterfaceVersion");
    // SAFETY: Mesa's function of this name has the same signature as this one.
    unsafe { transmute::<Address, unsafe extern "C" fn(*mut u32) -> c_int>(real)(version) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn vk_icdGetInstanceProcAddr(instance: Address, name: *const c_char) -> Address {
    // SAFETY: Mesa's function of this name has the same signature as this one.
    unsafe { find(transmute::<Address, Finder>(from_mesa(c"vk_icdGetInstanceProcAddr")), instance, name) }
}

unsafe extern "C" fn find_for_device(device: Address, name: *const c_char) -> Address {
    // SAFETY: this function stands in for Mesa's `vkGetDeviceProcAddr`, and passes on its arguments.
    unsafe { find(*REAL_DEVICE_FINDER.get().unwrap(), device, name) }
}

/// Looks up `name` with Mesa's `finder`, but gives out stand-ins for the failing function and for the device's finder.
unsafe fn find(finder: Finder, owner: Address, name: *const c_char) -> Address {
    // SAFETY: the loader's arguments are passed on, and each function is kept as the type that its name says.
    unsafe {
        match (finder(owner, name), CStr::from_ptr(name).to_str().unwrap()) {
            (real, _) if real.is_null() => real,
            (real, "vkGetDeviceProcAddr") => {
                REAL_DEVICE_FINDER.get_or_init(|| transmute(real));
                find_for_device as Address
            }
            (real, name) if name.trim_end_matches("KHR") == FAILING.0 => {
                REAL_FUNCTION.get_or_init(|| transmute(real));
                fail_when_due as Address
            }
            (real, _) => real,
        }
    }
}

unsafe extern "C" fn fail_when_due(a: usize, b: usize, c: usize, d: usize, e: usize, f: usize) -> c_int {
    static CALLS: AtomicU64 = AtomicU64::new(0);
    if !FAILING.1.contains(&CALLS.fetch_add(1, Ordering::Relaxed)) {
        // SAFETY: this function stands in for the real one, and passes on its arguments.
        return unsafe { REAL_FUNCTION.get().unwrap()(a, b, c, d, e, f) };
    }
    if FAILING.2 != 0 {
        // A device that is really lost does no more work, so Mesa's is given time to finish.
        std::thread::sleep(std::time::Duration::from_millis(100));
    }
    FAILING.2
}
