//! Decides, for one route and one age of sender, which edits break the receiver.

use std::collections::{HashMap, HashSet, VecDeque};

use serde_json::{Value, json};

use crate::pairs::{Edit, PairId, Pairs};
use crate::results::Interim;
use crate::routes::{Route, Typing};
use crate::search::{GaveUp, Step};
use crate::types::{Age, NEW, Ty, Types};
use crate::{Break, Doubt, Kind, Receiver};

/// A union may hide an edit on one path to it and not on another, so several are tried.
const MAX_PATHS: usize = 32;

/// A pair, and the index of one of its edits.
pub(crate) type EditId = (PairId, usize);

pub(crate) type Outcome = Result<Break, Doubt>;

pub(crate) struct Trial<'a, 's> {
    pub pairs: &'a mut Pairs<'s>,
    /// Whether each pair has an edit in it.
    pub changed: &'a [bool],
    pub route: &'a Route<'s>,
    pub sender: Age,
}

impl<'s> Trial<'_, 's> {
    /// The edits that are not proven harmless. The whole message decides whether there is a
    /// break; the edits only explain it.
    pub fn run(&mut self) -> Vec<(EditId, Outcome)> {
        let Some(whole) = self.search(&[]).transpose() else { return Vec::new() };
        let mut blamed = self.blame();
        if blamed.is_empty() || (whole.is_ok() && blamed.iter().all(|(_, found)| found.is_err())) {
            let types = self.pairs.all[self.route.pair].types;
            let place = self.pairs.types().place(types[NEW]);
            let summary = "changed in a way that no single edit accounts for";
            let edit = Edit::new(Kind::MessageChanged, place, self.route.method, summary);
            blamed.push(((self.pairs.lone(types, edit), 0), whole));
        }
        blamed.into_iter().map(|(edit, found)| (edit, self.outcome(found))).collect()
    }

    fn sent(&self) -> Ty {
        self.pairs.all[self.route.pair].types[self.sender]
    }

    fn search(&mut self, focus: &[Step<'s>]) -> Result<Option<Value>, GaveUp> {
        self.pairs.search.witness(self.sent(), self.route.accepted[1 - self.sender], focus)
    }

    /// Looks for a witness of each edit, along the shortest paths first.
    fn blame(&mut self) -> Vec<(EditId, Result<Value, GaveUp>)> {
        let mut blamed = Vec::new();
        let (mut settled, mut hidden) = (HashSet::new(), Vec::new());
        let mut visits: HashMap<PairId, usize> = HashMap::new();
        let mut paths = VecDeque::from([(vec![self.route.pair], Vec::new())]);
        while let Some((trail, steps)) = paths.pop_front() {
            let id = trail[trail.len() - 1];
            for (edit, focus) in self.ways_to_show(id) {
                if settled.contains(&edit) {
                    continue;
                }
                match self.search(&[&steps[..], &focus].concat()).transpose() {
                    Some(found) => {
                        settled.insert(edit);
                        blamed.push((edit, found));
                    }
                    None => hidden.push((edit, focus)),
                }
            }
            for (child, step) in self.pairs.all[id].inside.clone() {
                let types = self.pairs.all[child].types;
                if self.changed[child]
                    && !trail.contains(&child)
                    && !self.pairs.search.covers(types[1 - self.sender], types[self.sender])
                {
                    let count = visits.entry(child).or_default();
                    *count += 1;
                    if *count <= MAX_PATHS {
                        // The fault must lie on this path, not merely somewhere in the same message.
                        let inward = [step[self.sender], Step::Outside(types[1 - self.sender])];
                        let steps = [&steps[..], &inward].concat();
                        paths.push_back(([&trail[..], &[child]].concat(), steps));
                    }
                }
            }
        }
        if visits.values().any(|count| *count > MAX_PATHS) {
            for (edit, focus) in hidden {
                let types = self.pairs.all[edit.0].types;
                let alone =
                    self.pairs.search.witness(types[self.sender], types[1 - self.sender], &focus);
                if alone != Ok(None) && settled.insert(edit) {
                    blamed.push((edit, Err(GaveUp("too many paths lead to this change"))));
                }
            }
        }
        blamed
    }

    fn ways_to_show(&self, id: PairId) -> Vec<(EditId, Vec<Step<'s>>)> {
        let mut ways = Vec::new();
        for (index, edit) in self.pairs.all[id].edits.iter().enumerate() {
            let own = edit.shown_by.iter().filter(|(age, _)| *age == self.sender);
            ways.extend(own.map(|(_, steps)| ((id, index), steps.clone())));
        }
        ways
    }

    fn outcome(&self, found: Result<Value, GaveUp>) -> Outcome {
        let receiver = Receiver::new(1 - self.sender, self.route.sender.other());
        let method = self.route.method.to_owned();
        let unconfirmed = GaveUp("the schemas' definitions did not confirm the witness");
        match found.and_then(|witness| self.confirm(self.plausible(witness)).ok_or(unconfirmed)) {
            Ok((type_name, receiver_type, witness)) => {
                Ok(Break { receiver, method, type_name, receiver_type, witness })
            }
            Err(GaveUp(reason)) => Err(Doubt { receiver, method, reason: reason.to_owned() }),
        }
    }

    /// The schemas let `resultType` be any string, but a real peer knows only two.
    fn plausible(&self, witness: Value) -> Value {
        let types = self.pairs.types();
        let mut better = witness.clone();
        let at =
            if witness.get("jsonrpc").is_some() { "/result/resultType" } else { "/resultType" };
        let Some(tag) = better.pointer_mut(at) else { return witness };
        let is_interim = Interim::of(types, self.sent()) == Some(Interim::InputRequired);
        *tag = if is_interim { "input_required" } else { "complete" }.into();
        let proves = types.accepts(self.sent(), &better)
            && !types.accepts(self.route.accepted[1 - self.sender], &better);
        if proves { better } else { witness }
    }

    /// Validates a witness against both schemas, and names the definition to repeat that with.
    fn confirm(&self, witness: Value) -> Option<(String, Option<String>, Value)> {
        let types = self.pairs.types();
        let (sender, receiver) = (self.sender, 1 - self.sender);
        if types.accepts(self.route.accepted[receiver], &witness) {
            return None;
        }
        let mut forms: Vec<_> = names(types, self.sent()).map(|it| (it, witness.clone())).collect();
        forms.extend(self.route.also_typed.iter().map(|typing| match typing {
            Typing::As(name) => (*name, witness.clone()),
            Typing::InResponse(name) => {
                (&**name, json!({"jsonrpc": "2.0", "id": 0, "result": witness}))
            }
        }));
        let accepts =
            |age, (name, value): &(&str, Value)| Some(types.accepts(types.find(age, name)?, value));
        forms.retain(|form| accepts(sender, form) == Some(true));
        // Best is a definition that both schemas have, and that tells them apart.
        let best = forms.into_iter().min_by_key(|form| match accepts(receiver, form) {
            Some(false) => 0,
            None => 1,
            Some(true) => 2,
        })?;
        let read_as = names(types, self.route.accepted[receiver]).next();
        let read_as =
            read_as.filter(|name| *name != best.0 && accepts(receiver, &best) != Some(false));
        Some((best.0.to_owned(), read_as.map(str::to_owned), best.1))
    }
}

/// The definitions that `ty` is, or is a union of.
fn names<'s>(types: &Types<'s>, ty: Ty) -> impl Iterator<Item = &'s str> {
    let members = if types[ty].name.is_some() { vec![ty] } else { types.members(ty) };
    members.into_iter().filter_map(|member| types[member].name)
}
