//! Linux's memory figures and page advice.
#![allow(unsafe_code)]

use rustix::mm::{Advice, madvise};
use rustix::process::{Resource, getrlimit};
use std::fs::read_to_string;
use std::path::Path;
use std::sync::LazyLock;

/// The bytes that this process could take when first asked, under its cgroups' limits too.
pub(crate) fn available_memory() -> u64 {
    static AVAILABLE: LazyLock<u64> = LazyLock::new(|| {
        let free = field(Path::new("/proc/meminfo"), "MemAvailable:").map(|kilobytes| kilobytes << 10);
        let cgroups = read_to_string("/proc/self/cgroup").unwrap_or_default();
        [free, cgroup_room(Path::new("/sys/fs/cgroup"), &cgroups)].into_iter().flatten().min().unwrap_or(4 << 30)
    });
    *AVAILABLE
}

/// The lesser of `ulimit -v` and `ulimit -d`, if either is set.
pub(crate) fn address_limit() -> Option<u64> {
    static LIMIT: LazyLock<Option<u64>> =
        LazyLock::new(|| [Resource::As, Resource::Data].into_iter().filter_map(|kind| getrlimit(kind).current).min());
    *LIMIT
}

/// Makes the allocator give back the pages of what has been freed.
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

/// The memory that this process occupies now.
pub(crate) fn resident_bytes() -> Option<u64> {
    field(Path::new("/proc/self/status"), "VmRSS:").map(|kilobytes| kilobytes << 10)
}

/// The number after `name` on a line of a file.
fn field(file: &Path, name: &str) -> Option<u64> {
    read_to_string(file).ok()?.lines().find_map(|line| line.strip_prefix(name)?.split_whitespace().next()?.parse().ok())
}

/// The least room in any cgroup (version 1 or 2) from the process's own up to the root. File cache counts as room,
/// but not the pages of a tmpfs, which cannot be dropped.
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
            // Version 1 says "no limit" with a huge number. The use is slow to read, and is then not needed.
            let limit =
                limits.iter().filter_map(|name| field(&file(name), "")).min().filter(|&limit| limit < 1 << 60)?;
            Some(limit.saturating_sub(used.iter().filter_map(|name| field(&file("memory.stat"), name)).sum()))
        };
        Path::new(group).ancestors().filter_map(room).min()
    });
    rooms.min()
}

/// The whole pages inside a range.
fn whole_pages(start: *mut u8, bytes: usize) -> (*mut std::ffi::c_void, usize) {
    let page = rustix::param::page_size();
    let skipped = start.addr().next_multiple_of(page) - start.addr();
    (start.wrapping_add(skipped).cast(), bytes.saturating_sub(skipped) / page * page)
}

/// Asks for huge pages under a range, so that random access misses the TLB less.
pub(crate) fn advise_huge_pages(start: *mut u8, bytes: usize) {
    let (start, bytes) = whole_pages(start, bytes);
    // SAFETY: this advice changes no memory's contents, whatever the range.
    let _ = unsafe { madvise(start, bytes, Advice::LinuxHugepage) };
}

/// Takes that back. Memory that the allocator hands out again keeps the advice of its last owner.
pub(crate) fn advise_small_pages(start: *mut u8, bytes: usize) {
    let (start, bytes) = whole_pages(start, bytes);
    // SAFETY: this advice changes no memory's contents, whatever the range.
    let _ = unsafe { madvise(start, bytes, Advice::LinuxNoHugepage) };
}

/// Asks at once for the pages under a vector's next so many items, as far as it has room. That is much quicker than
/// one fault for each.
pub(crate) fn make_present<T>(vector: &mut Vec<T>, length: usize) {
    const WORTH_A_CALL: usize = 64 << 10;
    let spare = vector.spare_capacity_mut();
    let (start, bytes) = (spare.as_mut_ptr().cast(), length.min(spare.len()) * size_of::<T>());
    if bytes >= WORTH_A_CALL {
        advise_huge_pages(start, bytes);
        let (start, bytes) = whole_pages(start, bytes);
        // SAFETY: this advice changes no memory's contents.
        let _ = unsafe { madvise(start, bytes, Advice::LinuxPopulateWrite) };
    }
}

/// Gives a range's pages back to the system until they are next written.
///
/// # Safety
/// The caller owns the range and does not need its contents.
pub(crate) unsafe fn release(start: *mut u8, bytes: usize) {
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
