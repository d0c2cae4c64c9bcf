//! The classes that list codecs, methods, tools, constants and schemas.

use heck::ToUpperCamelCase;

use super::declare::document;
use super::types::name;
use crate::classes::{Source, string};
use crate::lower::{ItemId, Model, Rpc, Tool, Type};

/// Each codec is made on first use, so that a program pays only for the types that it touches.
pub fn codecs(model: &Model, out: &mut Source) {
    for item in model.items() {
        let (it, ty) = (&item.name, format!("Codec<{}>", name(model, &Type::Named(item.id))));
        if model.erased(item.id).is_some() {
            document(model, &item.doc, out);
        }
        out.line(format!("public static {ty} {it} =>\n    _{it} ??= new(\"{it}\", Wire.read{it}, Wire.write{it});"));
        out.line(format!("private static {ty}? _{it};"));
        out.gap();
    }
    out.trim();
}

fn codec(model: &Model, id: Option<ItemId>) -> String {
    id.map_or("null".to_owned(), |id| format!("Codecs.{}", model.item(id).name))
}

pub fn methods(model: &Model, out: &mut Source) {
    open_table(out, "MethodInfo");
    for method in &model.methods {
        let senders: Vec<_> = method.senders.iter().map(|side| format!("Side.{side:?}")).collect();
        let interim: Vec<_> =
            method.interim_results.iter().map(|id| codec(model, Some(*id))).collect();
        let arguments = [
            format!("MethodKind.{}", method.kind_name().to_upper_camel_case()),
            format!("[{}]", senders.join(", ")),
            codec(model, Some(method.message)),
            codec(model, method.result),
            format!("[{}]", interim.join(", ")),
        ];
        row(out, &method.name, &arguments);
    }
    out.close_with(";");
}

pub fn tools(model: &Model, tools: &[Tool], out: &mut Source) {
    open_table(out, "ToolInfo");
    for tool in tools {
        row(out, &tool.name, &[codec(model, Some(tool.arguments)), codec(model, tool.result)]);
    }
    out.close_with(";");
}

fn open_table(out: &mut Source, row: &str) {
    let ty = format!("Dictionary<string, {row}>");
    out.open(format!("public static IReadOnly{ty} All {{ get; }} = new {ty}"));
}

fn row(out: &mut Source, key: &str, arguments: &[String]) {
    out.line(out.list(&format!("[{}] = new(", string(key)), arguments, "),"));
}

pub fn protocol(rpc: &Rpc, out: &mut Source) {
    let versions: Vec<_> = rpc.versions.iter().map(|it| string(it)).collect();
    out.line("/// <summary>The newest revision that these types describe.</summary>");
    out.line(format!("public const string LatestVersion = {};\n\n", versions[0]));
    out.line("/// <summary>Every revision that these types describe, newest first.</summary>");
    let head =
        "public static System.Collections.Generic.IReadOnlyList<string> AllVersions { get; } = [";
    out.line(out.list(head, &versions, "];\n\n"));
    for (name, code) in &rpc.codes {
        let name = name.to_upper_camel_case();
        let suffix = if name == "Protocol" { "Error" } else { "" };
        out.line(format!("public const long {name}{suffix} = {code};"));
    }
    out.line(format!("\ninternal static bool OmitsUnknownId => {};", rpc.omits_unknown_id));
}

pub fn definitions(model: &Model, out: &mut Source) {
    out.open("public static string? Schema(string name) => name switch");
    let rows =
        model.definitions.iter().map(|(name, json)| format!("\"{name}\" => {},\n", string(json)));
    out.line(rows.collect::<String>() + "_ => null,");
    out.close_with(";");
}
