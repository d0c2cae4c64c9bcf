//! Keeps known secrets out of a recording, because a server may quote them back.

use std::borrow::Cow;

use mcplumb_schema::Revision;

/// Shorter values are too likely to occur in a message by chance, and too short for a token.
const SHORTEST_SECRET: usize = 8;

/// It has no `Debug`, so that it cannot be printed by accident.
#[derive(Clone, Default)]
pub(crate) struct Secrets(Vec<String>);

impl Secrets {
    /// Adds each part of `value`, such as the token after `Bearer` or the value of one cookie.
    pub fn add(&mut self, value: &[u8]) {
        for part in String::from_utf8_lossy(value).split([' ', ';', ',', '=', '"', '\\']) {
            let is_known = Revision::named(part).is_some() || self.0.iter().any(|it| it == part);
            if part.len() >= SHORTEST_SECRET && !is_known {
                self.0.push(part.to_owned());
            }
        }
    }

    /// The mask keeps letters as letters and digits as digits, so that what was valid stays valid.
    pub fn mask<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let mut text = Cow::Borrowed(text);
        for secret in &self.0 {
            // Some JSON encoders escape the slashes of a base64 token.
            let escaped = secret.contains('/').then(|| secret.replace('/', "\\/"));
            for secret in [Some(secret), escaped.as_ref()].into_iter().flatten() {
                if text.contains(secret) {
                    let mask =
                        secret.replace(char::is_alphabetic, "x").replace(char::is_numeric, "9");
                    text = text.replace(secret, &mask).into();
                }
            }
        }
        text
    }
}
