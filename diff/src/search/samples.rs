//! Strings that look like real values, which a witness uses wherever it can.

/// For each `format`: usual values, unusual ones that are still valid, and a pattern that only
/// valid values match, for when a length or another pattern rules the samples out.
#[rustfmt::skip]
const FORMATS: [(&[&str], &[&str], &str); 11] = [
    (&["uri", "url", "iri", "uri-reference", "iri-reference", "uri-template"],
     &["https://example.com/", "http://example.com/", "file:///example.txt", "urn:example:1"],
     r"^[a-z]+:(//[a-z]+(\.[a-z]+)*/)?[a-zA-Z0-9/._-]+$"),
    (&["email", "idn-email"], &["user@example.com", "User+tag@example.org", "user!name@example.com"],
     r"^[a-zA-Z0-9]+@[a-z]+\.[a-z]{2,}$"),
    (&["date-time"], &["2025-01-15T09:30:00Z", "2025-01-15T09:30:00.5+02:00", "2025-01-15t09:30:00z"],
     r"^[12][0-9]{3}-01-15T09:30:00(\.[0-9]+)?(Z|\+02:00)$"),
    (&["date"], &["2025-01-15"], r"^[12][0-9]{3}-(0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])$"),
    (&["time"], &["09:30:00Z", "09:30:00.5+02:00"], r"^09:30:00(\.[0-9]+)?Z$"),
    (&["duration"], &["P1D", "PT30M"], r"^P(T[1-9][0-9]*[HMS]|[1-9][0-9]*[YMWD])$"),
    (&["uuid"], &["3f2b8c1e-5d4a-4b6f-9a7c-1e2d3c4b5a69", "3F2B8C1E-5D4A-0B6F-0A7C-1E2D3C4B5A69"],
     r"^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$"),
    (&["hostname", "idn-hostname"], &["example.com", "localhost"], r"^[a-z]{1,20}(\.[a-z]{1,20})*$"),
    (&["ipv4"], &["192.0.2.1"], r"^(1?[1-9]?[0-9]\.){3}1?[1-9]?[0-9]$"),
    (&["ipv6"], &["2001:db8::1", "::1"], r"^([0-9a-f]{1,4}:){7}[0-9a-f]{1,4}$"),
    (&["byte", "base64"], &["ZXhhbXBsZQ=="], r"^([A-Za-z0-9+/]{4})*$"),
];

/// For a property without a `format`, by the ending of its name in lower case.
const BY_NAME: [(&str, &str); 6] = [
    ("url", "https://example.com/"),
    ("uri", "https://example.com/"),
    ("path", "docs/example.txt"),
    ("paths", "docs/example.txt"),
    ("mimetype", "text/plain"),
    ("email", "user@example.com"),
];

const WORDS: [&str; 6] = ["example", "example-1", "Example", "two words", "EXAMPLE", "123"];

/// The strings to try first for the property `key`.
pub(super) fn samples(format: Option<&str>, key: Option<&str>) -> Vec<&'static str> {
    if let Some((_, samples, _)) = find(format) {
        return samples.to_vec();
    }
    let key = key.unwrap_or_default().to_ascii_lowercase();
    let by_name = BY_NAME.iter().filter(|(ending, _)| key.ends_with(ending));
    by_name.map(|(_, sample)| *sample).chain(WORDS).collect()
}

/// A pattern that only values of the format match.
pub(super) fn pattern_of(format: Option<&str>) -> Option<&'static str> {
    find(format).map(|(_, _, pattern)| *pattern)
}

type Format = (&'static [&'static str], &'static [&'static str], &'static str);

fn find(format: Option<&str>) -> Option<&'static Format> {
    FORMATS.iter().find(|(names, ..)| format.is_some_and(|format| names.contains(&format)))
}
