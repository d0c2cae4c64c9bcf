//! `mcplumb diff` on servers: the reference cases, and recordings of published servers.

use std::fs;
use std::process::Command;

use anyhow::{Context as _, Result, ensure};
use mcplumb_diff::{Verdict, compare, compare_servers};
use mcplumb_listing::Listing;
use mcplumb_schema::{Origin, Schema};
use mcplumb_testkit::Oracle;

use crate::context::Context;
use crate::toolchains;

/// The recordings in `cases/servers` that are two versions of one server.
pub const UPGRADES: [[&str; 2]; 3] = [
    ["filesystem-2025.3.28", "filesystem-2026.8.31"],
    ["notion-1.9.1", "notion-2.5.2"],
    ["playwright-0.0.68", "playwright-0.0.88"],
];

pub fn run(cx: &Context) -> Result<()> {
    let mut cases = Command::new(toolchains::python("python")?);
    cases.arg(cx.shared.join("tools/check-contract-cases")).arg(cx.mcplumb()?);
    print!("{}", toolchains::run(cases.arg(cx.shared.join("cases/contracts.jsonl")))?);
    let mut schemas = 0;
    for file in fs::read_dir(cx.shared.join("cases/servers"))? {
        let name = file?.path().file_stem().unwrap_or_default().display().to_string();
        schemas += equals_itself(&name, &recorded(cx, &name)?)?;
    }
    println!("{schemas} schemas of published tools load whole and equal themselves");
    UPGRADES.into_iter().try_for_each(|names| upgrade(cx, names))
}

pub fn recorded(cx: &Context, name: &str) -> Result<Listing> {
    let file = Origin::File(cx.shared.join(format!("cases/servers/{name}.jsonl")));
    mcplumb_listing::read(&file.into())?.with_context(|| format!("{name} is not a listing"))
}

/// Equal text never reaches the engine through a listing, so each schema is also given to it.
fn equals_itself(name: &str, listing: &Listing) -> Result<usize> {
    ensure!(
        compare_servers([name; 2], [listing; 2]).changes.is_empty(),
        "{name} differs from itself"
    );
    let mut count = 0;
    for (tool, definition) in listing.tools.iter().flatten() {
        for document in ["inputSchema", "outputSchema"].iter().filter_map(|key| definition.get(key))
        {
            let schema = Schema::standalone(tool, "Root", document)?;
            ensure!(
                schema.unsupported().is_empty(),
                "{name}: {tool} has {:?}",
                schema.unsupported()
            );
            ensure!(
                compare(&schema, &schema).changes.is_empty(),
                "{name}: {tool} differs from itself"
            );
            count += 1;
        }
    }
    Ok(count)
}

fn upgrade(cx: &Context, names: [&str; 2]) -> Result<()> {
    let listings = [recorded(cx, names[0])?, recorded(cx, names[1])?];
    let diff = compare_servers(names, listings.each_ref());
    for change in &diff.changes {
        ensure!(change.undecided.is_empty(), "{}: {} is undecided", names[1], change.id);
        for proof in &change.breaks {
            let (Some(name), Some(witness)) = (&proof.name, &proof.witness) else { continue };
            let accepts = listings.each_ref().map(|listing| {
                let tool = listing.tools.as_ref().and_then(|tools| tools.get(name));
                tool.map(|tool| Oracle::root_accepts(&tool[&proof.type_name], witness))
            });
            let is_output = proof.receiver.is_old();
            ensure!(accepts == [Some(!is_output), Some(is_output)], "{proof:?} proves nothing");
        }
    }
    let [breaking, review] =
        [Verdict::Breaking, Verdict::Review].map(|it| diff.with_verdict(it).count());
    println!(
        "{} to {}: {breaking} breaking, {review} to review, none undecided",
        names[0], names[1]
    );
    Ok(())
}
