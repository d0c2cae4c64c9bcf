//! Gathers edits into changes: one for each cause, however many places and methods it reaches.

use std::collections::{BTreeMap, BTreeSet};

use crate::pairs::Edit;
use crate::search::size;
use crate::{ANY_METHOD, Break, Change, Doubt, Kind, Place, Receiver, Verdict};

pub(crate) type Outcome = Result<Break, Doubt>;

#[derive(Default)]
pub(crate) struct Causes(BTreeMap<Key, Cause>);

/// An edit's kind, topic, summary and detail.
type Key = (Kind, String, String, String);

#[derive(Default)]
pub(crate) struct Cause {
    /// The pointer of each place, by its name.
    places: BTreeMap<String, String>,
    methods: BTreeSet<String>,
    /// What each edit says of a rename, and of a missing deprecation.
    renamed_to: BTreeSet<Option<String>>,
    is_unannounced: bool,
    breaks: Vec<Break>,
    undecided: Vec<Doubt>,
    /// The verdict that it has even if it breaks nobody.
    at_best: Option<Verdict>,
    wording: Option<[String; 2]>,
    is_indirect: bool,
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
        let pointer = cause.places.entry(edit.place.name.clone()).or_default();
        if pointer.is_empty() {
            pointer.clone_from(&edit.place.pointer);
        }
        cause.methods.insert(method.to_owned());
        cause.renamed_to.insert(edit.renamed_to.clone());
        cause.is_unannounced |= edit.is_unannounced;
        cause.is_indirect = edit.is_indirect;
        cause
    }

    /// `noun` is what a message calls several places that end alike.
    pub fn into_changes(self, noun: &str) -> Vec<Change> {
        let is_listed =
            |it: &Cause| !(it.is_indirect && it.breaks.is_empty() && it.undecided.is_empty());
        let causes = self.0.into_iter().filter(|(_, cause)| is_listed(cause));
        let mut changes: Vec<_> = causes.map(|(key, it)| it.into_change(key, noun)).collect();
        changes.sort_by(|a, b| (a.verdict, a.kind, &a.id).cmp(&(b.verdict, b.kind, &b.id)));
        changes
    }
}

/// Whom an outcome is about, and in which call.
type Audience = (Receiver, String, Option<String>);

impl Cause {
    pub fn add(&mut self, outcome: Outcome) {
        match outcome {
            Ok(proof) => self.breaks.push(proof),
            Err(doubt) => self.undecided.push(doubt),
        }
    }

    pub fn at_best(&mut self, verdict: Verdict) -> &mut Self {
        self.at_best = self.at_best.into_iter().chain([verdict]).min();
        self
    }

    pub fn reword(&mut self, old: &str, new: &str) {
        self.wording = Some([old, new].map(str::to_owned));
    }

    /// What follows the summary in the message.
    fn remarks(&self, summary: &str) -> String {
        let deprecation = match self.is_unannounced {
            true if summary.ends_with("removed") => " without having been deprecated",
            true => ", which was removed without having been deprecated",
            false => "",
        };
        match self.renamed_to.first().filter(|_| self.renamed_to.len() == 1) {
            Some(Some(name)) => format!("{deprecation}; probably renamed to `{name}`"),
            _ => deprecation.to_owned(),
        }
    }

    fn into_change(self, (kind, _, summary, detail): Key, noun: &str) -> Change {
        let remarks = self.remarks(&summary);
        let Self { places, mut methods, mut breaks, mut undecided, at_best, wording, .. } = self;
        let broken = |it: &Break| -> Audience { (it.receiver, it.method.clone(), it.name.clone()) };
        let doubted =
            |it: &Doubt| -> Audience { (it.receiver, it.method.clone(), it.name.clone()) };
        breaks.sort_by_cached_key(|it| (broken(it), it.witness.as_ref().map_or(usize::MAX, size)));
        breaks.dedup_by_key(|it| broken(it));
        // The envelope says nothing new to a receiver that a method already shows broken.
        let by_method = breaks.iter().filter(|it| it.method != ANY_METHOD);
        let by_method: BTreeSet<_> = by_method.map(|it| it.receiver).collect();
        breaks.retain(|it| it.method != ANY_METHOD || !by_method.contains(&it.receiver));
        if methods.len() > 1 && breaks.iter().all(|it| it.method != ANY_METHOD) {
            methods.remove(ANY_METHOD);
        }
        let mut settled: BTreeSet<_> = breaks.iter().map(broken).collect();
        undecided.sort_by_cached_key(doubted);
        undecided.retain(|doubt| settled.insert(doubted(doubt)));
        let verdict = match (breaks.is_empty(), undecided.is_empty()) {
            (false, _) => Verdict::Breaking,
            (true, false) => Verdict::Undecided,
            (true, true) => at_best.unwrap_or(Verdict::Compatible),
        };
        let places: Vec<_> =
            places.into_iter().map(|(name, pointer)| Place { name, pointer }).collect();
        let (subject, pattern) = subject(&places, noun);
        let detail = detail.replace('"', "").replace(' ', "-");
        let id = [kind.name(), &pattern, &detail].join(":").trim_end_matches(':').to_owned();
        Change {
            id,
            kind,
            verdict,
            pointer: places[0].pointer.clone(),
            message: format!("{subject}: {summary}{remarks}"),
            places,
            methods: methods.into_iter().collect(),
            breaks,
            undecided,
            wording,
            accepted_because: None,
        }
    }
}

/// The places in words, and as a part of an id.
fn subject(places: &[Place], noun: &str) -> (String, String) {
    let first = &places[0].name;
    let mut endings = first.match_indices('.').map(|(index, _)| &first[index..]);
    let ending = endings.find(|ending| places.iter().all(|place| place.name.ends_with(ending)));
    match (places, ending) {
        ([_], _) => (format!("`{first}`"), first.clone()),
        ([_, second], _) => {
            (format!("`{first}` and `{}`", second.name), format!("*{}", ending.unwrap_or_default()))
        }
        (_, Some(end)) => {
            (format!("`{}` in {} {noun}", &end[1..], places.len()), format!("*{end}"))
        }
        (_, None) => (format!("`{first}` and {} more places", places.len() - 1), "*".to_owned()),
    }
}
