//! Masking, and the search for certain credentials, through the crate's public interface.

use fastrand::Rng;
use mcplumb_secrets::{Detector, Redactor};
use serde_json::{Value, json};

/// Texts in which only the structure shows that `§` is a secret.
const STRUCTURES: &[&str] = &[
    r#"{"password":"§"}"#,
    r#"{"headers":{"X-Api-Key":["§"],"Accept":["SHOWN"]}}"#,
    r#"{"env":[{"name":"DB_PASSWORD","value":"§"},{"name":"MODE","value":"SHOWN"}]}"#,
    r#"[{"value":"SHOWN","name":"MODE"},{"value":"§","name":"client_secret"}]"#,
    "{\n  \"name\": \"Authorization\",\n  \"value\": \"§\"\n}",
    r#"{"args":["--password","§","--mode","SHOWN"]}"#,
    r#"{"args":["mysql","-u","root","-p§","SHOWN"]}"#,
    r#"{"command":"sshpass","args":["-p","§","ssh","SHOWN"]}"#,
    r#"{"credentials":{"user":"ann","word":"§"},"mode":"SHOWN"}"#,
    r#"{"token":{"type":"string","description":"SHOWN","default":"§"}}"#,
    r#"{"rawHeaders":["Accept","SHOWN","X-Auth-Token","§"]}"#,
    "headers=[(b'x-api-key', b'§'), (b'accept', b'SHOWN')]",
    "[['cookie', '§']] {'passphrase': '§'} SHOWN",
    "{ apiKey: '§', mode: 'SHOWN' }",
    r#"Object {"password": String("§"), "mode": String("SHOWN")}"#,
    r#"1,"{""password"":""§"",""mode"":""SHOWN""}""#,
    "run --token '§' SHOWN",
    "INFO password=§ body=SHOWN",
    "INFO db password: § {\"a\":\"SHOWN\"}",
    "Cookie: a=1; b=§\r\nAccept: SHOWN",
    "env:\n  - name: DB_PASSWORD\n    value: §\n  - name: MODE\n    value: SHOWN",
    "headers:\n  X-Api-Key:\n  - §\n  Accept:\n  - SHOWN",
    "secret: |\n  §\n  §\nmode: SHOWN",
    "args:\n  - --password\n  - \"§\"\n  - SHOWN",
    r#"<add key="Password" value="§"/> SHOWN"#,
];

fn random(rng: &mut Rng, length: usize) -> String {
    "Q7".chars().chain(std::iter::repeat_with(|| rng.alphanumeric())).take(length).collect()
}

fn token(rng: &mut Rng) -> String {
    format!("gh{}_{}", "p", random(rng, 36))
}

fn key(rng: &mut Rng) -> (String, Vec<String>) {
    let body = vec![random(rng, 64), random(rng, 64), random(rng, 10) + "=="];
    let [begin, end] = ["BEGIN", "END"].map(|it| format!("-----{it} RSA PRIVATE KEY-----"));
    (format!("{begin}\n{}\n{end}\n", body.join("\n")), body)
}

fn redact(text: &str) -> String {
    Redactor::default().redact(text, &Detector::default()).into_owned()
}

#[test]
fn a_value_under_a_sensitive_name_is_hidden_behind_any_escapes() {
    for structure in STRUCTURES {
        let mut text = structure.replace('§', "plain horse words");
        for _ in 0..3 {
            let masked = Detector::default().mask_excerpt(&text);
            let is_hidden = ["plain", "horse", "words"].iter().all(|it| !masked.contains(it));
            assert!(is_hidden && masked.contains("SHOWN") == text.contains("SHOWN"), "{masked}");
            assert_eq!(masked.lines().count(), text.lines().count());
            text = json!({"log": text}).to_string();
        }
    }
}

#[test]
fn what_only_describes_a_secret_is_shown() {
    for text in [
        r#"{"password":{"type":"string","description":"For the account","minLength":12}}"#,
        r#"{"required":["password","username"],"progressToken":"p-1","maxTokens":4096}"#,
        r#"{"description":"Enter the password:","title":"Login","token":null}"#,
        r#"{"apiKey":"${API_KEY}","password":"<password>","secret":"********"}"#,
        r#"auth: {"jsonrpc":"2.0","method":"ping"}"#,
    ] {
        assert_eq!(Detector::default().mask_excerpt(text), text);
    }
}

#[test]
fn a_key_is_hidden_line_by_line_and_without_its_first_line() {
    let (key, body) = key(&mut Rng::with_seed(1));
    let mut redactor = Redactor::default();
    let line = |line| redactor.redact(&format!("note: {line}\n"), &Detector::default()).to_string();
    let by_line: String = key.lines().chain(["Exiting"]).map(line).collect();
    let cut = Detector::default().mask_excerpt(key.split_once('\n').unwrap().1);
    assert!(body.iter().all(|line| !by_line.contains(&line[..6]) && !cut.contains(&line[..6])));
    assert!(by_line.ends_with("note: Exiting\n"), "{by_line}");
}

