//! Gathers edits into changes: one for each cause, however many places and methods it reaches.

use std::collections::{BTreeMap, BTreeSet};

use crate::judge::Outcome;
use crate::pairs::Edit;
use crate::search::size;
use crate::{ANY_METHOD, Break, Change, Doubt, Kind, Place, Verdict};

#[derive(Default)]
pub(crate) struct Causes(BTreeMap<Key, Cause>);

/// An edit's kind, topic, summary and detail.
type Key = (Kind, String, String, String);

#[derive(Default)]
pub(crate) struct Cause {
    places: BTreeSet<Place>,
    methods: BTreeSet<String>,
    breaks: Vec<Break>,
    undecided: Vec<Doubt>,
}

fn key(edit: &Edit) -> Key {
    (edit.kind, edit.topic.clone(), edit.summary.clone(), edit.detail.clone())
}

impl Causes {
    pub fn has(&self, edit: &Edit) -> bool {
        self.0.contains_key(&key(edit))
    }

    /// Notes that `method` reaches the edit.
    pub fn reach(&mut self, edit: &Edit, method: &str) -> &mut Cause {
        let cause = self.0.entry(key(edit)).or_default();
        cause.places.insert(edit.place.clone());
        cause.methods.insert(method.to_owned());
        cause
    }

    pub fn into_changes(self) -> Vec<Change> {
        let mut changes: Vec<_> = self.0.into_iter().map(|(key, it)| it.into_change(key)).collect();
        changes.sort_by(|a, b| (a.verdict, a.kind, &a.id).cmp(&(b.verdict, b.kind, &b.id)));
        changes
    }
}

impl Cause {
    pub fn add(&mut self, outcome: Outcome) {
        match outcome {
            Ok(proof) => self.breaks.push(proof),
            Err(doubt) => self.undecided.push(doubt),
        }
    }

    fn into_change(self, (kind, _, summary, detail): Key) -> Change {
        let Self { places, mut methods, mut breaks, mut undecided } = self;
        breaks.sort_by_cached_key(|it| (it.receiver, it.method.clone(), size(&it.witness)));
        breaks.dedup_by(|a, b| (a.receiver, &a.method) == (b.receiver, &b.method));
        // The envelope says nothing new to a receiver that a method already shows broken.
        let by_method = breaks.iter().filter(|it| it.method != ANY_METHOD);
        let by_method: BTreeSet<_> = by_method.map(|it| it.receiver).collect();
        breaks.retain(|it| it.method != ANY_METHOD || !by_method.contains(&it.receiver));
        if methods.len() > 1 && breaks.iter().all(|it| it.method != ANY_METHOD) {
            methods.remove(ANY_METHOD);
        }
        undecided.sort_by(|a, b| (a.receiver, &a.method).cmp(&(b.receiver, &b.method)));
        undecided.dedup_by(|a, b| (a.receiver, &a.method) == (b.receiver, &b.method));
        undecided
            .retain(|a| !breaks.iter().any(|b| (a.receiver, &a.method) == (b.receiver, &b.method)));
        let verdict = match (breaks.is_empty(), undecided.is_empty()) {
            (false, _) => Verdict::Breaking,
            (true, false) => Verdict::Undecided,
            (true, true) => Verdict::Compatible,
        };
        let mut places: Vec<_> = places.into_iter().collect();
        places.dedup_by(|a, b| a.name == b.name);
        let (subject, pattern) = subject(&places);
        let detail = detail.replace('"', "").replace(' ', "-");
        let id = [kind.name(), &pattern, &detail].join(":").trim_end_matches(':').to_owned();
        Change {
            id,
            kind,
            verdict,
            pointer: places[0].pointer.clone(),
            message: format!("{subject}: {summary}"),
            places,
            methods: methods.into_iter().collect(),
            breaks,
            undecided,
            accepted_because: None,
        }
    }
}

/// The places in words, and as a part of an id.
fn subject(places: &[Place]) -> (String, String) {
    let first = &places[0].name;
    let mut endings = first.match_indices('.').map(|(index, _)| &first[index..]);
    let ending = endings.find(|ending| places.iter().all(|place| place.name.ends_with(ending)));
    match (places, ending) {
        ([_], _) => (format!("`{first}`"), first.clone()),
        ([_, second], _) => {
            (format!("`{first}` and `{}`", second.name), format!("*{}", ending.unwrap_or_default()))
        }
        (_, Some(end)) => (format!("`{}` in {} types", &end[1..], places.len()), format!("*{end}")),
        (_, None) => (format!("`{first}` and {} more places", places.len() - 1), "*".to_owned()),
    }
}
