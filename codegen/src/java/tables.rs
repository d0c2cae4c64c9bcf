//! The files that list methods, tools, constants and schemas.

use super::names::constant;
use super::types::string;
use crate::classes::Source;
use crate::lower::{ItemId, Model, Rpc, Tool};

pub fn codec(model: &Model, id: ItemId) -> String {
    format!("Types.{}.CODEC", model.item(id).name)
}

fn optional_codec(model: &Model, id: Option<ItemId>) -> String {
    id.map_or("null".to_owned(), |id| codec(model, id))
}

pub fn methods(model: &Model, out: &mut Source) {
    let rows = model.methods.iter().map(|method| {
        let senders = method.senders.iter().map(|side| format!("Side.{}", constant(side.name())));
        let interim = method.interim_results.iter().map(|id| codec(model, *id));
        let arguments = vec![
            format!("Kind.{}", constant(method.kind_name())),
            format!("Set.of({})", senders.collect::<Vec<_>>().join(", ")),
            codec(model, method.message),
            optional_codec(model, method.result),
            format!("List.of({})", interim.collect::<Vec<_>>().join(", ")),
        ];
        (&method.name, arguments)
    });
    table(out, "Method", rows);
}

pub fn tools(model: &Model, tools: &[Tool], out: &mut Source) {
    let codecs = |it: &Tool| vec![codec(model, it.arguments), optional_codec(model, it.result)];
    table(out, "Tool", tools.iter().map(|tool| (&tool.name, codecs(tool))));
}

fn table<'a>(out: &mut Source, row: &str, rows: impl Iterator<Item = (&'a String, Vec<String>)>) {
    let entry = |(name, arguments): (&String, Vec<_>)| {
        out.list(&format!("Map.entry({}, new {row}(", string(name)), &arguments, "))")
    };
    let entries: Vec<_> = rows.map(entry).collect();
    let open =
        format!("public static final Map<String, {row}> ALL = Map.<String, {row}>ofEntries(");
    out.line(out.list(&open, &entries, ");"));
}

pub fn protocol(rpc: &Rpc, out: &mut Source) {
    let versions: Vec<_> = rpc.versions.iter().map(|it| string(it)).collect();
    out.line("/** The newest revision that these types describe. */");
    out.line(format!("public static final String VERSION = {};\n\n", versions[0]));
    out.line("/** Every revision that these types describe, newest first. */");
    out.line(out.list("public static final List<String> VERSIONS = List.of(", &versions, ");"));
    out.gap();
    for (name, code) in &rpc.codes {
        let name = constant(name);
        let name = if name.starts_with("VERSION") { name + "_ERROR" } else { name };
        out.line(format!("public static final long {name} = {code}L;"));
    }
    out.line(format!("\nstatic final boolean OMITS_UNKNOWN_ID = {};", rpc.omits_unknown_id));
}

pub fn definitions(model: &Model, out: &mut Source) {
    out.line("/** Returns null for a name that has no schema here. */");
    out.open("static String schema(String name)");
    out.open("return switch (name)");
    for (name, json) in &model.definitions {
        out.line(format!("case {} -> {};", string(name), string(json)));
    }
    out.line("default -> null;");
    out.close_with(";");
    out.close();
}
