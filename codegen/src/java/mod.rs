//! Java: `Types.java` declares records and sealed interfaces, and `Codecs.java` reads and writes
//! them. The files in `runtime/` are copied beside those.

mod codecs;
mod declare;
mod names;
mod tables;
mod types;

pub use names::RESERVED;

use crate::classes::{Braces, Source, namespace, wrapper_names};
use crate::lower::{Item, Kind, Model, Type};
use crate::{Error, File};
use codecs::Binder;
use declare::Declarer;
use types::Scope;

const DEFAULT_PACKAGE: &str = "mcp";

/// The JVM passes a constructor 255 values, which include `this` and the undeclared keys.
const MOST_FIELDS: usize = 253;

/// One method of at most 64 KB makes all of an enum's constants.
const MOST_CASES: usize = 2500;

/// What a printed class may refer to.
const IMPORTS: [&str; 5] = [
    "com.fasterxml.jackson.databind.JsonNode",
    "com.fasterxml.jackson.databind.node.NullNode",
    "java.util.List",
    "java.util.Map",
    "java.util.Optional",
];

macro_rules! runtime {
    ($($class:literal),+) => {
        [$(($class, include_str!(concat!("runtime/", $class, ".java")))),+]
    };
}

pub fn print(model: &Model, package: Option<&str>) -> Result<Vec<File>, Error> {
    let package = namespace(package.unwrap_or(DEFAULT_PACKAGE), names::KEYWORDS)?;
    model.items().try_for_each(ensure_fits)?;
    let (wrappers, scope) = (&wrapper_names(model), Scope { model, prefix: "Types." });
    let mut folder = Folder { package, files: Vec::new() };
    folder.copy(runtime!["Codec", "Databind", "JsonInput", "JsonOutput", "Typed"]);
    folder.copy(runtime!["ValidationException", "Values"]);
    folder.print("/** The types of the schema. */\npublic", "Types", |out| {
        let (scope, interfaces) = (Scope { prefix: "", ..scope }, model.interfaces());
        let mut declarer = Declarer { scope, interfaces, wrappers, out };
        model.items().for_each(|item| declarer.item(item));
    });
    let head = "/** Reads and writes each type. */\n@SuppressWarnings(\"deprecation\")\n";
    folder.print(head, "Codecs", |out| {
        let mut binder = Binder { scope, wrappers, out };
        model.items().for_each(|item| binder.item(item));
    });
    match &model.tools {
        Some(tools) => folder.extend(runtime!["Tools"], |out| tables::tools(model, tools, out)),
        None => folder.extend(runtime!["Methods"], |out| tables::methods(model, out)),
    }
    if model.has_checks() {
        folder.copy(runtime!["Checks"]);
        let head = "/** The schemas that checks refer to. */\n";
        folder.print(head, "Definitions", |out| tables::definitions(model, out));
    }
    if model.lenient {
        folder.copy(runtime!["Strict"]);
    }
    if let Some(rpc) = &model.rpc {
        // Only `ID` names the codec, and it does so through the item even if that is erased.
        let text = (include_str!("runtime/Rpc.java").replace("Types.RequestId.CODEC", "\0"))
            .replace("Types.RequestId", &scope.name(&Type::Named(rpc.id)))
            .replace('\0', &tables::codec(model, rpc.id));
        folder.copy([("Rpc", &text)]);
        folder.copy(runtime!["RawJson"]);
        let head = "/** The protocol's versions and error codes. */\npublic";
        folder.print(head, "Protocol", |out| tables::protocol(rpc, out));
    }
    folder.files.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(folder.files)
}

fn ensure_fits(item: &Item) -> Result<(), Error> {
    let (most, parts) = match &item.kind {
        Kind::Struct(object) if object.fields.len() > MOST_FIELDS => (MOST_FIELDS, "properties"),
        Kind::Enum(cases) if cases.len() > MOST_CASES => (MOST_CASES, "values"),
        _ => return Ok(()),
    };
    Err(Error::TooLargeForJava { name: item.name.clone(), most, parts })
}

struct Folder<'a> {
    package: &'a str,
    files: Vec<File>,
}

impl Folder<'_> {
    fn source(&self, text: &str) -> Source {
        let text = text.replacen("package mcp;", &format!("package {};", self.package), 1);
        let text = text.replacen("static mcp.", &format!("static {}.", self.package), 1);
        Source::new(Braces::SameLine, &format!("\n{text}"))
    }

    fn copy<const N: usize>(&mut self, classes: [(&str, &str); N]) {
        for (class, text) in classes {
            self.files.push(self.source(text).into_file(&format!("{class}.java")));
        }
    }

    /// Adds members to a hand-written class.
    fn extend(&mut self, [(class, text)]: [(&str, &str); 1], members: impl FnOnce(&mut Source)) {
        let mut out = self.source(text).reopened();
        members(&mut out);
        out.close();
        self.files.push(out.into_file(&format!("{class}.java")));
    }

    /// Prints a class that has only static members, with the imports that they need.
    fn print(&mut self, head: &str, class: &str, members: impl FnOnce(&mut Source)) {
        let space = if head.ends_with('\n') { "" } else { " " };
        let text = format!(
            "package mcp;\n\n{head}{space}final class {class} {{\n  private {class}() {{}}\n\n}}\n"
        );
        self.extend([(class, &text)], members);
        let Some(File { text, .. }) = self.files.last_mut() else { return };
        let code = text.lines().filter(|line| !line.trim_start().starts_with(['/', '*']));
        let words: Vec<_> = code.flat_map(|it| it.split(|c: char| !c.is_alphanumeric())).collect();
        let used =
            IMPORTS.iter().filter(|it| it.rsplit('.').next().is_some_and(|it| words.contains(&it)));
        let imports: String = used.map(|class| format!("import {class};\n")).collect();
        if !imports.is_empty() {
            *text = text.replacen(";\n\n", &format!(";\n\n{imports}\n"), 1);
        }
    }
}
