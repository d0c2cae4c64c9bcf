use std::ffi::OsString;
use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::Path;

use xattr::{FileExt, XAttrs};

/// The kernel derives these attributes from a file's contents.
const CHECKSUMS: [&str; 2] = ["security.ima", "security.evm"];

pub fn has_hard_links(file: &File) -> io::Result<bool> {
    Ok(file.metadata()?.nlink() > 1)
}

/// Gives the empty draft at `draft` whatever [`copy`] cannot give it later.
pub fn prepare(path: &Path, draft: &Path) -> io::Result<()> {
    // On macOS an access list is not an attribute, but a copy of the file keeps it.
    if cfg!(target_os = "macos") {
        fs::copy(path, draft)?;
        File::create(draft)?;
    }
    Ok(())
}

/// Gives `draft` the owner, extended attributes and permissions of the file at `path`.
pub fn copy(path: &Path, original: &Metadata, draft: &File) -> io::Result<()> {
    let owner = |file: &Metadata| (file.uid(), file.gid());
    if owner(&draft.metadata()?) != owner(original) {
        fchown(draft, Some(original.uid()), Some(original.gid()))
            .map_err(|cause| cannot_keep("owner and group", cause))?;
    }
    // Linux keeps the access list in an attribute, and the draft may have inherited one.
    for name in [names(xattr::list(path))?, names(draft.list_xattr())?].concat() {
        let copy = || match xattr::get(path, &name)? {
            value if value == draft.get_xattr(&name)? => Ok(()),
            Some(value) => draft.set_xattr(&name, &value),
            None => draft.remove_xattr(&name),
        };
        copy().map_err(|cause| cannot_keep(&format!("attribute {}", name.display()), cause))?;
    }
    draft.set_permissions(original.permissions())
}

pub fn make_private(file: &File) -> io::Result<()> {
    file.set_permissions(Permissions::from_mode(0o600))
}

fn names(listed: io::Result<XAttrs>) -> io::Result<Vec<OsString>> {
    match listed {
        Ok(names) => Ok(names.filter(|name| CHECKSUMS.iter().all(|it| name != it)).collect()),
        Err(error) if error.kind() == ErrorKind::Unsupported => Ok(Vec::new()),
        Err(cause) => Err(cannot_keep("extended attributes", cause)),
    }
}

fn cannot_keep(what: &str, cause: io::Error) -> io::Error {
    io::Error::new(cause.kind(), format!("its {what} cannot be kept: {cause}"))
}
