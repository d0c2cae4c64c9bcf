//! TypeScript: `index.ts` holds the types and needs no package; `schemas.ts` holds zod schemas.

mod schemas;
mod types;

use crate::File;
use crate::layout::{Page, block, json_literal, quoted, row};
use crate::lower::Model;

/// The output uses no global type, so `Error` and `Request` keep their names.
pub const RESERVED: &[&str] = &["Methods", "Tools", "WithExtra"];

pub fn print(model: &Model) -> Vec<File> {
    let mut files = vec![
        File::new("index.ts", types::print(model)),
        File::new("runtime.ts", page().text + "\n" + include_str!("runtime.ts")),
        File::new("schemas.ts", schemas::print(model)),
    ];
    files.extend(model.has_checks().then(|| File::new("checks.ts", checks(model))));
    files
}

fn checks(model: &Model) -> String {
    let mut page = page();
    page.text += concat!("\n", include_str!("checks.ts"), "\n");
    page.line(0, "// prettier-ignore");
    let rows = model.definitions.iter().map(|(name, json)| row![name, ": ", json_literal(json)]);
    page.line(0, block("const definitions: Record<string, string> = {", rows.collect(), "};"));
    page.text
}

fn page() -> Page {
    Page::new("//", 80, "  ")
}

fn property(key: &str) -> String {
    let is_letter = |c: char| c.is_ascii_alphabetic() || c == '_' || c == '$';
    match key {
        // Written any other way in an object, it would set the prototype.
        "__proto__" => format!("[{}]", quoted(key)),
        _ if key.starts_with(is_letter)
            && key.chars().all(|c| is_letter(c) || c.is_ascii_digit()) =>
        {
            key.to_owned()
        }
        _ => quoted(key),
    }
}
