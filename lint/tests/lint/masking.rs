//! What was found never shows, whichever rule speaks.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::*;

fn token() -> String {
    format!("{}_{}", "ghp", "Zq8xK2mW7vR4tY9nB3cL6dF1gH5jP0sUaE2i")
}

#[track_caller]
fn assert_hidden(text: &str, secret: &str) {
    let findings = lint(text);
    assert!(findings.iter().any(|finding| finding.rule.name.starts_with("leaked")), "{text}");
    let shown = format!("{findings:?}");
    let parts = (0..=secret.len() - 6).map(|start| &secret[start..start + 6]);
    assert_eq!(parts.into_iter().find(|part| shown.contains(part)), None, "{shown}");
}

#[test]
fn escapes_hide_nothing() {
    let text = completion(1, json!([{"value": 45, "title": token()}])).to_string();
    let escaped = text.replace("ghp", r"\u0067hp");
    assert_hidden(&escaped, &token());
    assert_hidden(&json!({"log": escaped}).to_string(), &token());
    assert!(!LINTER.mask(&escaped).contains(&token()[4..]));
}

#[test]
fn a_secret_stays_out_of_pointers_messages_and_recurrences() {
    let item = json!({"value": "a", "title": token(), token(): 1});
    assert_hidden(&completion(1, json!([item])).to_string(), &token());
    let password = "Xk29vLq7Rm4Tz8Wb";
    let item = json!({"value": "a", "title": format!("password={password}"), "x": password});
    assert_hidden(&completion(1, json!([item])).to_string(), password);
}

#[test]
fn a_title_may_show_what_its_value_does() {
    check(
        &[completion(1, json!([{"value": "442079460123", "title": "Desk, +44 20 7946 0123"}]))],
        &[],
    );
}

#[test]
fn a_credential_in_both_value_and_title_is_one_fault() {
    let both = json!([{"value": token(), "title": format!("Key {}", token())}]);
    check(&[completion(1, both)], &["1 error leaked-credential /result/completion/values/0/value"]);
    let labelled = json!([{"value": "Xk29vLq7Rm4Tz8Wb", "title": "password=Xk29vLq7Rm4Tz8Wb"}]);
    check(
        &[completion(1, labelled)],
        &["1 error leaked-credential /result/completion/values/0/title"],
    );
}

#[test]
fn a_fingerprint_tells_nothing_of_the_secret() {
    let of = |title: &str| {
        lint(&completion(1, json!([{"value": "a", "title": title}])).to_string())[0].fingerprint
    };
    assert_eq!(of("+44 20 7946 0123"), of("+44 20 7946 0456"));
}

#[test]
fn a_credential_is_an_error_in_a_log_message_and_a_warning_elsewhere() {
    let call = request(1, "tools/call", json!({"name": "a", "arguments": {"key": token()}}));
    let text = json!({"type": "text", "text": format!("Signed in\n{}", token())});
    let log =
        notification("notifications/message", json!({"level": "info", "data": {"a": token()}}));
    check(&[log], &["1 error leaked-credential-in-log /params/data/a"]);
    check(
        &[call.clone(), result(1, json!({"content": [text, text]}))],
        &["2 warning leaked-credential-in-message /result/content/0/text"],
    );
    let failure = json!({"jsonrpc": "2.0", "id": 1, "error": {"code": -32603, "message": token()}});
    check(&[call, failure], &["2 warning leaked-credential-in-message /error/message"]);

    let resource = json!({"name": "a", "uri": format!("https://example.com/a?key={}", token())});
    check(
        &[result(1, json!({"resources": [resource], "nextCursor": token().replace('Z', "Y")}))],
        &["1 warning leaked-credential-in-message /result/resources/0/uri"],
    );
}

#[test]
fn labelled_values_and_personal_data_are_not_reported_outside_completions() {
    let text = json!({"type": "text", "text": "password=Xk29vLq7Rm4Tz8Wb, ann.lee@acme.io"});
    check(&[result(1, json!({"content": [text]}))], &[]);
}

#[test]
fn a_live_authorization_header_is_reported_once() {
    let secret = &token()[4..];
    let entry = |value: &str| {
        let body = json!({"text": request(1, "tools/list", json!({})).to_string()});
        let headers = json!([{"name": "Authorization", "value": value}]);
        let sent = json!({"method": "POST", "url": "/mcp", "headers": headers, "postData": body});
        json!({"request": sent, "response": {"status": 202, "headers": []}})
    };
    let reported = |value: &str| {
        let text = format!("{:#}", json!({"log": {"entries": [entry(value), entry(value)]}}));
        let findings = lint(&text);
        assert!(!format!("{findings:?}").contains(&secret[..6]));
        findings.iter().filter(|it| it.rule.name == "leaked-authorization-header").count()
    };
    assert_eq!(reported(&format!("Bearer {secret}")), 1);
    assert_eq!(reported("Bearer <REDACTED>"), 0);
}

#[test]
fn a_snippet_ends_before_text_that_could_be_an_unlabelled_secret() {
    let params = json!({"_meta": {"a": &token()[20..]}, "name": 5, "arguments": {"a": "one two three four five"}});
    let line = format!("INFO hunter {} hunter\n", request(1, "tools/call", params));
    let snippet = |text: &str| lint(text).pop().unwrap().snippet.unwrap().masked().text;
    assert_eq!(snippet(&line), r#"…"},"name":5,"arguments":{"a":"…"#);
    let short = r#"{"completion":{"values":[45]}}"#;
    assert_eq!(snippet(&format!("[hunter] {short} hunter\n")), format!("…{short}…"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_window_shows_a_part_of_a_secret(before in "[ é東x]{0,150}", after in "[ é東x]{0,150}") {
        let values = json!([1, {"value": "a", "title": format!("{before} {} {after}", token())}, 2]);
        assert_hidden(&completion(1, values).to_string(), &token());
    }

    #[test]
    fn a_snippet_marks_its_token(before in "[ é東x]{0,150}", after in "[ é東y]{1,150}") {
        let text = completion(1, json!([before, 45, after + "z"])).to_string();
        let finding = &lint(&text)[0];
        let snippet = finding.snippet.as_ref().unwrap().masked();
        prop_assert_eq!(&snippet.text[snippet.token.clone()], "45");
        prop_assert_eq!(text.chars().skip(finding.column as usize - 1).take(2).collect::<String>(), "45");
        prop_assert_eq!(finding.end_column, finding.column + 2);
    }
}
