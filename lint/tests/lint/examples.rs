//! The examples in the rules' documentation.

use mcplumb_lint::RULES;

use crate::lint;

#[test]
fn each_bad_example_breaks_its_rule_and_each_good_one_follows_it() {
    let mut wrong = Vec::new();
    for rule in RULES.iter() {
        let Some(example) = &rule.example else { continue };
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
