//! Spelling a schema, reading it from a file or from git, and amending it.

use std::process::Command;
use std::{env, fs};

use mcplumb_schema::{Origin, Proposal, Revision, Schema, Source};
use serde_json::{Value, json};
use tempfile::{NamedTempFile, tempdir};

const SMALL: &str = "{\r\n\"$defs\": {\"Café\": {\"type\": \"string\"}}\r\n}\r\n";

fn saved(bytes: impl AsRef<[u8]>) -> (NamedTempFile, Source) {
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    let source = Origin::File(file.path().into()).into();
    (file, source)
}

#[test]
fn spellings_are_told_apart() {
    let git = Origin::Git { reference: "origin/main".into(), path: "a/schema.json".into() };
    let cases = [
        ("draft", Origin::Embedded(Revision::DRAFT), false),
        ("2025-11-25+sep-2293", Origin::Embedded(Revision::V2025_11_25), true),
        ("c++/schema.json", Origin::File("c++/schema.json".into()), false),
        ("origin/main:a/schema.json+sep-2293", git, true),
    ];
    for (spelling, origin, proposed) in cases {
        let proposals = Vec::from_iter(proposed.then_some(Proposal::SEP_2293));
        let source: Source = spelling.parse().unwrap();
        assert_eq!(
            (source.to_string(), source),
            (spelling.into(), Source { proposals, ..origin.into() })
        );
    }
}

#[test]
fn errors_name_the_schema_and_the_cause() {
    let (_broken, broken) = saved("{\n\"$defs\": {,}}");
    let (_small, small) = saved(SMALL);
    let cases = [
        ("2025-11-52".to_owned(), "unknown revision `2025-11-52`: did you mean `2025-11-25`?"),
        ("draft+rich".to_owned(), "unknown proposal or extension `rich`: choose from sep-2293"),
        ("draft+task".to_owned(), "did you mean `tasks`?"),
        ("gone/schema.json".to_owned(), "cannot read gone/schema.json: "),
        (broken.to_string(), "is not valid JSON: key must be a string at line 2"),
        (format!("{small}+sep-2293"), "the schema has no `/CompleteResult`"),
    ];
    for (spelling, expected) in cases {
        let error = Schema::load(&spelling).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn a_byte_order_mark_or_utf_16_changes_nothing() {
    let marked = format!("\u{feff}{SMALL}");
    let utf_16 = |order: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(order).collect();
    for bytes in [marked.as_bytes().to_vec(), utf_16(u16::to_le_bytes), utf_16(u16::to_be_bytes)] {
        assert!(saved(bytes).1.load().unwrap().find("Café").is_some());
    }
}

#[test]
fn a_git_reference_reads_the_committed_file() {
    let repository = tempdir().unwrap();
    // No other test in this file depends on the working folder.
    env::set_current_dir(&repository).unwrap();
    fs::write("schema.json", SMALL).unwrap();
    for words in ["init", "add .", "-c user.name=t -c user.email=t commit --no-gpg-sign -m first"] {
        let mut git = Command::new("git");
        git.env_clear().env("PATH", env::var_os("PATH").unwrap()).args(words.split(' '));
        assert!(git.output().unwrap().status.success(), "git {words}");
    }
    fs::write("schema.json", "edited since").unwrap();
    assert!(Schema::load("HEAD:schema.json").unwrap().find("Café").is_some());
    let error = Schema::load("HEAD:gone.json").unwrap_err().to_string();
    assert!(error.starts_with("cannot read HEAD:gone.json: git says:"), "{error}");
}

#[test]
fn an_erratum_applies_only_where_it_finds_its_fault() {
    let ttl = |stated: &str, load: fn(&Source) -> Result<Schema, mcplumb_schema::Error>| -> Value {
        let task = json!({"type": "object", "properties": {"ttl": {"type": stated}}});
        let schema = load(&saved(json!({"definitions": {"Task": task}}).to_string()).1).unwrap();
        schema.to_json()["$defs"]["Task"]["properties"]["ttl"].take()
    };
    assert_eq!(
        ttl("integer", Source::load),
        json!({"anyOf": [{"type": "integer"}, {"type": "null"}]})
    );
    assert_eq!(ttl("integer", Source::load_as_written), json!({"type": "integer"}));
    assert_eq!(ttl("string", Source::load), json!({"type": "string"}));
}

#[test]
fn our_revisions_need_no_erratum() {
    for revision in Revision::ALL {
        let document = Source::from(revision).document().unwrap();
        assert!(saved(document.to_string()).1.document().unwrap() == document, "{revision}");
    }
}
