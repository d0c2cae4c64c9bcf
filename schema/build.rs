//! Embeds the data files, and loads the built-in schemas ahead of time, which would otherwise be
//! most of a small run. An error in one of the files stops the build, with its location.

#[allow(dead_code, unused_imports, unexpected_cfgs)]
#[path = "src/lib.rs"]
mod library;

use std::error::Error as AnyError;
use std::path::{Path, PathBuf};
use std::{env, fs};

use library::*;

const FOLDERS: [&str; 4] = ["draft", "profiles", "proposals", "revisions"];

/// Stands in for the module that this script generates, by reading the files from disk.
mod prebuilt {
    use std::fs;
    use std::sync::LazyLock;

    pub static FILES: LazyLock<Vec<(String, String)>> = LazyLock::new(|| {
        let mut files = Vec::new();
        for folder in super::FOLDERS {
            for entry in fs::read_dir(folder).expect("the crate has its data folders").flatten() {
                let path = format!("{folder}/{}", entry.file_name().display());
                if path.ends_with(".json") {
                    let text =
                        fs::read_to_string(&path).unwrap_or_else(|it| panic!("{path}: {it}"));
                    files.push((path, text));
                }
            }
        }
        files.sort();
        files
    });

    pub fn schema(_: &crate::Source) -> Option<crate::Schema> {
        None
    }
}

fn main() {
    for path in FOLDERS.iter().chain(&["build.rs"]) {
        println!("cargo::rerun-if-changed={path}");
    }
    println!("cargo::rustc-check-cfg=cfg(prebuilt)");
    println!("cargo::rustc-cfg=prebuilt");
    if let Err(error) = generate() {
        // The draft is the file that maintainers edit most, so they get its path.
        match error.to_string().strip_prefix("draft") {
            Some(rest) => println!("cargo::error=schema/draft/schema.json{rest}"),
            None => println!("cargo::error={error}"),
        }
    }
}

fn generate() -> Result<(), Box<dyn AnyError>> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    profile::load_all()?;
    fs::write(out.join("files.rs"), files())?;
    fs::write(out.join("constants.rs"), constants())?;
    Ok(fs::write(out.join("models.rs"), models(&out)?)?)
}

fn files() -> String {
    let entries = prebuilt::FILES.iter().map(|(path, text)| format!("({path:?}, {text:?}),\n"));
    format!("&[{}]", entries.collect::<String>())
}

/// A constant for each revision and proposal, and the lists of them.
fn constants() -> String {
    let revisions: Vec<_> = embedded::names("revisions").collect();
    let proposals: Vec<_> = embedded::names("proposals").collect();
    let define = |names: &[&str], prefix: &str, constructor: &str| {
        let (mut items, mut list) = (String::new(), Vec::new());
        for name in names {
            let constant = format!("{prefix}{}", name.to_uppercase().replace(['-', '.'], "_"));
            items += &format!("pub const {constant}: Self = Self::{constructor}({name:?});\n");
            list.push(format!("Self::{constant}"));
        }
        (items, list.join(", "), list.len())
    };
    let (releases, released, count) = define(&revisions, "V", "date");
    let (proposals, proposed, proposal_count) = define(&proposals, "", "BuiltIn");
    format!(
        "impl crate::Revision {{
            {releases}
            /// The built-in releases and the draft, oldest first.
            pub const ALL: [Self; {count} + 1] = [{released}, Self::DRAFT];
            /// The built-in releases, oldest first.
            pub const RELEASED: &[Self] = &[{released}];
            /// The newest built-in release.
            pub const LATEST: Self = Self::RELEASED[{count} - 1];
        }}
        impl crate::Proposal {{
            {proposals}
            /// The built-in proposals.
            pub const ALL: [Self; {proposal_count}] = [{proposed}];
        }}"
    )
}

/// Writes the model of each revision, alone and with every proposal, and returns their table.
fn models(out: &Path) -> Result<String, Box<dyn AnyError>> {
    let proposals: Vec<_> = embedded::names("proposals").map(Proposal::BuiltIn).collect();
    let mut table = String::new();
    for &revision in embedded::revisions() {
        for proposals in [Vec::new(), proposals.clone()] {
            let source = Source { proposals, ..revision.into() };
            let name = source.to_string();
            fs::write(out.join(&name), rmp_serde::to_vec(&source.load()?)?)?;
            table += &format!("({name:?}, include_bytes!({name:?})),\n");
        }
    }
    Ok(format!("&[{table}]"))
}
