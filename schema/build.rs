//! Embeds the data files, and loads the built-in schemas ahead of time, which would otherwise be
//! most of a small run. An error in one of the files stops the build, with its location.

#[allow(dead_code, unused_imports, unexpected_cfgs)]
#[path = "src/lib.rs"]
mod library;

use std::error::Error as AnyError;
use std::path::{Path, PathBuf};
use std::{env, fs};

use library::*;

const FOLDERS: [&str; 5] = ["draft", "extensions", "profiles", "proposals", "revisions"];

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

    pub fn definition_names(_: crate::Revision) -> std::iter::Empty<&'static str> {
        unreachable!("only users' files are compared with a built-in revision")
    }

    pub fn profiles() -> Vec<crate::Profile> {
        crate::profile::load_all().expect("the script loads them first")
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
        match error.to_string().strip_prefix("draft#") {
            Some(rest) => println!("cargo::error=schema/draft/schema.json#{rest}"),
            None => println!("cargo::error={error}"),
        }
    }
}

fn generate() -> Result<(), Box<dyn AnyError>> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("profiles"), postcard::to_allocvec(&profile::load_all()?)?)?;
    fs::write(out.join("files.rs"), files())?;
    fs::write(out.join("constants.rs"), constants())?;
    fs::write(out.join("names.rs"), names()?)?;
    Ok(fs::write(out.join("models.rs"), models(&out)?)?)
}

fn files() -> String {
    let entries = prebuilt::FILES.iter().map(|(path, text)| format!("({path:?}, {text:?}),\n"));
    format!("&[{}]", entries.collect::<String>())
}

/// A constant for each revision, proposal and extension, and the lists of them.
fn constants() -> String {
    let define = |folder: &str, prefix: &str, constructor: &str| {
        let (mut items, mut list) = (String::new(), Vec::new());
        for name in embedded::names(folder) {
            let constant = format!("{prefix}{}", name.to_uppercase().replace(['-', '.'], "_"));
            items += &format!("pub const {constant}: Self = Self::{constructor}({name:?});\n");
            list.push(format!("Self::{constant}"));
        }
        (items, list.join(", "), list.len())
    };
    let (items, list, count) = define("revisions", "V", "date");
    let mut code = format!(
        "impl crate::Revision {{
            {items}
            /// The built-in releases and the draft, oldest first.
            pub const ALL: [Self; {count} + 1] = [{list}, Self::DRAFT];
            /// The built-in releases, oldest first.
            pub const RELEASED: &[Self] = &[{list}];
            /// The newest built-in release.
            pub const LATEST: Self = Self::RELEASED[{count} - 1];
        }}"
    );
    for (name, folder) in [("Proposal", "proposals"), ("Extension", "extensions")] {
        let (items, list, count) = define(folder, "", "BuiltIn");
        code += &format!(
            "impl crate::{name} {{
                {items}
                /// Those that are built in.
                pub const ALL: [Self; {count}] = [{list}];
            }}"
        );
    }
    code
}

fn names() -> Result<String, Error> {
    let mut table = String::new();
    for &revision in embedded::revisions() {
        let schema = Source::from(revision).load()?;
        let names: Vec<_> = schema.definitions().iter().map(|it| it.name.as_str()).collect();
        table += &format!("({:?}, {:?}),\n", revision.name(), names.join(" "));
    }
    Ok(format!("&[{table}]"))
}

/// Writes the model of each revision, with and without the proposals and the extensions, and
/// returns their table.
fn models(out: &Path) -> Result<String, Box<dyn AnyError>> {
    let proposals: Vec<_> = embedded::names("proposals").map(Proposal::BuiltIn).collect();
    let extensions: Vec<_> = embedded::names("extensions").map(Extension::BuiltIn).collect();
    let mut sources = Vec::new();
    for &revision in embedded::revisions() {
        for proposals in [Vec::new(), proposals.clone()] {
            let source = Source { proposals, ..revision.into() };
            if revision.profile().has_extensions {
                sources.push(Source { extensions: extensions.clone(), ..source.clone() });
            }
            sources.push(source);
        }
    }
    let mut table = String::new();
    for source in sources {
        let name = source.to_string();
        fs::write(out.join(&name), postcard::to_allocvec(&source.load()?)?)?;
        table += &format!("({name:?}, include_bytes!({name:?})),\n");
    }
    Ok(format!("&[{table}]"))
}
