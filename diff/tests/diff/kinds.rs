//! An old and a new schema for every kind of change.

use Kind::*;

use super::*;

/// The two schemas and who breaks. A kind that undoes another has that one's pair, reversed.
fn example(kind: Kind) -> (Value, Value, &'static str) {
    let results = |old, new, broken| (answering(old), answering(new), broken);
    let adding = |definitions, broken| (protocol(json!({})), protocol(definitions), broken);
    let undo = |kind, broken| {
        let (old, new, _) = example(kind);
        (new, old, broken)
    };
    let limiting = |ty, keyword, value| results(of(ty), with(of(ty), keyword, value), "new-client");
    let one = || json!({"a": of("string")});
    match kind {
        MethodAdded => adding(
            json!({"ClientRequest": any_of(["GetRequest", "PutRequest"]), "PutRequest": message("put")}),
            "old-server",
        ),
        MethodRemoved => undo(MethodAdded, "new-server"),
        MethodMoved => (
            protocol(json!({"ServerRequest": to("AskRequest"), "AskRequest": message("ask")})),
            protocol(json!({"InputRequest": to("AskRequest"), "AskRequest": message("ask")})),
            "old-client new-client",
        ),
        SenderAdded => adding(json!({"ServerRequest": to("GetRequest")}), "old-client"),
        SenderRemoved => undo(SenderAdded, "new-client"),
        ResultAdded => {
            let answers = |result| {
                protocol(json!({
                    "GetResult": object(one()),
                    "GetResultResponse": object(json!({"result": result})),
                    "InputRequiredResult": object(json!({"state": of("string")})),
                }))
            };
            (
                answers(to("GetResult")),
                answers(any_of(["GetResult", "InputRequiredResult"])),
                "old-client",
            )
        }
        ResultRemoved => undo(ResultAdded, "new-client"),
        ErrorAdded => adding(json!({"BusyError": object(json!({"code": {"const": -1}}))}), ""),
        ErrorRemoved => undo(ErrorAdded, ""),
        BatchingAdded => (
            protocol(json!({"JSONRPCMessage": to("GetRequest")})),
            protocol(
                json!({"JSONRPCMessage": {"anyOf": [to("GetRequest"), list(to("GetRequest"))]}}),
            ),
            "old-client old-server",
        ),
        BatchingRemoved => undo(BatchingAdded, "new-client new-server"),
        RequiredPropertyAdded => results(object(json!({})), object(one()), "new-client"),
        RequiredPropertyRemoved => undo(RequiredPropertyAdded, "old-client"),
        PropertyMadeRequired => {
            results(object(json!({"a?": of("string")})), object(one()), "new-client")
        }
        PropertyMadeOptional => undo(PropertyMadeRequired, "old-client"),
        PropertyAdded => {
            results(closed(json!({})), closed(json!({"a?": of("null")})), "old-client")
        }
        PropertyRemoved => undo(PropertyAdded, "new-client"),
        ObjectClosed => results(object(one()), closed(one()), ""),
        ObjectOpened => undo(ObjectClosed, ""),
        VariantAdded => {
            results(of("string"), json!({"anyOf": [of("string"), object(one())]}), "old-client")
        }
        VariantRemoved => undo(VariantAdded, "new-client"),
        TypeWidened => results(of("integer"), of("number"), "old-client"),
        TypeNarrowed => undo(TypeWidened, "new-client"),
        TypeChanged => results(of("string"), list(of("string")), "old-client new-client"),
        ValueAdded => results(json!({"const": "a"}), json!({"enum": ["a", "b"]}), "old-client"),
        ValueRemoved => undo(ValueAdded, "new-client"),
        ValueChanged => results(json!({"const": 1}), json!({"const": 2}), "old-client new-client"),
        MinimumChanged => {
            results(of("number"), with(of("number"), "minimum", json!(0)), "new-client")
        }
        MaximumChanged => {
            results(with(of("number"), "maximum", json!(0.5)), of("number"), "old-client")
        }
        MaxItemsChanged => {
            results(of("array"), with(of("array"), "maxItems", json!(2)), "new-client")
        }
        FormatChanged => results(of("string"), with(of("string"), "format", json!("uri")), ""),
        DefaultChanged => results(of("string"), with(of("string"), "default", json!("a")), ""),
        MultipleOfChanged => limiting("integer", "multipleOf", json!(5)),
        MinLengthChanged => limiting("string", "minLength", json!(1)),
        MaxLengthChanged => limiting("string", "maxLength", json!(8192)),
        PatternChanged => limiting("string", "pattern", json!("^[a-z]+$")),
        MinItemsChanged => limiting("array", "minItems", json!(1)),
        UniqueItemsChanged => limiting("array", "uniqueItems", json!(true)),
        MinPropertiesChanged => limiting("object", "minProperties", json!(1)),
        MaxPropertiesChanged => limiting("object", "maxProperties", json!(30)),
        PropertyNamesChanged => limiting("object", "propertyNames", json!({"maxLength": 9})),
        PatternPropertiesChanged => {
            limiting("object", "patternProperties", json!({"^x-": of("string")}))
        }
        ConditionAdded => limiting("string", "not", json!({"const": ""})),
        ConditionRemoved => undo(ConditionAdded, "old-client"),
        ConditionChanged => {
            let [old, new] = [0, 1].map(|it| json!({"type": "integer", "not": {"const": it}}));
            results(old, new, "old-client new-client")
        }
        Deprecated => results(of("string"), with(of("string"), "deprecated", json!(true)), ""),
        _ => unreachable!("this one has a test of its own"),
    }
}

#[test]
fn each_kind_is_named_and_judged() {
    let is_of_schemas = |kind: &&Kind| {
        (MethodAdded..=Deprecated).contains(kind)
            && ![DefinitionAdded, DefinitionRemoved].contains(kind)
    };
    for &kind in Kind::ALL.iter().filter(is_of_schemas) {
        let (old, new, broken) = example(kind);
        check(&old, &new, &[kind], broken);
    }
}

#[test]
fn each_kind_is_in_the_manual() {
    let manual = include_str!("../../../docs/diff.md");
    for kind in Kind::ALL {
        assert!(manual.contains(&format!("`{kind}`")), "docs/diff.md lacks {kind}");
    }
}
