//! The linter on the shared cases and the specification, and its reports in others' readers.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context as _, Result, ensure};
use serde_json::{Value, json};

use crate::context::Context;
use crate::toolchains::{self, node_modules, python};

const CASES: [&str; 8] =
    ["extensions", "clients", "completion", "documents", "logs", "protocol", "sessions", "clean"];
const LEAK_SEEDS: [&str; 4] = ["1", "2", "3", "4"];

pub fn run(cx: &Context) -> Result<()> {
    if cx.has_shared("the reference cases and documents") {
        cases(cx)?;
        documents(cx)?;
        specification(cx)?;
        released(cx)?;
    }
    official_examples(cx)?;
    reports(cx)
}

fn cases(cx: &Context) -> Result<()> {
    let mut check = cx.tool("check-lint-cases");
    check.arg(cx.mcplumb()?).args(CASES.map(|name| cx.shared.join("cases").join(name)));
    for seed in LEAK_SEEDS {
        let folder = cx.scratch.join(format!("leaks-{seed}"));
        toolchains::run(cx.tool("make-leak-cases").arg(&folder).arg(seed))?;
        check.arg(folder);
    }
    print!("{}", toolchains::run(&mut check)?);
    Ok(())
}

/// What each release stored must still open, and hide what it hid.
fn released(cx: &Context) -> Result<()> {
    for release in fs::read_dir(cx.shared.join("released"))? {
        let report = json_report(cx, &release?.path())?;
        let summary = &report["summary"];
        let is_clean = findings(&report).next().is_none() && report["failures"] == json!([]);
        let hides_all = summary["baselined"] == 3 && summary["stale_baseline"] == 0;
        ensure!(is_clean && hides_all, "a released project should lint clean: {report:#}");
    }
    Ok(())
}

fn documents(cx: &Context) -> Result<()> {
    let spec = cx.shared.join("spec");

    let page = json_report(cx, &spec.join("pr-589/completion.mdx"))?;
    let found: Vec<_> = findings(&page).map(|it| json!([it["rule"], it["line"]])).collect();
    let integers = [75, 80, 85, 126, 132].map(|line| json!(["non-string-completion-value", line]));
    ensure!(found == integers, "pull request 589 should show its five integers: {page:#}");

    let proposal = json_report(cx, &spec.join("sep-2293.txt"))?;
    let passes = proposal["summary"]["messages"] == 3 && findings(&proposal).next().is_none();
    ensure!(passes, "the proposal's three examples should pass: {proposal:#}");
    Ok(())
}

/// The specification's own pages have these mistakes, and no others that we know of.
fn specification(cx: &Context) -> Result<()> {
    let known = [
        "2024-11-05/server/utilities/pagination.mdx:45 invalid-id",
        "2025-03-26/server/utilities/pagination.mdx:45 invalid-id",
        "2025-06-18/server/tools.mdx:228 broken-json",
        "2025-06-18/server/tools.mdx:286 undeclared-field",
        "2025-11-25/client/elicitation.mdx:128 undeclared-field",
        "2025-11-25/server/tools.mdx:311 undeclared-field",
        "2026-07-28/basic/index.mdx:441 missing-field",
        "2026-07-28/server/tools.mdx:485 undeclared-field",
    ];
    let report = json_report(cx, &cx.shared.join("spec/docs"))?;
    let describe = |it: &Value| {
        let page = it["file"].as_str()?.rsplit("docs/").next()?;
        Some(format!("{page}:{} {}", it["line"], it["rule"].as_str()?))
    };
    let mut found: Vec<_> = findings(&report).filter_map(describe).collect();
    found.dedup();
    ensure!(found == known, "the specification's pages have other findings: {found:#?}");
    let count = |key: &str| report["summary"][key].as_u64().unwrap_or(0);
    let (checked, blocks) = (count("checked_json_blocks"), count("json_blocks"));
    ensure!(
        blocks > 0 && checked * 10 >= blocks * 9,
        "only {checked} of {blocks} blocks were checked"
    );
    Ok(())
}

fn official_examples(cx: &Context) -> Result<()> {
    let examples = json_report(cx, &cx.shared.join("spec/schema/2026-07-28/examples"))?;
    let mut faulty: Vec<_> = (findings(&examples).filter(|it| it["severity"] == "error"))
        .filter_map(|it| it["file"].as_str())
        .collect();
    faulty.dedup();
    let known = "/ReadResourceResultResponse/read-resource-result-response.json";
    let is_only = matches!(faulty[..], [file] if file.ends_with(known));
    ensure!(is_only, "one official example should fail: {examples:#}");
    Ok(())
}

fn reports(cx: &Context) -> Result<()> {
    // Names and text that each format must escape.
    let awkward = cx.scratch.join("a <b> & \"c\" #1 100%.json");
    let value = json!({"value": "a", "title": "b", "<&\"]]>\u{1}\u{ffff}{0}": 1});
    fs::write(&awkward, json!({"completion": {"values": [value, 1]}}).to_string())?;
    let has_cases = cx.has_shared("the reports on the reference cases");
    let inputs =
        cx.shared.join(if has_cases { "cases/protocol" } else { "spec/schema/2026-07-28" });
    let paths = [&*inputs, &awkward, Path::new("missing.json")];
    let saved = |format: &str| -> Result<_> {
        let file = cx.scratch.join(format!("report-{format}"));
        fs::write(&file, lint(cx, format, &paths)?)?;
        Ok(file)
    };
    let read = |file: &Path| -> Result<Value> { Ok(serde_json::from_slice(&fs::read(file)?)?) };
    let validate = |schema: &Path, report: &Path| -> Result<()> {
        // SARIF's pattern for a language has a stray bracket, which makes it no regular expression.
        let schema = serde_json::from_str(&fs::read_to_string(schema)?.replace("}]?$", "}$"))?;
        let validator = jsonschema::options().should_validate_formats(true).build(&schema)?;
        let fault = validator.validate(&read(report)?).err().map(|fault| fault.to_string());
        ensure!(fault.is_none(), "{}: {fault:?}", report.display());
        Ok(())
    };

    let ours = saved("json")?;
    validate(&cx.root.join("docs/schemas/lint-report.schema.json"), &ours)?;
    let ours = read(&ours)?;

    let sarif = saved("sarif")?;
    let schema = node_modules()?.join("@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json");
    validate(&schema, &sarif)?;
    let results = read(&sarif)?["runs"][0]["results"].as_array().map(Vec::len);
    ensure!(results == Some(findings(&ours).count()), "SARIF has {results:?} results");

    // Merging parses every case and counts them again.
    let mut merge = Command::new(python("junitparser")?);
    let merged = toolchains::run(merge.arg("merge").arg(saved("junit")?).arg("-"))?;
    let counts = format!(r#"failures="{}" errors="1""#, ours["summary"]["errors"]);
    ensure!(merged.contains(&counts), "JUnit should have {counts}: {merged:.300}");
    Ok(())
}

fn lint(cx: &Context, format: &str, paths: &[&Path]) -> Result<Vec<u8>> {
    let mut command = Command::new(cx.mcplumb()?);
    Ok(toolchains::output(command.args(["lint", "--format", format]).args(paths))?.stdout)
}

fn json_report(cx: &Context, path: &Path) -> Result<Value> {
    serde_json::from_slice(&lint(cx, "json", &[path])?)
        .with_context(|| format!("no report on {}", path.display()))
}

fn findings(report: &Value) -> impl Iterator<Item = &Value> {
    report["findings"].as_array().into_iter().flatten()
}
