//! A schema whose definitions have other names than the specification's.

use mcplumb_schema::{DefId, Origin, Revision, Schema, Source};

/// The revision and the table of methods, with the names that `name` gives.
fn protocol(schema: &Schema, name: impl Fn(&str) -> String) -> String {
    let name = |id: &DefId| name(&schema.definition(*id).name);
    let rows = schema.methods().iter().map(|it| {
        let types = it.result.iter().chain(&it.interim_results).map(name);
        format!("{} {:?} {:?}\n", it.name, it.senders, Vec::from_iter(types))
    });
    format!("{}\n{}", schema.revision(), String::from_iter(rows))
}

#[test]
fn any_few_definitions_may_be_renamed() {
    let mut random = fastrand::Rng::with_seed(1);
    let file = tempfile::NamedTempFile::new().unwrap();
    for &revision in Revision::RELEASED {
        let standard = Source::from(revision).load().unwrap();
        let mut names: Vec<_> = standard.definitions().iter().map(|it| &*it.name).collect();
        random.shuffle(&mut names);
        for renamed in names.chunks(12) {
            let mut text = standard.to_json().to_string();
            for name in renamed {
                text = text.replace(&format!("/{name}\""), &format!("/Z{name}Z\""));
                text = text.replace(&format!("\"{name}\":"), &format!("\"Z{name}Z\":"));
            }
            std::fs::write(&file, text).unwrap();
            let schema = Source::from(Origin::File(file.path().into())).load().unwrap();
            assert_eq!(
                protocol(&schema, |name| name.trim_matches('Z').to_owned()),
                protocol(&standard, str::to_owned),
                "{renamed:?}"
            );
        }
    }
}
