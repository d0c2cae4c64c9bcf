//! The write path of every command. A file gets all of its new contents or none of them.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::draft::Draft;
use super::metadata;
use super::writers::is_being_written;

/// Creates the file at `path`, or replaces its contents. See [`Replacement`].
pub fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    Replacement::begin(path, Access::Unchanged)?.finish(contents)
}

/// Like [`replace`], but afterwards only the file's owner may read it.
pub fn replace_private(path: &Path, contents: &[u8]) -> io::Result<()> {
    Replacement::begin(path, Access::OwnerOnly)?.finish(contents)
}

/// Like [`replace`], for a new file that can be made again. Waiting for the disk would take longer
/// than generating it, and a power failure can lose nothing that was there.
pub(super) fn create_unsynced(path: &Path, contents: &[u8]) -> io::Result<()> {
    let mut replacement = Replacement::begin(path, Access::Unchanged)?;
    replacement.needs_sync = replacement.original.is_some();
    replacement.finish(contents)
}

/// Who may read a file once it is written.
#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    /// Whoever could read it before. A new file gets the usual permissions.
    Unchanged,
    OwnerOnly,
}

/// New contents for a file, which are written beside it and renamed into place by [`Self::commit`].
///
/// Symbolic links are followed, and the file keeps its owner, permissions, access list and extended
/// attributes. If it could not, or if another program is writing to it, the write is refused.
/// Dropping a replacement leaves the file as it was.
pub struct Replacement {
    /// The file's path, without symbolic links.
    target: PathBuf,
    original: Option<Metadata>,
    access: Access,
    needs_sync: bool,
    draft: Draft,
}

impl Replacement {
    /// Call this before reading the file, so that any later change to it is noticed.
    pub fn begin(path: &Path, access: Access) -> io::Result<Self> {
        let (target, original) = match path.canonicalize() {
            Ok(target) => {
                let original = replaceable(&target)?;
                (target, Some(original))
            }
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
            Err(_) if path.is_symlink() => return Err(refusal("it is a broken symbolic link")),
            Err(_) => (std::path::absolute(path)?, None),
        };
        // The draft of an existing file stays private until it has that file's permissions.
        let is_private = access == Access::OwnerOnly || original.is_some();
        let draft = Draft::new(target.parent().unwrap_or(&target), is_private)?;
        if let Some(name) = draft.name().filter(|_| original.is_some()) {
            metadata::prepare(&target, name)?;
        }
        Ok(Self { target, original, access, needs_sync: true, draft })
    }

    /// Writes `contents` and commits.
    pub fn finish(mut self, contents: &[u8]) -> io::Result<()> {
        self.write_all(contents)?;
        self.commit()
    }

    pub fn commit(self) -> io::Result<()> {
        let Self { target, original, access, needs_sync, draft } = self;
        if let Some(original) = &original {
            metadata::copy(&target, original, draft.file())?;
        }
        if access == Access::OwnerOnly {
            metadata::make_private(draft.file())?;
        }
        if needs_sync {
            draft.file().sync_all()?;
        }

        let version = |file: &Metadata| (file.len(), file.modified().ok());
        let current = fs::metadata(&target).ok();
        if current.as_ref().map(version) != original.as_ref().map(version)
            || is_being_written(&target)
        {
            return Err(refusal("another program is writing to it"));
        }
        draft.rename_to(&target)
    }
}

impl Write for Replacement {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.draft.file().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.draft.file().flush()
    }
}

/// Returns the file's metadata, or the reason why a rename must not replace the file.
fn replaceable(path: &Path) -> io::Result<Metadata> {
    let original = path.metadata()?;
    if !original.is_file() {
        return Err(refusal("it is not a regular file"));
    }
    // A rename needs only the folder's permission, so it would ignore a read-only file's.
    let file = File::options().write(true).open(path)?;
    if metadata::has_hard_links(&file)? {
        return Err(refusal(
            "it has other hard links, and cannot be replaced under all of its names at once",
        ));
    }
    Ok(original)
}

