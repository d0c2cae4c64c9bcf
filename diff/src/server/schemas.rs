//! Compares the schemas of a tool's arguments and of its output.

use std::rc::Rc;

use mcplumb_schema::{Bound, Decimal, Number, Schema};
use serde_json::{Value, json};

use super::Comparison;
use super::entry::Entry;
use crate::blame::{Blame, Scope};
use crate::pairs::{Edit, Pairs, Subject};
use crate::search::{GaveUp, Search};
use crate::types::{Age, Form, NEW, OLD, Object, Ty, Types};
use crate::{Break, Doubt, Kind, Place, Receiver, Verdict};

const LARGEST_SAFE_INTEGER: i64 = (1 << 53) - 1;

/// One schema of one entry.
#[derive(Clone, Copy)]
struct Contract<'a> {
    entry: Entry<'a>,
    /// The schema's key in the entry, which is also the name of its root.
    key: &'a str,
    subject: Subject,
    sender: Age,
    receiver: Receiver,
}

impl Contract<'_> {
    /// Moves a place in the schema to its place in the listing.
    fn place(self, place: &Place) -> Place {
        let inside = place
            .name
            .strip_prefix(self.key)
            .filter(|rest| !rest.starts_with(char::is_alphanumeric));
        let inside = inside.map_or(format!(".{}", place.name), str::to_owned);
        let suffix =
            if self.subject == Subject::Output { format!(".{}{inside}", self.key) } else { inside };
        // A prompt's arguments are a list, which only stands in for a schema.
        let pointer = if self.key == "arguments" { "" } else { &place.pointer };
        self.entry.place(&suffix, &format!("/{}{pointer}", self.key))
    }

    fn whole(self, kind: Kind, summary: &str) -> Edit<'static> {
        Edit::new(
            kind,
            self.entry.place(&format!(".{}", self.key), &format!("/{}", self.key)),
            self.key,
            summary,
        )
    }

    fn doubt(self, reason: String) -> Doubt {
        let (method, name) = (self.entry.method().to_owned(), Some(self.entry.name.to_owned()));
        Doubt { receiver: self.receiver, method, name, reason }
    }
}

impl Comparison {
    pub(super) fn input(&mut self, entry: Entry, key: &str, documents: [&Value; 2]) {
        let contract = Contract {
            entry,
            key,
            subject: Subject::Input,
            sender: OLD,
            receiver: Receiver::NewServer,
        };
        let no_parameters = json!({"type": "object"});
        self.contract(contract, documents.map(|it| if it.is_null() { &no_parameters } else { it }));
    }

    pub(super) fn output(&mut self, entry: Entry, documents: [&Value; 2]) {
        let (subject, receiver) = (Subject::Output, Receiver::OldClient);
        let contract = Contract { entry, key: "outputSchema", subject, sender: NEW, receiver };
        match documents {
            [Value::Null, _] => {
                let edit = contract.whole(Kind::OutputSchemaAdded, "the output now has a schema");
                self.record(&edit, entry.method(), Verdict::Compatible);
            }
            [_, Value::Null] => {
                let edit =
                    contract.whole(Kind::OutputSchemaRemoved, "the output no longer has a schema");
                self.record(&edit, entry.method(), Verdict::Breaking)
                    .add(Ok(entry.loss(receiver, "output")));
            }
            _ => self.contract(contract, documents),
        }
    }

    fn contract(&mut self, contract: Contract, documents: [&Value; 2]) {
        let (earlier, method) = (self.edits, contract.entry.method());
        match documents.map(|document| Schema::standalone(contract.key, contract.key, document)) {
            [Ok(old), Ok(new)] => self.schemas(contract, [&old, &new]),
            [Err(error), _] | [_, Err(error)] => {
                let edit =
                    contract.whole(Kind::MessageChanged, "changed, and could not be compared");
                self.record(&edit, method, Verdict::Undecided)
                    .add(Err(contract.doubt(error.to_string())));
            }
        }
        if self.edits > earlier || mcplumb_listing::differ_only_in_order(documents) {
            return;
        }
        // The descriptions inside conditions and of single constants belong to no pair of types.
        let [old, new] = documents.map(|document| {
            let mut texts = Vec::new();
            collect_descriptions(document, &mut texts);
            texts.sort_unstable();
            texts.dedup();
            texts
        });
        let edit = contract.whole(Kind::SchemaRewritten, "rewritten with the same meaning");
        let [lost, gained] = [[&old, &new], [&new, &old]].map(|[own, other]| {
            own.iter()
                .filter(|text| other.binary_search(text).is_err())
                .copied()
                .collect::<Vec<_>>()
                .join(" ")
        });
        if lost.is_empty() || gained.is_empty() {
            self.record(&edit, method, Verdict::Compatible);
        } else {
            self.description(edit.place, method, [&lost, &gained]);
        }
    }

