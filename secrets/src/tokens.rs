//! Credentials that their own format gives away.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use crate::text::{head, is_phrase, is_placeholder, leading, runs_in_blocks, switches};
use crate::{Class, Leak};

pub(crate) const AWS: &str = "an AWS access key";
pub(crate) const MAILGUN: &str = "a Mailgun key";
pub(crate) const META: &str = "a Meta token";
pub(crate) const PASSWORD_HASH: &str = "a password hash";
pub(crate) const TWILIO: &str = "a Twilio key";
pub(crate) const WEB_TOKEN: &str = "a JSON Web Token";

/// Only this many bytes of a token's body are examined.
const LONG: usize = 256;
const SHORTEST_TOKEN: usize = 16;

type Alphabet = fn(u8) -> bool;
const HEX: Alphabet = |byte| byte.is_ascii_hexdigit();
const CAPITALS: Alphabet = |byte| byte.is_ascii_uppercase() || byte.is_ascii_digit();
const BASE62: Alphabet = |byte| byte.is_ascii_alphanumeric();
const URL_SAFE: Alphabet = |byte| BASE62(byte) || matches!(byte, b'-' | b'_');
const DOTTED: Alphabet = |byte| URL_SAFE(byte) || byte == b'.';
const BASE64: Alphabet = |byte| URL_SAFE(byte) || matches!(byte, b'+' | b'/' | b'=');
const ANY: Alphabet = is_in_token;

#[inline(always)]
fn is_in_token(byte: u8) -> bool {
    // Without branches, many bytes can be tested at once. The range has `+,-./`, the digits and `:`.
    let is = |other: u8| byte == other;
    byte.is_ascii_alphabetic()
        | (b'+'..=b':').contains(&byte)
        | is(b'_')
        | is(b'=')
        | is(b'$')
        | is(b'~')
}

/// Prefixes, separated by spaces; the alphabet and length of what follows them; and a name.
type Format = (&'static str, Alphabet, RangeInclusive<usize>, &'static str);

