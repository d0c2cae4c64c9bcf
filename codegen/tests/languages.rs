//! The TypeScript, Python and Go printers, as far as no other toolchain is needed.

use mcplumb_codegen::{Language, MARKER, Options, generate};
use mcplumb_schema::{Revision, Schema};
use proptest::prelude::*;
use proptest::{collection::vec, sample::select, test_runner::RngSeed};
use serde_json::{Value, json};

const LANGUAGES: [Language; 3] = [Language::TypeScript, Language::Python, Language::Go];

fn file(schema: &Schema, name: &str, only: &[&str]) -> String {
    let only: Vec<_> = only.iter().map(|name| (*name).to_owned()).collect();
    let options = LANGUAGES.map(|it| Options { only: only.clone(), ..Options::new(it) });
    let mut files = options.iter().flat_map(|it| generate(schema, it).unwrap());
    files.find(|file| file.name == name).unwrap().text
}

fn schema(definitions: Value) -> Schema {
    Schema::from_document("test", &json!({"$defs": definitions})).unwrap()
}

fn awkward() -> Schema {
    Schema::from_document("awkward", &serde_json::from_str(include_str!("awkward.json")).unwrap())
        .unwrap()
}

#[track_caller]
fn check(schema: &Schema, name: &str, pieces: &[&str]) {
    let text = file(schema, name, &[]);
    for piece in pieces {
        assert!(text.contains(piece), "{name} lacks\n{piece}\nin\n{text}");
    }
}

#[test]
fn output_is_marked_tidy_and_the_same_each_time() {
    let revisions = Revision::ALL.map(|revision| Schema::load(revision.name()).unwrap());
    for schema in revisions.iter().chain([&awkward()]) {
        for language in LANGUAGES {
            let files = generate(schema, &Options::new(language)).unwrap();
            assert_eq!(files, generate(schema, &Options::new(language)).unwrap());
            for file in files {
                assert!(file.text.lines().next().unwrap().ends_with(MARKER), "{}", file.name);
                assert!(file.text.ends_with('\n') && !file.text.ends_with("\n\n"), "{}", file.name);
                assert_eq!(file.text.lines().find(|line| line.trim_end() != *line), None);
            }
        }
    }
}

#[test]
fn every_definition_keeps_its_name() {
    let schema = Schema::load("draft").unwrap();
    let [types, zod, python, go] =
        ["index.ts", "schemas.ts", "__init__.py", "types.go"].map(|name| file(&schema, name, &[]));
    for name in schema.definitions().iter().map(|definition| &definition.name) {
        let declares = |text: &str, forms: &[&str]| {
            assert!(forms.iter().any(|form| text.contains(&form.replace('@', name))), "{name}");
        };
        declares(&types, &["export interface @ ", "export type @ "]);
        declares(&zod, &["export const @Schema"]);
        declares(&python, &["\nclass @(", "\n@: TypeAlias"]);
        declares(&go, &["\ntype @ "]);
    }
}

