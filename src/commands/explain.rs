use mcplumb_lint::Rule;
use mcplumb_lint::rules::{RESTRICTIONS, Restriction};

use crate::terminal::{BOLD, paint};
use crate::{Outcome, rules, terminal};

#[derive(clap::Args)]
pub struct Args {
    /// The rule to explain, such as wrong-type
    rule: Option<String>,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    terminal::print_verbatim(match args.rule {
        Some(name) => page(rules::named(&name)?),
        None => list(),
    })?;
    Ok(Outcome::Clean)
}

fn list() -> String {
    let width = rules::all().map(|rule| rule.name.len()).max().unwrap_or_default();
    let row = |rule: &Rule| {
        let name = paint(BOLD, format!("{:width$}", rule.name));
        format!("{name}  {:7}  {}\n", default_level(rule), rule.what)
    };
    rules::all().map(row).collect()
}

/// The level of a rule when nothing is configured.
pub fn default_level(rule: &Rule) -> &'static str {
    let is_off = RESTRICTIONS.iter().any(|it| it.rule == *rule && !it.is_on_by_default);
    if is_off { "off" } else { rule.severity.name() }
}

fn level_by_client(restriction: &Restriction) -> String {
    let names: Vec<_> = restriction.clients.iter().map(|it| format!("`{}`", it.name())).collect();
    let named = if restriction.is_refusal { "error" } else { "warning" };
    let default = default_level(&restriction.rule);
    format!("{default}, and {named} if `--client` or `clients` names {}", names.join(" or "))
}

/// Markdown that reads well as it is, for the terminal and for the manual.
pub fn page(rule: &Rule) -> String {
    let Rule { name, what, why, clause, .. } = rule;
    let (title, level) = (paint(BOLD, format!("## {name}")), rule.severity.name());
    let level = match RESTRICTIONS.iter().find(|it| it.rule == *rule) {
        Some(restriction) => level_by_client(restriction),
        None => level.to_owned(),
    };
    let mut page = format!("{title}\n\n{what}\n\n{why}\n\n- Level: {level}\n- Source: {clause}\n");
    if let Some(example) = &rule.example {
        let setup = example.setup.join("\n");
        let parts = [("After", &*setup), ("Wrong", example.bad), ("Right", example.good)];
        for (label, lines) in parts.into_iter().filter(|(_, lines)| !lines.is_empty()) {
            page += &format!("\n{}:\n\n", paint(BOLD, label));
            page.extend(lines.lines().map(|line| format!("    {line}\n")));
        }
    }
    page
}
