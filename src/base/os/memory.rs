//! Asks Linux how much memory there is, and advises it on how pages will be used.
#![allow(unsafe_code)]

use rustix::mm::{Advice, madvise};
use rustix::process::{Resource, getrlimit};
use std::fs::read_to_string;
use std::path::Path;
use std::sync::LazyLock;

/// Returns the bytes that this process could allocate, allowing for the limits of its cgroups. The figure is read once,
/// on the first call.
pub(crate) fn available_memory() -> u64 {
    static AVAILABLE: LazyLock<u64> = LazyLock::new(|| {
        let free = read_number(Path::new("/proc/meminfo"), "MemAvailable:").map(|kilobytes| kilobytes << 10);
        let cgroups = read_to_string("/proc/self/cgroup").unwrap_or_default();
        [free, cgroup_room(Path::new("/sys/fs/cgroup"), &cgroups)].into_iter().flatten().min().unwrap_or(4 << 30)
    });
    *AVAILABLE
}

/// Returns the lesser of `ulimit -v` and `ulimit -d` in bytes, if either is set.
pub(crate) fn address_limit() -> Option<u64> {
    static LIMIT: LazyLock<Option<u64>> =
        LazyLock::new(|| [Resource::As, Resource::Data].into_iter().filter_map(|kind| getrlimit(kind).current).min());
    *LIMIT
}

/// Makes the allocator return the pages of freed memory to the operating system.
pub(crate) fn trim_heap() {
    #[cfg(target_env = "gnu")]
    {
        // SAFETY: this is glibc's declaration, and the call changes nothing that is in use.
        unsafe extern "C" {
            safe fn malloc_trim(kept: usize) -> std::ffi::c_int;
        }
        malloc_trim(0);
    }
}

/// Returns the bytes of physical memory that this process occupies.
pub(crate) fn resident_bytes() -> Option<u64> {
    read_number(Path::new("/proc/self/status"), "VmRSS:").map(|kilobytes| kilobytes << 10)
}

/// Returns the number that follows `name` at the start of a line of `file`.
fn read_number(file: &Path, name: &str) -> Option<u64> {
    read_to_string(file).ok()?.lines().find_map(|line| line.strip_prefix(name)?.split_whitespace().next()?.parse().ok())
}

/// Returns the least free memory in any cgroup (version 1 or 2), from the process's own up to the root. `memberships`
/// is the text of `/proc/self/cgroup`. The file cache counts as free, but the pages of a tmpfs do not, since they
/// cannot be dropped.
fn cgroup_room(mount: &Path, memberships: &str) -> Option<u64> {
    let rooms = memberships.lines().filter_map(|line| {
        let (controllers, group) = line.split_once(':')?.1.split_once(":/")?;
        let (root, limits, used) = match controllers {
            // Above `memory.high` a process is slowed almost to a stop.
            "" => (mount.to_owned(), &["memory.max", "memory.high"][..], ["anon ", "shmem "]),
            _ if controllers.split(',').any(|controller| controller == "memory") => {
                // Controllers that are mounted together have one directory, usually with a link for each.
                let names = [controllers, "memory"].map(|name| mount.join(name));
                let root = names.into_iter().find(|root| root.is_dir())?;
                (root, &["memory.limit_in_bytes"][..], ["total_rss ", "total_shmem "])
            }
            _ => return None,
        };
        let room = |group: &Path| {
            let file = |name: &str| root.join(group).join(name);
            // Version 1 says "no limit" with a huge number. The usage is slow to read, so it is skipped in that case.
            let limit =
                limits.iter().filter_map(|name| read_number(&file(name), "")).min().filter(|&limit| limit < 1 << 60)?;
            Some(limit.saturating_sub(used.iter().filter_map(|name| read_number(&file("memory.stat"), name)).sum()))
        };
        Path::new(group).ancestors().filter_map(room).min()
    });
    rooms.min()
}

/// Returns the start and the length in bytes of the whole pages that lie inside a range of memory.
fn whole_pages(start: *mut u8, bytes: usize) -> (*mut std::ffi::c_void, usize) {
    let page = rustix::param::page_size();
    let skipped = start.addr().next_multiple_of(page) - start.addr();
    (start.wrapping_add(skipped).cast(), bytes.saturating_sub(skipped) / page * page)
}

/// Asks for a range of memory to be backed by huge pages, so that random access misses the TLB less often.
pub(crate) fn advise_huge_pages(start: *mut u8, bytes: usize) {
    let (start, bytes) = whole_pages(start, bytes);
    // SAFETY: this advice changes no memory's contents, whatever the range.
    let _ = unsafe { madvise(start, bytes, Advice::LinuxHugepage) };
}

/// Undoes [`advise_huge_pages`]. Memory that the allocator hands out again would otherwise keep its last owner's
/// advice.
pub(crate) fn advise_small_pages(start: *mut u8, bytes: usize) {
    let (start, bytes) = whole_pages(start, bytes);
    // SAFETY: this advice changes no memory's contents, whatever the range.
    let _ = unsafe { madvise(start, bytes, Advice::LinuxNoHugepage) };
}

/// Maps the pages for the next `length` items of `vector`, as far as its capacity goes. One call is much quicker than a
/// page fault for each page.
pub(crate) fn prefault<T>(vector: &mut Vec<T>, length: usize) {
    const LEAST_BYTES_WORTH_A_CALL: usize = 64 << 10;
    let spare = vector.spare_capacity_mut();
    let (start, bytes) = (spare.as_mut_ptr().cast(), length.min(spare.len()) * size_of::<T>());
    if bytes >= LEAST_BYTES_WORTH_A_CALL {
        advise_huge_pages(start, bytes);
        let (start, bytes) = whole_pages(start, bytes);
        // SAFETY: this advice changes no memory's contents.
        let _ = unsafe { madvise(start, bytes, Advice::LinuxPopulateWrite) };
    }
}

/// Returns the pages of a range to the operating system, until they are next written.
///
/// # Safety
/// The caller must own the range, and must not need its contents.
pub(crate) unsafe fn release_pages(start: *mut u8, bytes: usize) {
    let (start, bytes) = whole_pages(start, bytes);
    // SAFETY: the pages lie inside the caller's range.
    let _ = unsafe { madvise(start, bytes, Advice::LinuxDontNeed) };
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tightest_enclosing_cgroup_sets_the_room() {
        let mount = tempfile::tempdir().unwrap();
        for (file, text) in [
            ("a/memory.max", "1000\n"),
            ("a/memory.stat", "anon 200\nfile 600\nshmem 100\n"),
            ("a/b/memory.max", "max\n"),
            ("memory/c/memory.limit_in_bytes", "550\n"),
            ("memory/c/memory.stat", "total_cache 90\ntotal_rss 20\ntotal_shmem 30\n"),
            ("a/d/memory.max", "max\n"),
            ("a/d/memory.high", "400\n"),
            ("cpu,memory/e/memory.limit_in_bytes", "600\n"),
        ] {
            let path = mount.path().join(file);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        assert_eq!(cgroup_room(mount.path(), "0::/a/b\n"), Some(700));
        assert_eq!(cgroup_room(mount.path(), "5:cpu:/a\n4:memory:/c\n"), Some(500));
        assert_eq!(cgroup_room(mount.path(), "0::/a/d\n"), Some(400));
        assert_eq!(cgroup_room(mount.path(), "4:cpu,memory:/e\n"), Some(600));
        assert_eq!(cgroup_room(mount.path(), "4:memory,pids:/c\n"), Some(500));
        assert_eq!(cgroup_room(mount.path(), "0::/\n"), None);
    }
}
