//! Keeps the generated pages of the manual fresh.

use std::path::Path;
use std::{env, fs};

use mcplumb_lint::Rule;
use mcplumb_lint::rules::RESTRICTIONS;
use schemars::JsonSchema;

use crate::commands::explain;
use crate::{baseline, changes, config, report, rules};

const REPAIR: &str = "MCPLUMB_UPDATE=1 cargo test --package mcplumb --lib manual";

fn assert_fresh(name: &str, wanted: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs").join(name);
    if env::var_os("MCPLUMB_UPDATE").is_some() {
        fs::write(&path, wanted).unwrap();
    }
    let found = fs::read_to_string(path).unwrap_or_default();
    assert!(found.lines().eq(wanted.lines()), "docs/{name} is stale: run `{REPAIR}`");
}

fn assert_fresh_schema<T: JsonSchema>(name: &str) {
    let schema = serde_json::to_string_pretty(&schemars::schema_for!(T)).unwrap();
    assert_fresh(&format!("schemas/{name}.schema.json"), &(schema + "\n"));
}

#[test]
fn json_schemas_are_fresh() {
    assert_fresh_schema::<config::file::File>("configuration");
    assert_fresh_schema::<baseline::File>("baseline");
    assert_fresh_schema::<report::json::Document>("lint-report");
    assert_fresh_schema::<changes::json::Document>("diff-report");
}

#[test]
fn rules_page_is_fresh() {
    let mut page = format!(
        "# Rules\n\n<!-- Made from lint/src/rules by `{REPAIR}`. -->\n\n\
         `mcplumb explain RULE` prints the same text. [Configuration](configuration.md) can change \
         any rule's level.\n\n| Rule | Level | Finds |\n| --- | --- | --- |\n"
    );
    for rule in rules::all() {
        let (name, level) = (rule.name, explain::default_level(rule));
        page += &format!("| [{name}](#{name}) | {level} | {} |\n", rule.what.replace('|', "\\|"));
    }
    page.extend(rules::all().map(|rule| format!("\n{}", explain::page(rule))));
    assert_fresh("rules.md", &page);
}

#[test]
fn table_of_clients_is_fresh() {
    let page = include_str!("../docs/clients.md");
    let (before, rest) = page.split_once("table.rs. -->").unwrap();
    let (_, after) = rest.split_once("<!-- End").unwrap();
    let mut table =
        "| Rule | Finds | Clients | Default | Source |\n| --- | --- | --- | --- | --- |\n"
            .to_owned();
    for row in &RESTRICTIONS {
        let Rule { name, what, clause, .. } = row.rule;
        let clients: Vec<_> = row.clients.iter().map(|it| format!("`{}`", it.name())).collect();
        let (clients, default) = (clients.join(", "), explain::default_level(&row.rule));
        table +=
            &format!("| [{name}](rules.md#{name}) | {what} | {clients} | {default} | {clause} |\n");
    }
    assert_fresh("clients.md", &format!("{before}table.rs. -->\n\n{table}\n<!-- End{after}"));
}
