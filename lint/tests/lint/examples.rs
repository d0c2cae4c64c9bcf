//! The examples in the rules' documentation.

use mcplumb_lint::rules::RESTRICTIONS;
use mcplumb_lint::{Linter, RULES, Settings};

use crate::{LINTER, lint_with};

#[test]
fn each_bad_example_breaks_its_rule_and_each_good_one_follows_it() {
    let mut wrong = Vec::new();
    for rule in RULES.iter() {
        let Some(example) = &rule.example else { continue };
        let restriction = RESTRICTIONS.iter().find(|it| it.rule == **rule);
        let for_clients =
            restriction.map(|it| Settings { clients: it.clients.into(), ..Settings::default() });
        let for_clients = for_clients.map(|settings| Linter::new(&settings).unwrap());
        let lint = |text: &str| {
            lint_with(for_clients.as_ref().unwrap_or(&LINTER), "session.jsonl", text).0
        };
        let rules = |last: &str| -> Vec<&str> {
            let text = [example.setup, &[last, ""]].concat().join("\n");
            lint(&text).iter().map(|finding| finding.rule.name).collect()
        };
        // To show one side's error, the setup may need an error of the other side.
        let (setup, bad, good) = (rules(""), rules(example.bad), rules(example.good));
        if bad != [&setup[..], &[rule.name]].concat() || good != setup {
            wrong.push(format!("{}: bad gives {bad:?}, good gives {good:?}", rule.name));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
