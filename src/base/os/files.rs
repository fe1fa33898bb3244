//! What Linux can do with files.
#![allow(unsafe_code)]

use rustix::fs::{
    AtFlags, CWD, FallocateFlags, Mode, OFlags, XattrFlags, fallocate, fcntl_getfl, fgetxattr, flistxattr,
    fremovexattr, fsetxattr, linkat,
};
use std::fs::File;
use std::io::{self, Seek};
use std::os::fd::{AsRawFd, BorrowedFd};
use std::path::Path;

/// Linux allows no longer list of extended attributes, and no longer value.
const LONGEST_ATTRIBUTE: usize = 64 << 10;

/// Makes a pipe quicker at taking much. False if it is none.
pub(crate) fn widen_pipe(file: &File) -> bool {
    const PIPE_BYTES: usize = 1 << 20;
    rustix::pipe::fcntl_setpipe_size(file, PIPE_BYTES).is_ok()
}

/// Claims the disk space for the next `bytes` of a file. Failure only costs speed.
pub(crate) fn reserve_disk(mut file: &File, bytes: u64) {
    if let Ok(position) = file.stream_position() {
        let _ = fallocate(file, FallocateFlags::KEEP_SIZE, position, bytes);
    }
}

/// Opens a name such as `/proc/123/fd/1` so that what is written follows what has been. One of our own descriptors is
/// copied, since opening it again would give it a position of its own.
pub(crate) fn open_descriptor(link: &Path) -> io::Result<File> {
    link.symlink_metadata()?;
    let is_ours = Path::new("/proc/self").canonicalize().is_ok_and(|own| link.starts_with(own));
    let Some(number) = link.file_name().and_then(|name| name.to_str()?.parse().ok()).filter(|_| is_ours) else {
        return File::options().append(true).open(link);
    };
    // SAFETY: it has just been seen to be open, it is borrowed only to be copied, and the caller has named it for that.
    let copy = unsafe { BorrowedFd::borrow_raw(number) }.try_clone_to_owned()?;
    if !fcntl_getfl(&copy)?.intersects(OFlags::WRONLY | OFlags::RDWR) {
        return Err(io::Error::other("it is open only for reading"));
    }
    Ok(copy.into())
}

fn own_name(file: &File) -> String {
    format!("/proc/self/fd/{}", file.as_raw_fd())
}

/// A new file in a directory, which has no name until [`name_file`] gives it one. Not every file system can make one.
pub(crate) fn nameless_file(directory: &Path) -> Option<File> {
    let flags = OFlags::TMPFILE | OFlags::RDWR | OFlags::CLOEXEC;
    let file = File::from(rustix::fs::open(directory, flags, Mode::from_raw_mode(0o666)).ok()?);
    Path::new(&own_name(&file)).exists().then_some(file)
}

pub(crate) fn name_file(file: &File, name: &Path) -> io::Result<()> {
    Ok(linkat(CWD, own_name(file), CWD, name, AtFlags::SYMLINK_FOLLOW)?)
}

/// Copies the extended attributes, among which are access lists.
pub(crate) fn copy_attributes(from: &File, to: &File) -> io::Result<()> {
    let (mut names, mut value) = (vec![0; LONGEST_ATTRIBUTE], vec![0; LONGEST_ATTRIBUTE]);
    // The new file may have had one from its directory.
    let _ = fremovexattr(to, "system.posix_acl_access");
    let listed = flistxattr(from, &mut names[..]).unwrap_or(0);
    // The system labels a new file by itself.
    for name in
        names[..listed].split(|&byte| byte == 0).filter(|name| !name.is_empty() && !name.starts_with(b"security."))
    {
        let length = fgetxattr(from, name, &mut value[..])?;
        fsetxattr(to, name, &value[..length], XattrFlags::empty())?;
    }
    Ok(())
}
