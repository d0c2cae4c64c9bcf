use std::fs::{File, Metadata};
use std::io;
use std::path::Path;

pub fn has_hard_links(_: &Metadata) -> bool {
    false
}

pub fn copy(_: &Path, original: &Metadata, draft: &File) -> io::Result<()> {
    draft.set_permissions(original.permissions())
}

pub fn make_private(_: &File) -> io::Result<()> {
    Ok(())
}
