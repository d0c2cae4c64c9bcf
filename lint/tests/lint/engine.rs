//! Levels, limits, second places and the binding of rules to a schema.

use mcplumb_lint::{Level, Severity, Spec};
use mcplumb_schema::Origin;
use serde_json::{Value, json};

use crate::*;

fn with_levels(levels: &[(&'static str, Level)], messages: &[Value]) -> Vec<String> {
    let settings = Settings { levels: levels.iter().copied().collect(), ..Settings::default() };
    summarize(&lint_with(&Linter::new(&settings).unwrap(), "a.jsonl", &lines(messages)).0)
}

#[test]
fn a_rule_that_is_off_uses_no_budget() {
    let tool = |name: Value| json!({"name": name, "inputSchema": {"type": "object"}, "title": null, "icons": null});
    let tools: Vec<_> =
        (0..1500).map(|n| tool(json!(format!("t{n}")))).chain([tool(json!(7))]).collect();
    let messages = session(
        "2025-11-25",
        &[request(1, "tools/list", json!({})), result(1, json!({"tools": tools}))],
    );
    let found = with_levels(&[("null-for-optional-field", Level::Off)], &messages);
    assert_eq!(found, ["5 error wrong-type /result/tools/1500/name"]);
}

#[test]
fn turning_a_rule_off_removes_its_findings_and_no_others() {
    for rule in mcplumb_lint::RULES.iter() {
        let Some(example) = &rule.example else { continue };
        let text = [example.setup, &[example.bad, r#"{"tools":[{"name":7,"inputSchema":{}}]}"#]]
            .concat()
            .join("\n");
        let mut others = summarize(&lint(&text));
        others.retain(|it| !it.split(' ').any(|word| word == rule.name));
        let settings = Settings { levels: [(rule.name, Level::Off)].into(), ..Settings::default() };
        let left =
            summarize(&lint_with(&Linter::new(&settings).unwrap(), "session.jsonl", &text).0);
        assert!(others.iter().all(|it| left.contains(it)), "{}: {left:?}", rule.name);
        assert!(left.iter().all(|it| it.split(' ').all(|word| word != rule.name)), "{left:?}");
    }
}

#[test]
fn a_configured_level_replaces_that_of_each_finding() {
    let twice = [completion(1, json!(["a", "a"]))];
    let found = with_levels(&[("duplicate-completion-value", Level::On(Severity::Error))], &twice);
    assert_eq!(found, ["1 error duplicate-completion-value /result/completion/values/1"]);
}

#[test]
fn rules_find_their_values_whatever_the_definitions_are_called() {
    let text = std::fs::read_to_string(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../schema/draft/schema.json"
    ))
    .unwrap();
    let original: Value = serde_json::from_str(&text).unwrap();
    let renamed = text.replace("/Tool\"", "/Gadget\"").replace("\"Tool\":", "\"Gadget\":");
    let mut inlined = original.clone();
    inlined["$defs"]["ListToolsResult"] = serde_json::from_str(
        &original["$defs"]["ListToolsResult"]
            .to_string()
            .replace(r##"{"$ref":"#/$defs/Tool"}"##, &original["$defs"]["Tool"].to_string()),
    )
    .unwrap();
    assert_ne!(inlined, original);

    let tools = json!([{"name": "a b", "inputSchema": {"type": "object"}}]);
    let page =
        json!({"resultType": "complete", "tools": tools, "ttlMs": 0, "cacheScope": "public"});
    let messages = lines(&[stateless(1, "tools/list", json!({})), result(1, page)]);
    for schema in [renamed, inlined.to_string()] {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, schema).unwrap();
        let spec = Some(Spec::Schema(Origin::File(file.path().into()).into()));
        let linter = Linter::new(&Settings { spec, ..Settings::default() }).unwrap();
        assert_eq!(
            summarize(&lint_with(&linter, "a.jsonl", &messages).0),
            ["2 warning invalid-tool-name /result/tools/0/name"]
        );
    }
}

#[test]
fn a_response_points_to_its_request_across_the_edges_of_chunks() {
    let exchange =
        |id: i64| [complete(id, &"é".repeat(id as usize % 300), "a"), completion(id, json!([1]))];
    let messages: Vec<_> = (1..1500).flat_map(exchange).collect();
    let findings = lint(&lines(&messages));
    assert_eq!(findings.len(), 1499);
    for finding in findings {
        let [request] = &finding.related[..] else { panic!("{finding:?}") };
        let snippet = request.snippet.as_ref().unwrap().masked();
        assert_eq!((request.line, request.column), (finding.line - 1, 23));
        assert_eq!(snippet.text[snippet.token.clone()], (finding.line / 2).to_string());
    }
}

/// Each message in turn, for each of `count` sessions.
fn interleaved(count: usize, messages: &[Value]) -> String {
    let entries = |message: &Value| {
        let text = message.to_string();
        (0..count)
            .map(move |session| format!("{{\"session\":\"s{session}\",\"message\":{text}}}\n"))
    };
    messages.iter().flat_map(entries).collect()
}

#[test]
fn thousands_of_live_sessions_are_all_checked() {
    let log = interleaved(3000, &session("2025-11-25", &[result(7, json!({}))]));
    let (findings, tally) = lint_with(&LINTER, "a.log", &log);
    assert_eq!((findings.len(), tally.skipped.len()), (3000, 0));
}

#[test]
fn retiring_a_session_fails_the_run_only_if_it_speaks_again() {
    let log = interleaved(50_000, &[request(1, "tools/list", json!({}))])
        + &interleaved(2, &[result(1, json!({"tools": []}))]);
    let (findings, tally) = lint_with(&LINTER, "a.log", &log);
    assert_eq!(summarize(&findings), ["50001 error limit-exceeded"]);
    assert_eq!(tally.skipped.values().sum::<u64>(), 2);
}
