//! Operations on files and pipes that are particular to Linux.
#![allow(unsafe_code)]

use rustix::fs::{
    AtFlags, CWD, FallocateFlags, Mode, OFlags, XattrFlags, fallocate, fcntl_getfl, fgetxattr, flistxattr,
    fremovexattr, fsetxattr, linkat,
};
use std::fs::File;
use std::io::{self, Seek};
use std::os::fd::{AsRawFd, BorrowedFd};
use std::path::Path;

/// Linux's limit on the bytes of an extended attribute's value, and on those of a file's list of attribute names.
const LONGEST_ATTRIBUTE: usize = 64 << 10;

/// Enlarges the buffer of a pipe, so that large writes go faster. Returns false if `file` is not a pipe, or if the
/// request is refused.
pub(crate) fn widen_pipe(file: &File) -> bool {
    const PIPE_BYTES: usize = 1 << 20;
    rustix::pipe::fcntl_setpipe_size(file, PIPE_BYTES).is_ok()
}

/// Reserves disk space for the next `bytes` bytes of `file`. A failure is ignored, since it only costs speed.
pub(crate) fn reserve_disk(mut file: &File, bytes: u64) {
    if let Ok(position) = file.stream_position() {
        let _ = fallocate(file, FallocateFlags::KEEP_SIZE, position, bytes);
    }
}

/// Opens a name such as `/proc/123/fd/1` for writing, so that new output follows what has been written already. A
/// descriptor of this process is duplicated, since opening it again would give it a separate position in the file.
pub(crate) fn open_descriptor(link: &Path) -> io::Result<File> {
    link.symlink_metadata()?;
    let is_ours = Path::new("/proc/self").canonicalize().is_ok_and(|own| link.starts_with(own));
    let Some(number) = link.file_name().and_then(|name| name.to_str()?.parse().ok()).filter(|_| is_ours) else {
        return File::options().append(true).open(link);
    };
    // SAFETY: the descriptor's link existed just above, so it is open. It is borrowed only to be duplicated, which is
    // what the caller named it for.
    let copy = unsafe { BorrowedFd::borrow_raw(number) }.try_clone_to_owned()?;
    if !fcntl_getfl(&copy)?.intersects(OFlags::WRONLY | OFlags::RDWR) {
        return Err(io::Error::other("it is open only for reading"));
    }
    Ok(copy.into())
}

/// Returns the path under `/proc` that refers to an open file.
fn proc_path(file: &File) -> String {
    format!("/proc/self/fd/{}", file.as_raw_fd())
}

/// Creates a file in `directory` that has no name until [`name_file`] gives it one. Returns `None` if the file system
/// cannot do that, or if `/proc`, through which the file would be named, is missing.
pub(crate) fn nameless_file(directory: &Path) -> Option<File> {
    let flags = OFlags::TMPFILE | OFlags::RDWR | OFlags::CLOEXEC;
    let file = File::from(rustix::fs::open(directory, flags, Mode::from_raw_mode(0o666)).ok()?);
    Path::new(&proc_path(&file)).exists().then_some(file)
}

/// Gives a name to a file that [`nameless_file`] created.
pub(crate) fn name_file(file: &File, name: &Path) -> io::Result<()> {
    Ok(linkat(CWD, proc_path(file), CWD, name, AtFlags::SYMLINK_FOLLOW)?)
}

/// Copies a file's extended attributes, which include its access control list.
pub(crate) fn copy_attributes(from: &File, to: &File) -> io::Result<()> {
    let (mut names, mut value) = (vec![0; LONGEST_ATTRIBUTE], vec![0; LONGEST_ATTRIBUTE]);
    // The new file may have inherited an access control list from its directory.
    let _ = fremovexattr(to, "system.posix_acl_access");
    let listed = flistxattr(from, &mut names[..]).unwrap_or(0);
    // Security labels are left out, since the operating system gives a new file its own.
    for name in
        names[..listed].split(|&byte| byte == 0).filter(|name| !name.is_empty() && !name.starts_with(b"security."))
    {
        let length = fgetxattr(from, name, &mut value[..])?;
        fsetxattr(to, name, &value[..length], XattrFlags::empty())?;
    }
    Ok(())
}
