//! The recording format: JSON Lines, one entry for each line of a conversation.
//!
//! Users store recordings, so a field may be added here but never renamed or given a new meaning.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::time::SystemTime;

use mcplumb_schema::Side;
use serde::de::IgnoredAny;
use serde_json::Value;

/// One run of a server. Its name keeps apart the conversations that share a file.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Session(u64);

impl Session {
    pub fn new() -> Self {
        Self(fastrand::u64(..))
    }

    /// The entry for `line`, with its line end.
    pub fn entry(self, from: Side, line: &[u8]) -> String {
        let line = line.strip_suffix(b"\n").unwrap_or(line);
        let line = line.strip_suffix(b"\r").unwrap_or(line);
        let time = humantime::format_rfc3339_micros(SystemTime::now());
        let (session, from) = (self.0, from.name());
        let labels = format!(r#""time":"{time}","session":"{session:016x}","from":"{from}""#);
        match str::from_utf8(line) {
            Ok(json) if serde_json::from_str::<IgnoredAny>(json).is_ok() => {
                // An HTTP body may span lines. In valid JSON a raw line break is only spacing.
                if memchr::memchr2(b'\n', b'\r', line).is_some() {
                    return format!(
                        "{{{labels},\"message\":{}}}\n",
                        json.replace(['\n', '\r'], " ")
                    );
                }
                format!("{{{labels},\"message\":{json}}}\n")
            }
            _ => format!("{{{labels},\"text\":{}}}\n", Value::from(String::from_utf8_lossy(line))),
        }
    }
}

/// Opens a recording to add to it, on a line of its own even if the last writer was cut short.
pub(crate) fn append_to(path: &Path) -> io::Result<File> {
    let mut file = open_private(path, File::options().append(true))?;
    let mut last = [b'\n'];
    if file.seek(SeekFrom::End(-1)).is_ok() {
        file.read_exact(&mut last)?;
    }
    if last != [b'\n'] {
        file.write_all(b"\n")?;
    }
    Ok(file)
}

/// Adds `entry` whole or not at all. It takes one write, so recorders can share a file.
pub(crate) fn append(file: &mut File, entry: &str) -> io::Result<()> {
    let written = file.write(entry.as_bytes())?;
    if written < entry.len() {
        let end = file.stream_position()?;
        file.set_len(end.saturating_sub(written as u64))?;
        return Err(io::ErrorKind::StorageFull.into());
    }
    Ok(())
}

/// Traffic holds whatever the user's tools handle, so only the owner may read it.
fn open_private(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    #[cfg(unix)]
    use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};

    // A pipe or a terminal could block, or be the very stream that is being recorded.
    if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
        return Err(io::Error::other("not a regular file"));
    }
    #[cfg(unix)]
    options.mode(0o600);
    let file = options.read(true).create(true).open(path)?;
    #[cfg(unix)]
    file.set_permissions(PermissionsExt::from_mode(0o600))?;
    Ok(file)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn json_is_kept_byte_for_byte() {
        let line = r#"{"id": 1.50, "id":"\u0041"}"#;
        let entry = Session(1).entry(Side::Server, format!("{line}\r\n").as_bytes());
        let labels = r#""session":"0000000000000001","from":"server""#;
        assert!(entry.ends_with(&format!("Z\",{labels},\"message\":{line}}}\n")), "{entry}");
    }

    #[test]
    fn a_line_cannot_forge_labels() {
        let line = r#"{},"from":"client""#;
        let entry = Session(1).entry(Side::Server, line.as_bytes());
        let entry: Value = serde_json::from_str(&entry).unwrap();
        assert_eq!((&entry["from"], &entry["text"]), (&"server".into(), &line.into()));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_bytes_make_one_line_of_json(
            line in prop_oneof![any::<Vec<u8>>(), "[\\[\\]1\"\r\n ]{0,5}".prop_map(Vec::from)],
        ) {
            let entry = Session::new().entry(Side::Client, &line);
            prop_assert_eq!(entry.find(['\r', '\n']), Some(entry.len() - 1));
            let entry: Value = serde_json::from_str(&entry).unwrap();
            prop_assert_eq!(entry.get("message").cloned(), serde_json::from_slice(&line).ok());
            prop_assert_ne!(entry.get("message").is_some(), entry.get("text").is_some());
        }
    }
}
