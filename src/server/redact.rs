//! Keeps credentials, and what differs from one checkout to the next, out of a snapshot.

use std::cmp::Reverse;
use std::env;
use std::path::Path;

use anyhow::{Context, Result};
use mcplumb_listing::{Kind, Listing};
use mcplumb_secrets::{Class, Detector, is_distinctive, is_secret_variable};
use serde_json::Value;

use super::variables;
use crate::config::Config;
use crate::config::server::Settings;

/// The same for every secret, so that a snapshot does not depend on whose key it was taken with.
const REDACTED: &str = "<redacted>";
const PROJECT: &str = "<project>";

pub struct Redactor {
    detector: Detector,
    /// The values of the server's secret environment variables, longest first.
    secrets: Vec<String>,
}

impl Redactor {
    pub fn new(config: &Config, settings: &Settings) -> Result<Self> {
        let leaks = &config.file.leaks;
        let detector = Detector::new(&leaks.allow, &leaks.extra)
            .with_context(|| format!("{}: a pattern for leaks is invalid", config.name))?;
        let inherited = env::vars_os().filter_map(|(name, value)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        });
        let added = (settings.env.iter())
            .filter_map(|(name, value)| Some((name.clone(), variables::expand(value).ok()?)));
        let in_headers: Vec<_> =
            settings.headers.values().flat_map(|it| variables::names(it)).collect();
        let is_secret = |(name, value): &(String, String)| {
            is_secret_variable(name, value)
                || (in_headers.contains(&&**name) && is_distinctive(value))
        };
        let mut secrets: Vec<_> =
            inherited.chain(added).filter(is_secret).map(|(_, it)| it).collect();
        secrets.sort_by_key(|secret| Reverse(secret.len()));
        Ok(Self { detector, secrets })
    }

    pub fn finds_secret(&self, text: &str) -> bool {
        self.without_secrets(text) != text
    }

    /// Rewrites every string of `listing`. `root` is the folder that the server runs in.
    pub fn apply(&self, listing: &mut Listing, root: &Path) {
        let rewrite = |text: &mut String| *text = without_folder(&self.without_secrets(text), root);
        listing.instructions.iter_mut().for_each(rewrite);
        listing.capabilities.iter_mut().for_each(|value| for_each_string(value, &rewrite));
        for kind in Kind::ALL {
            let definitions = listing.entries_mut(kind).iter_mut().flat_map(|it| it.values_mut());
            definitions.for_each(|value| for_each_string(value, &rewrite));
        }
    }

    fn without_secrets(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for secret in &self.secrets {
            if text.contains(secret) {
                text = text.replace(secret, REDACTED);
            }
        }
        for leak in self.detector.find(&text).into_iter().rev() {
            if leak.class == Class::Credential {
                text.replace_range(leak.range, REDACTED);
            }
        }
        text
    }
}

/// Servers often put their working directory in a default or a description.
fn without_folder(text: &str, folder: &Path) -> String {
    // A path as short as `/app` is as likely to be part of a URL.
    let Some(folder) = folder.to_str().filter(|_| folder.components().count() > 2) else {
        return text.to_owned();
    };
    let mut pieces = text.split(folder);
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let continues_name =
            piece.starts_with(|it: char| it.is_alphanumeric() || "-_".contains(it));
        text.extend([if continues_name { folder } else { PROJECT }, piece]);
    }
    text
}

fn for_each_string(value: &mut Value, rewrite: &impl Fn(&mut String)) {
    match value {
        Value::String(text) => rewrite(text),
        Value::Array(items) => items.iter_mut().for_each(|item| for_each_string(item, rewrite)),
        Value::Object(members) => {
            for (mut key, mut member) in std::mem::take(members) {
                rewrite(&mut key);
                for_each_string(&mut member, rewrite);
                members.insert(key, member);
            }
        }
        _ => {}
    }
}
