//! TypeScript: `index.ts` holds the types and needs no package; `schemas.ts` holds zod schemas.

mod schemas;
mod types;

use mcplumb_schema::{MethodKind, Side};

use crate::File;
use crate::layout::{Page, block, json_literal, list, quoted, row};
use crate::lower::{Model, Rpc};

/// The output uses no global type, so `Error` and `Request` keep their names.
pub const RESERVED: &[&str] = &["Methods", "Tools", "UnknownTag", "WithExtra"];

pub fn print(model: &Model) -> Vec<File> {
    let mut files = vec![
        File::new("index.ts", types::print(model)),
        File::new("runtime.ts", page().text + "\n" + include_str!("runtime.ts")),
        File::new("schemas.ts", schemas::print(model)),
    ];
    files.extend(model.has_checks().then(|| File::new("checks.ts", checks(model))));
    files.extend(model.rpc.as_ref().map(|it| File::new("rpc.ts", rpc(model, it))));
    files
}

fn rpc(model: &Model, rpc: &Rpc) -> String {
    let (mut page, id) = (page(), &model.item(rpc.id).name);
    let strings = |open: String, texts: Vec<&String>, close| {
        list(open, texts.into_iter().map(|it| quoted(it).into()).collect(), close)
    };
    page.text += concat!("\n", include_str!("rpc.ts"), "\n");
    page.line(0, "/** The `id` of a request. */");
    page.line(0, format!("export type Id = t.{id};"));
    page.line(0, format!("const idSchema = schemas.{id}Schema;"));
    page.line(0, format!("const omitsUnknownId: boolean = {};", rpc.omits_unknown_id));
    page.line(0, format!("const hasResultType: boolean = {};", rpc.has_result_type));
    page.blank();
    page.line(0, "/** The newest revision that these types describe. */");
    page.line(0, format!("export const PROTOCOL_VERSION = {};", quoted(&rpc.versions[0])));
    page.line(0, "/** Every revision that these types describe, newest first. */");
    page.line(
        0,
        strings(
            "export const PROTOCOL_VERSIONS = [".into(),
            rpc.versions.iter().collect(),
            "] as const;",
        ),
    );
    page.blank();
    for (name, code) in &rpc.codes {
        page.line(0, format!("export const {} = {code};", name.to_uppercase()));
    }
    page.blank();
    let sides = [Side::Client, Side::Server].map(|side| {
        let kinds = [("request", MethodKind::Request), ("notification", MethodKind::Notification)];
        let kinds = kinds.map(|(noun, kind)| {
            strings(
                format!("{noun}: ["),
                model.sent_by(side, kind).map(|it| &it.name).collect(),
                "]",
            )
        });
        block(format!("{}: {{", side.name()), kinds.into(), "}")
    });
    let open = "const sent: Record<Sender, Record<\"request\" | \"notification\", string[]>> = {";
    page.line(0, block(open, sides.into(), "};"));
    page.text
}

fn checks(model: &Model) -> String {
    let mut page = page();
    page.text += concat!("\n", include_str!("checks.ts"), "\n");
    if model.lenient {
        page.text += concat!(include_str!("strict.ts"), "\n");
    }
    page.line(0, "// prettier-ignore");
    let rows = model.definitions.iter().map(|(name, json)| row![name, ": ", json_literal(json)]);
    page.line(0, block("const definitions = {", rows.collect(), "};"));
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