#[test]
fn a_selection_leaves_out_other_types_and_methods() {
    let schema = Schema::load("draft").unwrap();
    for name in ["index.ts", "schemas.ts", "__init__.py", "types.go"] {
        let text = file(&schema, name, &["CompleteRequest"]);
        assert!(text.contains("CompletionValue") && text.contains(r#""completion/complete": "#));
        assert!(!text.contains("CallToolResult") && !text.contains(r#""tools/call""#));
    }
}

#[test]
fn a_selection_imports_only_what_it_uses() {
    let schema = Schema::load("draft").unwrap();
    assert_eq!(file(&schema, "schemas.ts", &["Cursor"]).matches("import ").count(), 2);
    assert!(!file(&schema, "__init__.py", &["Cursor"]).contains("from pydantic"));
}

#[test]
fn an_object_reads_as_its_language_would_write_it() {
    let schema = schema(json!({"Page": {
        "type": "object",
        "properties": {
            "type": {"const": "page"},
            "urls": {"type": "array", "items": {"type": "string"}, "maxItems": 9},
            "nextId": {"type": "integer"},
        },
        "required": ["type", "urls"],
        "additionalProperties": false,
    }}));
    check(
        &schema,
        "index.ts",
        &["Page = {\n  type: \"page\";\n  urls: string[];\n  nextId?: number;\n}"],
    );
    check(&schema, "schemas.ts", &["closedObject<t.Page>({", "urls: z.array(z.string()).max(9),"]);
    check(
        &schema,
        "__init__.py",
        &[
            "class Page(ClosedModel):",
            "Field(max_length=9)]\n    next_id: Omittable[JsonInteger] = None",
        ],
    );
    check(&schema, "types.go", &["\tUrls   []string\n\tNextID *Integer\n", "(Page) Type() string"]);
    check(&schema, "json.go", &[r#"required(o, "urls", &v.Urls, atMost(9, sliceOf(asString)))"#]);
}

#[test]
fn unions_go_by_their_discriminator() {
    let schema = Schema::load("draft").unwrap();
    check(&schema, "schemas.ts", &[r#"z.discriminatedUnion("type", ["#]);
    check(&schema, "__init__.py", &[r#"When(ImageContent, tag="image")"#]);
    check(&schema, "json.go", &[r#"member(u.tagged("image"), &v.ImageContent"#]);
}

#[test]
fn awkward_names_become_identifiers() {
    let schema = awkward();
    check(&schema, "schemas.ts", &[r#"["__proto__"]: "#, r#""say \u0022hi\u0022": "#]);
    check(
        &schema,
        "__init__.py",
        &["class NoneType(", "class_: str", r#"Field(alias="model_config")"#],
    );
    check(
        &schema,
        "types.go",
        &["type NumberType ", "MarshalJSON_ ", "String_() string", "ShadeDark2 "],
    );
}

#[test]
fn descriptions_stay_comments() {
    let description = "*/ \"\"\" \\ @ts-ignore {@link A}\n\n```\n>>> 1\n```\n+build x";
    let schema = schema(json!({"A": {"type": "string", "description": description}}));
    check(&schema, "index.ts", &[r#" * *\/ """ \ @ ts-ignore {@link A}"#]);
    check(&schema, "__init__.py", &[r#""""*/ "\"" \\ @ts-ignore `A`"#, "\n> > > 1\n"]);
    check(&schema, "types.go", &["[A]\n//\n//\t>>> 1\n//\n// (+)build x\ntype A string"]);
}

/// What is left of `text` outside comments that run from `open` to `close`, without white space.
fn code(mut text: &str, open: &str, close: &str) -> String {
    let mut code = String::new();
    while let Some((before, mut comment)) = text.split_once(open) {
        code += before;
        while !comment.starts_with(close) {
            // Only a docstring knows escapes.
            let escaped = open == close && comment.starts_with('\\');
            comment = &comment[1 + usize::from(escaped)..];
        }
        text = &comment[close.len()..];
    }
    (code + text).split_whitespace().collect()
}

const PIECES: &[&str] = &[
    "*/",
    "/*",
    "*",
    "/",
    "\"",
    "\"\"\"",
    "\\",
    "\n",
    "\r",
    "```",
    "- ",
    " ",
    "x",
    "{@link A ",
    "}",
];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_description_changes_the_code(pieces in vec(select(PIECES), 0..12)) {
        let printed = |description: &str| {
            let schema = schema(json!({"A": {"type": "string", "description": description}}));
            [("index.ts", "/**", "*/"), ("__init__.py", "\"\"\"", "\"\"\""), ("types.go", "//", "\n")]
                .map(|(name, open, close)| code(&file(&schema, name, &[]), open, close))
        };
        prop_assert_eq!(printed(&pieces.concat()), printed("plain"));
    }
}

#[test]
fn deprecations_reach_every_language() {
    let old = json!({"type": "string", "deprecated": true});
    let schema =
        schema(json!({"A": {"type": "object", "properties": {"old": old}, "deprecated": true}}));
    check(
        &schema,
        "index.ts",
        &["/** @deprecated */\nexport type A", "/** @deprecated */\n  old?"],
    );
    check(&schema, "__init__.py", &["category=None)\nclass A(", "Field(deprecated=True)"]);
    check(
        &schema,
        "types.go",
        &["// Deprecated: The schema deprecates this.\ntype A", "\t// Deprecated: "],
    );
    let rust = generate(&schema, &Options::new(Language::Rust)).unwrap();
    assert_eq!(
        rust.iter().map(|file| file.text.matches("#[deprecated]").count()).sum::<usize>(),
        2
    );
}