#[rustfmt::skip]
static FORMATS: &[Format] = &[
    // Clouds and hosting
    ("AKIA ASIA ABIA ACCA", CAPITALS, 16..=16, AWS),
    ("ABSK", BASE64, 100..=LONG, "an Amazon Bedrock key"),
    ("AIza", URL_SAFE, 30..=40, "a Google API key"),
    ("GOCSPX-", URL_SAFE, 24..=LONG, "a Google client secret"),
    ("ya29. 1//0", DOTTED, 30..=LONG, "a Google OAuth token"),
    ("LTAI", BASE62, 16..=20, "an Alibaba Cloud access key"),
    ("dop_v1_ doo_v1_ dor_v1_", HEX, 64..=64, "a DigitalOcean token"),
    ("HRKU-", URL_SAFE, 36..=LONG, "a Heroku key"),
    ("fo1_ fm2_", BASE64, 40..=LONG, "a Fly.io token"),
    ("nfp_", BASE62, 36..=40, "a Netlify token"),
    ("sbp_", HEX, 40..=40, "a Supabase token"),
    ("sb_secret_", URL_SAFE, 20..=LONG, "a Supabase key"),
    ("pscale_tkn_ pscale_pw_ pscale_oauth_", DOTTED, 32..=LONG, "a PlanetScale credential"),
    ("dapi", HEX, 32..=32, "a Databricks token"),
    ("tskey-", URL_SAFE, 24..=LONG, "a Tailscale key"),
    ("pul-", HEX, 40..=40, "a Pulumi token"),
    // Code and packages
    ("ghp_ gho_ ghu_ ghs_ ghr_", BASE62, 20..=LONG, "a GitHub token"),
    ("github_pat_", URL_SAFE, 22..=LONG, "a GitHub token"),
    ("glpat- gldt- glrt- glptt- glcbt- gloas- glsoat- glagent-", DOTTED, 20..=LONG, "a GitLab token"),
    ("ATATT3 ATCTT3 ATBB", BASE64, 28..=LONG, "an Atlassian token"),
    ("npm_", BASE62, 36..=40, "an npm token"),
    ("pypi-Ag", URL_SAFE, 40..=LONG, "a PyPI token"),
    ("rubygems_", HEX, 48..=48, "a RubyGems key"),
    ("dckr_pat_ dckr_oat_", URL_SAFE, 24..=LONG, "a Docker token"),
    ("AKCp", BASE62, 60..=LONG, "an Artifactory key"),
    ("CCIPAT_", URL_SAFE, 40..=LONG, "a CircleCI token"),
    ("bkua_", HEX, 40..=40, "a Buildkite token"),
    ("squ_ sqp_ sqa_", HEX, 40..=40, "a SonarQube token"),
    // Models
    ("sk-ant-", URL_SAFE, 24..=LONG, "an Anthropic key"),
    ("sk-proj- sk-svcacct- sk-admin-", URL_SAFE, 20..=LONG, "an OpenAI key"),
    ("sk-or-v1-", HEX, 64..=64, "an OpenRouter key"),
    ("sk-", BASE62, 20..=LONG, "an API key"),
    ("hf_ api_org_", BASE62, 30..=40, "a Hugging Face token"),
    ("gsk_", BASE62, 48..=56, "a Groq key"),
    ("xai-", BASE62, 60..=LONG, "an xAI key"),
    ("pplx-", BASE62, 40..=LONG, "a Perplexity key"),
    ("r8_", BASE62, 37..=40, "a Replicate token"),
    ("nvapi-", URL_SAFE, 60..=LONG, "an NVIDIA key"),
    ("pcsk_", URL_SAFE, 40..=LONG, "a Pinecone key"),
    ("lsv2_pt_ lsv2_sk_", URL_SAFE, 32..=LONG, "a LangSmith key"),
    ("tvly-", URL_SAFE, 32..=LONG, "a Tavily key"),
    // Payments and shops
    ("sk_live_ sk_test_ rk_live_ rk_test_", BASE62, 10..=LONG, "a Stripe key"),
    ("whsec_", BASE64, 24..=LONG, "a webhook secret"),
    ("sq0atp- sq0csp-", URL_SAFE, 22..=LONG, "a Square credential"),
    ("shpat_ shpca_ shppa_ shpss_", HEX, 32..=32, "a Shopify token"),
    ("access_token$production$", ANY, 40..=LONG, "a Braintree token"),
    // Messaging
    ("xoxb- xoxp- xoxa- xoxr- xoxs- xoxc- xoxd- xoxe- xapp-", URL_SAFE, 16..=LONG, "a Slack token"),
    ("hooks.slack.com/services/ hooks.slack.com/workflows/", BASE64, 30..=LONG, "a Slack webhook"),
    ("discord.com/api/webhooks/ discordapp.com/api/webhooks/", BASE64, 60..=LONG, "a Discord webhook"),
    ("SG.", DOTTED, 60..=70, "a SendGrid key"),
    ("SK", HEX, 32..=32, TWILIO),
    ("key-", BASE62, 32..=32, MAILGUN),
    ("xkeysib-", URL_SAFE, 64..=LONG, "a Brevo key"),
    ("EAA", BASE62, 90..=LONG, META),
    // Work tools and monitoring
    ("lin_api_ lin_oauth_", BASE62, 32..=LONG, "a Linear key"),
    ("ntn_ secret_", BASE62, 43..=50, "a Notion token"),
    ("figd_", URL_SAFE, 40..=LONG, "a Figma token"),
    ("PMAK-", URL_SAFE, 50..=LONG, "a Postman key"),
    ("sntrys_ sntryu_", BASE64, 40..=LONG, "a Sentry token"),
    ("glsa_ glc_", BASE64, 32..=LONG, "a Grafana token"),
    ("NRAK-", CAPITALS, 27..=27, "a New Relic key"),
    ("dt0c01.", DOTTED, 80..=LONG, "a Dynatrace token"),
    // Stores of secrets
    ("hvs. hvb. hvr.", URL_SAFE, 24..=LONG, "a Vault token"),
    ("dp.pt. dp.st. dp.sa. dp.ct.", DOTTED, 40..=LONG, "a Doppler token"),
    ("ops_eyJ", BASE64, 60..=LONG, "a 1Password token"),
    ("AGE-SECRET-KEY-1", CAPITALS, 58..=58, "an age key"),
    ("$2a$ $2b$ $2y$ $6$ $argon2", ANY, 50..=LONG, PASSWORD_HASH),
];

/// Each prefix under its first byte, so that a word is compared with few.
static BY_FIRST_BYTE: LazyLock<[Vec<(&str, &Format)>; 128]> = LazyLock::new(|| {
    let mut table = [const { Vec::new() }; 128];
    for format in FORMATS {
        for prefix in format.0.split(' ') {
            table[usize::from(prefix.as_bytes()[0])].push((prefix, format));
        }
    }
    table
});

pub(crate) fn find(text: &str, leaks: &mut Vec<Leak>) {
    for word in runs_in_blocks(text, is_in_token).filter(|word| word.len() >= SHORTEST_TOKEN) {
        let mut start = word.start;
        while start + SHORTEST_TOKEN <= word.end {
            let rest = &text[start..word.end];
            // In `cache-key-…`, the prefix is only the end of a name.
            let is_in_name =
                |leak: &Leak| leak.what == MAILGUN && text[..start].ends_with(['-', '_']);
            match at_start_of_word(rest).filter(|leak| !is_in_name(leak)) {
                Some(leak) => {
                    leaks.push(Class::Credential.at(start..start + leak.range.end, leak.what));
                    start += leak.range.end;
                }
                None => {
                    start += colour_code(&text[..start], rest).unwrap_or(leading(rest, BASE62) + 1);
                }
            }
        }
    }
}

/// The length of the `32m` in `ESC[32m`, which a coloured log puts right before a word.
fn colour_code(before: &str, word: &str) -> Option<usize> {
    let digits = leading(head(word, 3), |byte| byte.is_ascii_digit());
    (before.ends_with(['[', ';']) && word[digits..].starts_with('m')).then_some(digits + 1)
}

