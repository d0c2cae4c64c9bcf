//! Loads the embedded revisions ahead of time, which would otherwise be most of a small run.
//! A fault in one of them stops the build, with its place.

#[allow(dead_code, unused_imports, unexpected_cfgs)]
#[path = "src/lib.rs"]
mod library;

use std::path::PathBuf;
use std::{env, fs};

use library::*;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(prebuilt)");
    println!("cargo::rustc-cfg=prebuilt");
    let folder = PathBuf::from(env::var("OUT_DIR")?);
    let mut table = String::new();
    for revision in Revision::ALL {
        for proposals in [Vec::new(), Proposal::ALL.to_vec()] {
            let source = Source { origin: Origin::Embedded(revision), proposals };
            match source.load() {
                Ok(schema) => {
                    let name = source.to_string();
                    fs::write(folder.join(&name), rmp_serde::to_vec(&schema)?)?;
                    table += &format!("({name:?}, include_bytes!({name:?})),\n");
                }
                Err(error) => {
                    // The draft is the one that maintainers edit, so they get its path.
                    let error = match error.to_string().strip_prefix("draft") {
                        Some(rest) => format!("schema/draft/schema.json{rest}"),
                        None => error.to_string(),
                    };
                    println!("cargo::error={error}");
                    return Ok(());
                }
            }
        }
    }
    Ok(fs::write(folder.join("models.rs"), format!("&[{table}]"))?)
}
