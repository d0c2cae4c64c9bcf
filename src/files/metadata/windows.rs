use std::fs::{File, Metadata};
use std::io;
use std::os::windows::ffi::OsStrExt;
use std::path::Path;

use windows_sys::Win32::Security::{DACL_SECURITY_INFORMATION, GetFileSecurityW, SetFileSecurityW};

/// An access list has at most 64 KiB, and a descriptor adds a small header.
const DESCRIPTOR_BYTES: u32 = 65 << 10;

pub fn has_hard_links(file: &File) -> io::Result<bool> {
    Ok(winapi_util::file::information(file)?.number_of_links() > 1)
}

/// Gives the empty draft at `draft` the access list of the file at `path`.
#[allow(unsafe_code)]
pub fn prepare(path: &Path, draft: &Path) -> io::Result<()> {
    let [from, to] =
        [path, draft].map(|it| it.as_os_str().encode_wide().chain([0]).collect::<Vec<u16>>());
    let mut buffer = vec![0u64; DESCRIPTOR_BYTES as usize / size_of::<u64>()];
    let (descriptor, part) = (buffer.as_mut_ptr().cast(), DACL_SECURITY_INFORMATION);
    // SAFETY: both names end in NUL, and the buffer is aligned and has the stated size.
    let is_copied = unsafe {
        GetFileSecurityW(from.as_ptr(), part, descriptor, DESCRIPTOR_BYTES, &mut 0) != 0
            && SetFileSecurityW(to.as_ptr(), part, descriptor) != 0
    };
    if is_copied { Ok(()) } else { Err(io::Error::last_os_error()) }
}

pub fn copy(_: &Path, original: &Metadata, draft: &File) -> io::Result<()> {
    draft.set_permissions(original.permissions())
}

/// A new file gets its folder's access list, which in a user's profile is private.
pub fn make_private(_: &File) -> io::Result<()> {
    Ok(())
}
