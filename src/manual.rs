//! Keeps the generated pages of the manual fresh.

use std::path::Path;
use std::{env, fs};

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
        let (name, level) = (rule.name, rule.severity.name());
        page += &format!("| [{name}](#{name}) | {level} | {} |\n", rule.what.replace('|', "\\|"));
    }
    page.extend(rules::all().map(|rule| format!("\n{}", explain::page(rule))));
    assert_fresh("rules.md", &page);
}
