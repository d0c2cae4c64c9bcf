//! The Java and C# printers, as far as no other toolchain is needed.

use mcplumb_codegen::{Error, File, Language, Options, generate};
use mcplumb_schema::Schema;
use proptest::prelude::*;
use proptest::{collection::vec, sample::select, test_runner::RngSeed};
use serde_json::{Map, Value, json};

fn print(definitions: &Value, options: &Options) -> Result<Vec<File>, Error> {
    generate(&Schema::from_document("test", &json!({"$defs": definitions})).unwrap(), options)
}

fn text(definitions: &Value, language: Language) -> String {
    print(definitions, &Options::new(language)).unwrap().into_iter().map(|file| file.text).collect()
}

#[track_caller]
fn assert_has(definitions: &Value, language: Language, pieces: &[&str]) {
    let text = text(definitions, language);
    let missing: Vec<_> = pieces.iter().filter(|piece| !text.contains(*piece)).collect();
    assert!(missing.is_empty(), "the {language} code lacks {missing:#?}");
}

#[test]
fn objects_implement_their_unions_and_other_members_are_wrapped() {
    let definitions = json!({
        "Leaf": {"type": "object", "properties": {"id": {"type": "integer"}}, "required": ["id"], "additionalProperties": false},
        "Node": {"anyOf": [{"$ref": "#/$defs/Leaf"}, {"type": "string"}]},
    });
    let java = ["record Leaf(Number id) implements Node", "permits Leaf, Node.OfString"];
    assert_has(&definitions, Language::Java, &java);
    let csharp = ["record Leaf : Node", "required JsonNumber Id", "OfString(string Value) : Node;"];
    assert_has(&definitions, Language::CSharp, &csharp);
}

#[test]
fn only_an_alias_that_contains_itself_gets_a_class() {
    let definitions = json!({
        "Name": {"type": "string"},
        "Names": {"type": "array", "items": {"$ref": "#/$defs/Name"}},
        "Nest": {"type": "array", "items": {"$ref": "#/$defs/Nest"}},
    });
    let java = ["Codec<List<String>> CODEC", "record Nest(List<Nest> value)"];
    assert_has(&definitions, Language::Java, &java);
    let csharp = ["Codec<IReadOnlyList<string>> Names", "record Nest(IReadOnlyList<Nest> Value)"];
    assert_has(&definitions, Language::CSharp, &csharp);
}

#[test]
fn deprecated_types_and_fields_are_marked() {
    let definitions = json!({"A": {"properties": {"b": {"deprecated": true}}, "type": "object", "deprecated": true}});
    let java = ["@Deprecated\n  public record A(", "@Deprecated\n    public A withB("];
    assert_has(&definitions, Language::Java, &java);
    assert_eq!(text(&definitions, Language::CSharp).matches("[Obsolete").count(), 2);
}

#[test]
fn a_package_is_identifiers_joined_by_dots() {
    let definitions = json!({"A": {"type": "string"}});
    for language in [Language::Java, Language::CSharp] {
        let named = |name: &str| Options { package: Some(name.into()), ..Options::new(language) };
        for file in print(&definitions, &named("org.demo")).unwrap() {
            assert!(file.text.contains(" org.demo"), "{}", file.name);
            assert!(
                ![" mcp.", " mcp;", " Mcp"].iter().any(|it| file.text.contains(it)),
                "{}",
                file.name
            );
        }
        for name in ["", "a..b", "a.class", "a;b", "1a"] {
            assert!(
                matches!(print(&definitions, &named(name)), Err(Error::BadNamespace(_))),
                "{name}"
            );
        }
    }
}

#[test]
fn java_refuses_a_record_that_the_jvm_cannot_construct() {
    let wide = |count| {
        let properties: Map<_, _> = (0..count).map(|it| (format!("p{it}"), json!({}))).collect();
        print(
            &json!({"Wide": {"type": "object", "properties": properties}}),
            &Options::new(Language::Java),
        )
    };
    assert!(wide(253).is_ok());
    assert!(wide(254).unwrap_err().to_string().contains("`Wide` has more than 253 properties"));
}

#[test]
fn java_refuses_an_enum_that_the_jvm_cannot_initialize() {
    let values: Vec<_> = (0..2501).map(|it| format!("v{it}")).collect();
    let error = print(&json!({"Zone": {"enum": values}}), &Options::new(Language::Java));
    assert!(error.unwrap_err().to_string().contains("`Zone` has more than 2500 values"));
}

const PIECES: &[&str] = &[
    "*/",
    "/*",
    "*",
    "/",
    "\\u002a",
    "\\u000a",
    "\\",
    "u",
    "\n",
    "\r",
    "\u{2028}",
    "\u{85}",
    "```",
    "`",
    "@deprecated",
    "</summary>",
    "&",
    " ",
    "- ",
    "{@link A ",
    "}",
    "é",
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_description_stays_inside_its_comment(pieces in vec(select(PIECES), 0..12)) {
        let described = |it: &str| json!({"A": {"type": "object", "properties": {"b": {"description": it}}, "description": it}});
        for language in [Language::Java, Language::CSharp] {
            let [hostile, plain] = [&*pieces.concat(), "plain"].map(|it| text(&described(it), language));
            let is_comment = |line: &&str| line.trim_start().starts_with(['/', '*']);
            let code = |text: &str| text.lines().filter(|it| !is_comment(it)).collect::<String>();
            prop_assert_eq!(code(&hostile), code(&plain));
            prop_assert!(hostile.is_ascii());
            for line in hostile.lines().filter(is_comment) {
                prop_assert!(!line.contains('\\') && !line.contains("@deprecated"), "{}", line);
            }
            prop_assert_eq!(hostile.matches("*/").count(), hostile.lines().filter(|it| it.trim_start().starts_with("/**")).count());
            prop_assert_eq!(hostile.matches("</summary>").count(), hostile.matches("<summary>").count());
        }
    }
}
