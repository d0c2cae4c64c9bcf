//! Small pieces of the text of a change.

use foldhash::{HashMap, HashSet};

const MAX_LISTED: usize = 6;
const MAX_SHOWN_CHARS: usize = 60;
/// Names are compared each with each, up to this many pairs.
const MAX_RENAME_CANDIDATES: usize = 40_000;
/// The Sørensen–Dice coefficient from which two names or descriptions count as alike.
const ALIKE: f64 = 0.6;
/// From here on, the names alone are enough.
const NEARLY_SAME: f64 = 0.8;

/// Joins the first few items, and counts the rest.
pub(crate) fn list(items: impl ExactSizeIterator<Item = String>, separator: &str) -> String {
    let rest = items.len().saturating_sub(MAX_LISTED);
    let mut shown: Vec<_> = items.take(MAX_LISTED).collect();
    shown.extend((rest > 0).then(|| format!("{rest} more")));
    shown.join(separator)
}

/// The start of a text that is too long for a summary.
pub(crate) fn abridged(text: &str) -> String {
    match text.char_indices().nth(MAX_SHOWN_CHARS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// Stands for a text in an id: the text itself if it is short, and otherwise its digest.
pub(crate) fn short_name(text: &str) -> String {
    if text.chars().count() > MAX_SHOWN_CHARS { digest(text) } else { text.to_owned() }
}

/// FNV-1a. Users store it in ids, so it must never change.
pub(crate) fn digest(text: &str) -> String {
    let step = |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    format!("{:08x}", text.bytes().fold(0x811c_9dc5, step))
}

/// Something that only one version has.
pub(crate) struct Rename<'a> {
    pub name: &'a str,
    pub description: Option<&'a str>,
    /// The same for two things of the same type.
    pub outline: String,
}

/// For each of `removed`, the index of the one in `added` that has probably taken its place.
pub(crate) fn probable_renames(removed: &[Rename], added: &[Rename]) -> Vec<Option<usize>> {
    let mut candidates = Vec::new();
    if removed.len() * added.len() <= MAX_RENAME_CANDIDATES {
        let is_only = removed.len() == 1 && added.len() == 1;
        for (from, old) in removed.iter().enumerate() {
            let scores = added
                .iter()
                .enumerate()
                .filter_map(|(to, new)| Some((likeness(old, new, is_only)?, from, to)));
            candidates.extend(scores);
        }
    } else {
        let described = added
            .iter()
            .enumerate()
            .filter_map(|(to, it)| Some(((it.description?, &it.outline), to)));
        let twins: HashMap<_, _> = described.collect();
        let found = removed.iter().enumerate().filter_map(|(from, it)| {
            Some((1.0, from, *twins.get(&(it.description?, &it.outline))?))
        });
        candidates.extend(found);
    }
    candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (mut successors, mut taken) = (vec![None; removed.len()], HashSet::default());
    for (_, from, to) in candidates {
        if successors[from].is_none() && taken.insert(to) {
            successors[from] = Some(to);
        }
    }
    successors
}

/// It takes two of these signs: the same type, a like name, a like description, and no rival.
fn likeness(old: &Rename, new: &Rename, is_only: bool) -> Option<f64> {
    let letters = |name: &str| name.to_lowercase().replace(|it: char| !it.is_alphanumeric(), "");
    let [a, b] = [old.name, new.name].map(letters);
    let is_part = a.len().min(b.len()) >= 3 && (a.contains(&b) || b.contains(&a));
    let name = strsim::sorensen_dice(&a, &b).max(if is_part { ALIKE } else { 0.0 });
    let is_same_type = old.outline == new.outline;
    if !is_same_type && name < ALIKE {
        return None;
    }
    let description =
        old.description.zip(new.description).map(|(a, b)| strsim::sorensen_dice(a, b));
    // Descriptions that have nothing in common speak against the only candidate.
    let is_unrivalled = is_only && description.is_none_or(|it| it >= ALIKE / 2.0);
    let description = description.unwrap_or_default();
    let signs =
        [is_same_type, name >= ALIKE, description >= ALIKE, is_unrivalled, name >= NEARLY_SAME];
    (signs.iter().filter(|sign| **sign).count() >= 2)
        .then_some(name + description + f64::from(is_same_type))
}
