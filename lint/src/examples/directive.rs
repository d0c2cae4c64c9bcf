//! The comments that say how to check the code block below them.

use mcplumb_schema::{Revision, closest};

use crate::rule::Rule;
use crate::schemas::Schemas;

const KEYS: [&str; 4] = ["type", "revision", "off", "wrong-on-purpose"];

#[derive(Default)]
pub(super) struct Directives<'l> {
    pub definition: Option<&'l str>,
    pub revision: Option<Revision>,
    pub rules_off: Vec<&'static Rule>,
    /// The rules that the block breaks on purpose. Empty means any.
    pub wrong_on_purpose: Option<Vec<&'static Rule>>,
}

/// What is wrong with a directive, and what to do about it.
pub(super) struct InvalidDirective {
    pub message: String,
    pub help: String,
}

impl<'l> Directives<'l> {
    /// Adds the settings in `text`, such as `type=Tool off=missing-field,wrong-type`.
    pub fn read(
        &mut self,
        text: &str,
        schemas: &'l Schemas,
        rules: &[&'static Rule],
    ) -> Result<(), InvalidDirective> {
        let rules_named = |names: &str| -> Result<Vec<_>, _> {
            let find = |name| {
                let rule = rules.iter().copied().find(|rule| rule.name == name);
                rule.ok_or_else(|| unknown("rule", name, rules.iter().map(|rule| rule.name)))
            };
            names.split(',').filter(|name| !name.is_empty()).map(find).collect()
        };
        for setting in text.split_whitespace() {
            match setting.split_once('=').unwrap_or((setting, "")) {
                ("type", name) => {
                    let names =
                        || schemas.all().flat_map(|it| it.schema.definitions()).map(|it| &*it.name);
                    self.definition = Some(
                        names()
                            .find(|it| *it == name)
                            .ok_or_else(|| unknown("type", name, names()))?,
                    );
                }
                ("revision", name) => {
                    let names = schemas.all().map(|it| it.revision.name());
                    self.revision = Some(
                        schemas
                            .revision_named(name)
                            .ok_or_else(|| unknown("revision", name, names))?,
                    );
                }
                ("off", names) if !names.is_empty() => self.rules_off.extend(rules_named(names)?),
                ("off", _) => return Err(unknown("rule", "", [])),
                ("wrong-on-purpose", names) => self.wrong_on_purpose = Some(rules_named(names)?),
                (key, _) => return Err(unknown("setting", key, KEYS)),
            }
        }
        Ok(())
    }
}

fn unknown<'a>(
    noun: &str,
    name: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> InvalidDirective {
    let usage = "write `type=DEFINITION`, `revision=REVISION`, `off=RULE` or `wrong-on-purpose`";
    InvalidDirective {
        message: format!("unknown {noun} `{name}`"),
        help: closest(name, known).map_or(usage.into(), |close| format!("did you mean `{close}`?")),
    }
}