    fn schemas(&mut self, contract: Contract, schemas: [&Schema; 2]) {
        let Contract { entry, sender, .. } = contract;
        let mut types = Types::new(schemas);
        let roots = [OLD, NEW].map(|age| types.find(age, contract.key).unwrap_or(Ty::ANY));
        drop_safe_integer_bounds(&mut types);
        if contract.subject == Subject::Input {
            send_only_declared(&mut types, roots[sender]);
        }
        let mut pairs =
            Pairs::new(Search::new(types, std::mem::take(&mut self.automata)), contract.subject);
        let root = pairs.root(roots);
        pairs.finish();
        let scope = Scope::new(&pairs, root, |_| false);
        let blamed =
            Blame { pairs: &mut pairs, scope: &scope, sender, accepted: roots[1 - sender] }.run();
        for edit in pairs.all.iter_mut().flat_map(|pair| &mut pair.edits) {
            edit.place = contract.place(&edit.place);
            // A change to an input is never the same change as one to an output.
            edit.topic.insert_str(0, contract.key);
        }
        for edit in
            scope.edits(&pairs).into_iter().map(|id| pairs.edit_at(id)).filter(|it| !it.is_indirect)
        {
            let verdict = match (edit.kind, contract.subject) {
                (Kind::DefaultChanged | Kind::FormatChanged, _) => Verdict::Review,
                (_, Subject::Input) if edit.is_loss => Verdict::Breaking,
                _ if edit.is_loss => Verdict::Review,
                _ => Verdict::Compatible,
            };
            let cause = self.record(edit, entry.method(), verdict);
            if verdict == Verdict::Breaking {
                cause.add(Ok(entry.loss(contract.receiver, "parameter")));
            }
        }
        for (edit, found) in blamed {
            let confirmed = found.and_then(|witness| {
                let accepts = |age: Age| schemas[age].accepts(&schemas[age].root()?.node, &witness);
                match [sender, 1 - sender].map(accepts) {
                    [Some(true), Some(false)] => Ok(witness),
                    _ => Err(GaveUp::unconfirmed(pairs.types(), roots, &witness)),
                }
            });
            self.record(pairs.edit_at(edit), entry.method(), Verdict::Compatible).add(
                match confirmed {
                    Ok(witness) => Ok(Break {
                        witness: Some(witness),
                        ..entry.loss(contract.receiver, contract.key)
                    }),
                    Err(GaveUp(reason)) => Err(contract.doubt(reason.into_owned())),
                },
            );
        }
        for it in pairs.reworded.values() {
            self.description(contract.place(&it.place), entry.method(), [&it.old, &it.new]);
        }
        self.automata = pairs.search.automata;
    }
}

/// A tool that declares no parameter is called with none, even though its schema is that of a map.
fn send_only_declared(types: &mut Types, root: Ty) {
    for member in types.members(types.base(root)) {
        if let Some(object) = types.object(member).filter(|object| object.min_fields == 0) {
            let object = Object { is_map: false, ..Rc::unwrap_or_clone(object) };
            types.replace(types.base(member), Form::Object(object.into()));
        }
    }
}

/// zod 4 bounds every integer by ±(2^53 − 1), which no caller of such a server could exceed before.
/// Where a schema does that, no wider bound counts either.
fn drop_safe_integer_bounds(types: &mut Types) {
    let [lowest, highest] = [-LARGEST_SAFE_INTEGER, LARGEST_SAFE_INTEGER].map(Decimal::from);
    let numbers = types.numbers();
    let mut bounds = numbers.iter().flat_map(|(_, it)| it.minimum.iter().chain(&it.maximum));
    if !bounds.any(|it| !it.exclusive && (it.value == lowest || it.value == highest)) {
        return;
    }
    for (ty, number) in numbers {
        let kept = |bound: &Option<Bound>, is_kept| bound.clone().filter(|_| is_kept);
        let number = Number {
            minimum: kept(&number.minimum, number.is_too_small(&lowest)),
            maximum: kept(&number.maximum, number.is_too_large(&highest)),
            ..Number::clone(&number)
        };
        types.replace(ty, Form::Number(number.into()));
    }
}

fn collect_descriptions<'v>(value: &'v Value, found: &mut Vec<&'v str>) {
    found.extend(value.get("description").and_then(Value::as_str));
    let members = value.as_object().into_iter().flat_map(|members| members.values());
    members
        .chain(value.as_array().into_iter().flatten())
        .for_each(|it| collect_descriptions(it, found));
}
