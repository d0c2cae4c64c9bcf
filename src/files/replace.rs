//! Gives a file new contents, so that a failure at any point loses nothing.

use std::fs::{self, File, Metadata};
use std::io::{self, Seek, Write};
use std::path::Path;

use tempfile::NamedTempFile;

/// Writes a whole copy beside the file and renames it into place. Symbolic links are followed, and
/// the permissions and owner stay. A file that does not exist is created.
pub fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    let is_new = path.symlink_metadata().is_err();
    let file = File::options().write(true).create_new(is_new).open(path)?;
    let replaced = replace_open(file, path, contents);
    if is_new && replaced.is_err() {
        fs::remove_file(path)?;
    }
    replaced
}

fn replace_open(mut file: File, path: &Path, contents: &[u8]) -> io::Result<()> {
    let (path, original) = (path.canonicalize()?, file.metadata()?);
    let folder = path.parent().unwrap_or(&path);
    let mut copy = NamedTempFile::with_prefix_in(".mcplumb-", folder).map_err(|error| {
        io::Error::other(format!("no copy can be made beside it: {}", error.kind()))
    })?;
    copy.as_file_mut().write_all(contents)?;
    copy.as_file().sync_all()?;
    if !can_stand_in(copy.as_file(), &original) {
        return overwrite(&mut file, original.len(), contents, copy);
    }
    drop(file);
    copy.as_file().set_permissions(original.permissions())?;
    copy.persist(path)?;
    Ok(())
}

/// A rename would part a file from its hard links, or from an owner whom we cannot give the copy.
#[cfg(unix)]
fn can_stand_in(copy: &File, original: &Metadata) -> bool {
    use std::os::unix::fs::{MetadataExt, fchown};
    original.nlink() == 1 && fchown(copy, Some(original.uid()), Some(original.gid())).is_ok()
}

#[cfg(not(unix))]
fn can_stand_in(_: &File, _: &Metadata) -> bool {
    true
}

/// Writes in place, and holds on to `copy` until that has worked.
fn overwrite(file: &mut File, length: u64, contents: &[u8], copy: NamedTempFile) -> io::Result<()> {
    // The file grows first, so that a full disk is met while the old text is still whole.
    let (head, tail) = contents.split_at(length.min(contents.len() as u64) as usize);
    file.seek(io::SeekFrom::Start(length))?;
    if let Err(error) = file.write_all(tail).and_then(|()| file.sync_all()) {
        file.set_len(length)?;
        return Err(error);
    }
    let written = (file.rewind())
        .and_then(|()| file.write_all(head))
        .and_then(|()| file.set_len(contents.len() as u64))
        .and_then(|()| file.sync_all());
    written.or_else(|error| {
        let (_, kept) = copy.keep()?;
        Err(io::Error::other(format!("{error}; its whole new text is in {}", kept.display())))
    })
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn links_and_permissions_stay() {
        let folder = tempfile::tempdir().unwrap();
        let [file, soft, hard] = ["file", "soft", "hard"].map(|name| folder.path().join(name));
        fs::write(&file, "old").unwrap();
        fs::set_permissions(&file, fs::Permissions::from_mode(0o751)).unwrap();
        symlink("file", &soft).unwrap();

        replace(&soft, b"renamed").unwrap();
        assert_eq!(fs::read_to_string(&file).unwrap(), "renamed");

        fs::hard_link(&file, &hard).unwrap();
        for contents in ["longer than before", "short"] {
            replace(&soft, contents.as_bytes()).unwrap();
            assert_eq!(fs::read_to_string(&hard).unwrap(), contents);
        }
        assert!(soft.is_symlink());
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o751);
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 3);
    }
}