/// The token that `text` starts with.
pub(crate) fn at_start(text: &str) -> Option<Leak> {
    let within = |most: usize| {
        let word = runs_in_blocks(head(text, most), is_in_token).next()?;
        (word.start == 0 && word.end >= SHORTEST_TOKEN).then(|| at_start_of_word(&text[word]))?
    };
    // Trying the first bytes alone saves reading the whole of a long text.
    within(2 * LONG).and_then(|_| within(text.len()))
}

fn at_start_of_word(word: &str) -> Option<Leak> {
    let (length, what) = prefixed(word).or_else(|| unprefixed(word, leading(word, BASE62)))?;
    Some(Class::Credential.at(0..word[..length].trim_end_matches(['.', ',', ':']).len(), what))
}

/// The length and name of the token that `word` starts with.
fn prefixed(word: &str) -> Option<(usize, &'static str)> {
    let bytes = word.as_bytes();
    let prefixes = BY_FIRST_BYTE[usize::from(bytes[0])].iter();
    let mut near = prefixes.filter(|(prefix, _)| prefix.as_bytes()[1] == bytes[1]);
    near.find_map(|(prefix, (_, alphabet, lengths, what))| {
        let rest = word.strip_prefix(prefix)?;
        let body = &rest[..leading(head(rest, LONG), alphabet)];
        let whole = body.len() == LONG || leading(&rest[body.len()..], BASE62) == 0;
        let real = || !is_placeholder(body) && !is_phrase(body);
        (whole && lengths.contains(&body.len()) && real())
            .then(|| (prefix.len() + leading(rest, alphabet), *what))
    })
}

/// Formats whose mark is not at their start. The first `first` bytes are letters and digits.
fn unprefixed(word: &str, first: usize) -> Option<(usize, &'static str)> {
    let (start, rest) = word.split_at(first);
    let after = |mark: &str, alphabet, fewest| {
        let body = rest.strip_prefix(mark)?;
        (leading(head(body, fewest), alphabet) == fewest)
            .then(|| first + mark.len() + leading(body, alphabet))
    };
    let is_hex = || start.bytes().all(HEX);
    let bot_number = start.strip_prefix("bot").unwrap_or(start);
    if start.starts_with("eyJ") {
        Some((web_token(word)?, WEB_TOKEN))
    } else if (8..=10).contains(&bot_number.len()) && bot_number.bytes().all(|it| it <= b'9') {
        Some((after(":A", URL_SAFE, 34)?, "a Telegram bot token"))
    } else if first == 32 && is_hex() {
        let mailgun = || {
            let groups = head(rest, 18).split('-').map(|group| leading(group, HEX));
            (groups.eq([0, 8, 8]) && leading(&rest[18..], BASE62) == 0).then_some((50, MAILGUN))
        };
        let mailchimp = after("-us", |byte| byte.is_ascii_digit(), 1);
        mailchimp.map(|length| (length, "a Mailchimp key")).or_else(mailgun)
    } else if first == 34 && start.starts_with("AC") && is_hex() {
        Some((after(":", HEX, 32)?, "a Twilio account and token"))
    } else if first == 14 {
        Some((after(".atlasv1.", URL_SAFE, 60)?, "a Terraform token"))
    } else if (24..=28).contains(&first) && start.starts_with(['M', 'N', 'O']) {
        let is_random = switches(head(word, 60)) > 12;
        let is_token = is_random && rest.as_bytes().get(7) == Some(&b'.');
        Some((is_token.then(|| after(".", DOTTED, 34))??, "a Discord bot token"))
    } else if start.ends_with("8Q") || start.ends_with("7Q") {
        Some((after("~", ANY, 31)?, "a Microsoft Entra client secret"))
    } else {
        None
    }
}

/// A JSON header in base64, then at least two more parts; the last is empty if nothing signs it.
fn web_token(word: &str) -> Option<usize> {
    const LONGEST_HEADER: usize = 8 * LONG;
    let header = leading(head(word, LONGEST_HEADER), URL_SAFE);
    let rest = word[header..].trim_start_matches('=').strip_prefix('.').filter(|_| header >= 12)?;
    let length = leading(rest, |byte| DOTTED(byte) || byte == b'=');
    (length >= 10).then_some(word.len() - rest.len() + length)
}

/// From the first line of a PEM or OpenPGP private key to its last, or to the end of the string.
pub(crate) fn private_keys(text: &str, leaks: &mut Vec<Leak>) {
    const RULE: &str = "-----";
    let mut end = 0;
    for (start, begin) in text.match_indices("-----BEGIN ") {
        let label = head(&text[start + begin.len()..], 40).split(RULE).next().unwrap_or_default();
        if start < end || !label.contains("PRIVATE KEY") {
            continue;
        }
        let rest = &text[start..];
        let length = match rest.split_once("-----END ") {
            Some((_, last)) => match head(last, 40).find(RULE) {
                Some(at) => rest.len() - last.len() + at + RULE.len(),
                None => rest.len(),
            },
            None => rest.len(),
        };
        end = start + length;
        leaks.push(Class::Credential.at(start..end, "a private key"));
    }
}
