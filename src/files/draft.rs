//! The temporary file that holds a file's new contents until they are complete.

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::path::Path;

use tempfile::{Builder, TempPath};

const PREFIX: &str = ".mcplumb-";
const RANDOM_CHARACTERS: usize = 6;

/// Whether `name` is that of a draft, which a run that was killed may have left behind.
pub fn is_draft(name: &OsStr) -> bool {
    let random = name.to_str().and_then(|name| name.strip_prefix(PREFIX));
    random.is_some_and(|random| {
        random.len() == RANDOM_CHARACTERS && random.bytes().all(|it| it.is_ascii_alphanumeric())
    })
}

/// Is deleted when dropped. Where the file system allows it, a draft has no name until it is
/// complete, so that it also disappears when the process is killed.
pub struct Draft {
    file: File,
    name: Option<TempPath>,
}

impl Draft {
    pub fn new(folder: &Path, is_private: bool) -> io::Result<Self> {
        let mode = if is_private { 0o600 } else { 0o666 };
        if let Ok(file) = unnamed::create(folder, mode) {
            return Ok(Self { file, name: None });
        }
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, mode);
        let create = |path: &Path| options.write(true).create_new(true).open(path);
        let (file, name) = with_new_name(folder, create)?;
        Ok(Self { file, name: Some(name) })
    }

    pub fn file(&self) -> &File {
        &self.file
    }

    pub fn name(&self) -> Option<&Path> {
        self.name.as_deref()
    }

    pub fn rename_to(self, target: &Path) -> io::Result<()> {
        let folder = target.parent().unwrap_or(target);
        let name = match self.name {
            Some(name) => name,
            None => with_new_name(folder, |name| unnamed::link(&self.file, name))?.1,
        };
        drop(self.file);
        Ok(name.persist(target)?)
    }
}

fn with_new_name<T>(
    folder: &Path,
    create: impl FnMut(&Path) -> io::Result<T>,
) -> io::Result<(T, TempPath)> {
    match Builder::new().prefix(PREFIX).rand_bytes(RANDOM_CHARACTERS).make_in(folder, create) {
        Ok(created) => Ok(created.into_parts()),
        Err(error) => {
            let cause = error.kind();
            Err(io::Error::new(cause, format!("no file can be created in its folder: {cause}")))
        }
    }
}

#[cfg(target_os = "linux")]
mod unnamed {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, OFlags, linkat, open};

    use super::{File, Path, io};

    const DESCRIPTORS: &str = "/proc/self/fd";

    pub fn create(folder: &Path, mode: u32) -> io::Result<File> {
        // Without this folder the file could never be given a name.
        Path::new(DESCRIPTORS).metadata()?;
        Ok(open(folder, OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC, mode.into())?.into())
    }

    pub fn link(file: &File, name: &Path) -> io::Result<()> {
        let descriptor = format!("{DESCRIPTORS}/{}", file.as_raw_fd());
        Ok(linkat(CWD, descriptor, CWD, name, AtFlags::SYMLINK_FOLLOW)?)
    }
}

#[cfg(not(target_os = "linux"))]
mod unnamed {
    use super::{File, Path, io};

    pub fn create(_: &Path, _: u32) -> io::Result<File> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
