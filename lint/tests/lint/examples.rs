//! The examples in the rules' documentation.

use mcplumb_lint::{RULES, Rule};

use crate::lint;

#[test]
fn each_bad_example_breaks_its_rule_and_each_good_one_mends_it() {
    let mut wrong = Vec::new();
    for rule in RULES {
        let Some(example) = &rule.example else { continue };
        let rules = |last: &str| -> Vec<&str> {
            let text = [example.setup, &[last, ""]].concat().join("\n");
            lint(&text).iter().map(|finding| finding.rule.name).collect()
        };
        // To show one side's fault, the setup may need a fault of the other side.
        let (setup, bad, good) = (rules(""), rules(example.bad), rules(example.good));
        if bad != [&setup[..], &[rule.name]].concat() || good != setup {
            wrong.push(format!("{}: bad gives {bad:?}, good gives {good:?}", rule.name));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_mistyped_rule_gets_a_suggestion() {
    assert_eq!(Rule::named("wrong-type").unwrap().name, "wrong-type");
    let error = Rule::named("wrong-typ").unwrap_err().to_string();
    assert_eq!(error, "unknown rule `wrong-typ`: did you mean `wrong-type`?");
}