#[test]
fn base64_that_holds_a_secret_is_hidden() {
    use base64::prelude::{BASE64_STANDARD, Engine};
    let encoded = |text: &str| format!("data={}", BASE64_STANDARD.encode(text));
    let [secret, plain] =
        [r#"{"password":"plain horse"}"#, r#"{"mode":"plain horse"}"#].map(encoded);
    assert!(!Detector::default().mask_excerpt(&secret).contains(&secret[10..20]));
    assert_eq!(Detector::default().mask_excerpt(&plain), plain);
}

#[test]
fn redacted_output_keeps_its_syntax() {
    let token = token(&mut Rng::with_seed(1));
    let stars = "*".repeat(token.len());
    let report = json!({"a": "password=x1\\y\"z", "b": format!("\n{token}"), "pin": 1234});
    let redacted: Value = serde_json::from_str(&redact(&report.to_string())).unwrap();
    assert_eq!((&redacted["b"], &redacted["pin"]), (&json!(format!("\n{stars}")), &json!(1234)));
    assert!(!redacted["a"].as_str().unwrap().contains("x1"));

    for (text, expected) in [
        ("<?xml?><a>password=x1&amp;y</a>", "<?xml?><a>password=********</a>"),
        ("::error::password=x1y2%0Aat: /a", "::error::password=****%0Aat: /a"),
        ("\x1b[1mpassword=x1y2\x1b[0m", "\x1b[1mpassword=****\x1b[0m"),
        (&format!("\x1b[1m{token}"), &format!("\x1b[1m{stars}")),
        (&format!("- {}", token.replace('_', "\\_")), &format!("- *{stars}")),
    ] {
        assert_eq!(redact(text), expected);
    }
}

#[test]
fn the_secrets_of_a_url_are_masked_wherever_they_recur() {
    let mut rng = Rng::with_seed(1);
    let (path, query) = (random(&mut rng, 24), "lowercaseword");
    let mut detector = Detector::default();
    detector.add_secrets_of(&format!("https://example.com/s/{path}/mcp?api_key={query}"));
    let text = format!("example.com refused {path} and {query}");
    let expected = format!("example.com refused {} and *************", "*".repeat(24));
    assert_eq!(Redactor::default().redact(&text, &detector), expected);
}

#[test]
fn certain_credentials_are_found_in_raw_and_decoded_json() {
    let (mut rng, detector) = (Rng::with_seed(1), Detector::default());
    for _ in 0..200 {
        let [a, b, c] = [16, 30, 43].map(|length| random(&mut rng, length));
        let texts = [
            format!("é\n{}.", token(&mut rng)),
            format!("https://example.com/?next=a%20{}", token(&mut rng)),
            format!("AK{}{}", "IA", a.to_uppercase()),
            format!("postgres://app:x9{a}@db/orders"),
            format!("Authorization: Bearer {c}"),
            format!("eyJ{b}.eyJ{b}.{c}"),
            key(&mut rng).0,
        ];
        for text in texts {
            let padded = "word ".repeat(rng.usize(..30)) + &text;
            assert_eq!(detector.find_credentials(&padded).len(), 1, "{text}");
            assert!(detector.may_have_credentials(&json!([padded]).to_string()), "{text}");
        }
    }
}

#[test]
fn a_credential_is_found_among_escapes_and_in_a_huge_word() {
    let (token, detector) = (token(&mut Rng::with_seed(1)), Detector::default());
    let script = r"\u6771".repeat(10);
    let escaped: String = token.bytes().map(|byte| format!(r"\u{byte:04x}")).collect();
    let huge = "a-1B.".repeat((1 << 20) / 5 - 2);
    assert!(!detector.may_have_credentials(&script));
    for text in [script + &token, escaped, huge + &token] {
        assert!(detector.may_have_credentials(&text));
    }
}

#[test]
fn samples_and_labelled_values_are_not_certain() {
    let mut rng = Rng::with_seed(1);
    let id = random(&mut rng, 16).to_uppercase();
    let image: String = (0..200).map(|_| format!("/AIza{}+", random(&mut rng, 35))).collect();
    for text in [
        &format!("AK{}IOSFODNN7EXAMPLE", "IA"),
        &format!("gh{}_1234567890abcdefghijklmnopqrstuvwxyz", "p"),
        &format!("https://example.com/a?X-Amz-Credential=AK{}{id}%2F2026", "IA"),
        &format!("api_key={}", random(&mut rng, 32)),
        &format!("-----BEGIN {} KEY-----\\nMIIE...\\n 2026-03-14T09:30:00.000Z", "PRIVATE"),
        &format!("data:image/png;base64,{image}"),
        "postgres://app:secret123@db/orders mysql://root:MyP4ssw0rd@db",
        "Authorization: Bearer YOUR_ACCESS_TOKEN_GOES_HERE",
    ] {
        assert_eq!(Detector::default().find_credentials(text), [], "{text}");
    }
}

#[test]
fn an_authorization_header_is_live_unless_it_is_made_up() {
    let is_live = |value: &str| Detector::default().find_in_authorization(value).is_some();
    let random = random(&mut Rng::with_seed(1), 24);
    assert!(["Bearer ", "token ", ""].iter().all(|scheme| is_live(&format!("{scheme}{random}"))));
    let made_up =
        ["Bearer test-token", "Bearer <REDACTED>", "Bearer {{token}}", "Basic dTpwYXNz", ""];
    assert!(!made_up.into_iter().any(is_live));
}

/// Shreds of the structures, spliced at any character, reach more code than random text does.
#[test]
fn no_text_causes_a_panic_or_breaks_json() {
    let (mut rng, detector) = (Rng::with_seed(1), Detector::default());
    for _ in 0..3000 {
        let mut text = String::new();
        for _ in 0..6 {
            let fillers = ["é", "\\", "\\u00", "%4", "&#1;", "'", "\"", "\n", "a b", "x1y2z3"];
            let whole = rng.choice(STRUCTURES).unwrap().replace('§', rng.choice(fillers).unwrap());
            text.extend(whole.chars().skip(rng.usize(..12)).take(rng.usize(..60)));
            text += rng.choice(fillers).unwrap();
        }
        assert_eq!(detector.mask_excerpt(&text).chars().count(), text.chars().count());
        detector.find_credentials(&text);
        redact(&text);
        let redacted = redact(&json!({"text": text}).to_string());
        assert!(serde_json::from_str::<Value>(&redacted).is_ok(), "{redacted}");
    }
}