fn refusal(reason: &str) -> io::Error {
    io::Error::other(reason)
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use tempfile::TempDir;

    use super::*;

    fn old_file() -> (TempDir, PathBuf) {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("file");
        fs::write(&file, "old").unwrap();
        (folder, file)
    }

    fn mode(path: &Path) -> u32 {
        path.metadata().unwrap().permissions().mode() & 0o777
    }

    /// An access list in Linux's binary format, which lets user 1234 read and the group do nothing.
    #[cfg(target_os = "linux")]
    fn access_list() -> Vec<u8> {
        let entries: [(u16, u16, i32); 5] =
            [(1, 6, -1), (2, 4, 1234), (4, 0, -1), (16, 4, -1), (32, 0, -1)];
        let mut list = 2u32.to_le_bytes().to_vec();
        for (tag, permissions, id) in entries {
            list.extend([tag, permissions].into_iter().flat_map(u16::to_le_bytes));
            list.extend(id.to_le_bytes());
        }
        list
    }

    #[test]
    fn symbolic_links_and_permissions_stay() {
        let (folder, file) = old_file();
        let link = folder.path().join("link");
        fs::set_permissions(&file, fs::Permissions::from_mode(0o751)).unwrap();
        symlink("file", &link).unwrap();

        replace(&link, b"new").unwrap();
        assert_eq!((fs::read(&file).unwrap(), mode(&file)), (b"new".into(), 0o751));
        assert!(link.is_symlink());
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
    }

    #[test]
    fn a_new_file_has_the_usual_permissions_unless_it_is_private() {
        let (folder, usual) = old_file();
        let [public, private] = ["public", "private"].map(|name| folder.path().join(name));
        replace(&public, b"new").unwrap();
        replace_private(&private, b"new").unwrap();
        assert_eq!((mode(&public), mode(&private)), (mode(&usual), 0o600));
        replace_private(&usual, b"new").unwrap();
        assert_eq!(mode(&usual), 0o600);
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn access_lists_and_attributes_stay() {
        let (_folder, file) = old_file();
        let attributes = [("system.posix_acl_access", access_list()), ("user.note", b"a".into())];
        attributes.iter().for_each(|(name, value)| xattr::set(&file, name, value).unwrap());
        replace(&file, b"new").unwrap();
        for (name, value) in attributes {
            assert_eq!(xattr::get(&file, name).unwrap(), Some(value));
        }
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_file_does_not_gain_its_folders_default_access_list() {
        let (folder, file) = old_file();
        xattr::set(&folder, "system.posix_acl_default", &access_list()).unwrap();
        replace(&file, b"new").unwrap();
        assert_eq!(xattr::get(&file, "system.posix_acl_access").unwrap(), None);
    }

    #[test]
    fn what_a_rename_would_damage_is_refused() {
        let (folder, file) = old_file();
        let [hard, broken] = ["hard", "broken"].map(|name| folder.path().join(name));
        fs::hard_link(&file, &hard).unwrap();
        symlink("nowhere", &broken).unwrap();
        let cases =
            [(&*file, "hard links"), (&broken, "broken"), (folder.path(), "not a regular file")];
        for (path, reason) in cases {
            let error = replace(path, b"new").unwrap_err().to_string();
            assert!(error.contains(reason), "{error}");
        }
        assert_eq!(fs::read(&hard).unwrap(), b"old");
    }

    #[test]
    fn a_change_by_someone_else_is_not_overwritten() {
        let (folder, file) = old_file();
        let replacement = Replacement::begin(&file, Access::Unchanged).unwrap();
        fs::write(&file, "saved in an editor").unwrap();
        assert!(replacement.finish(b"new").is_err());
        assert_eq!(fs::read(&file).unwrap(), b"saved in an editor");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }
}
