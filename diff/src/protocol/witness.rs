//! Validates a witness, and names the definition with which anyone can repeat that.

use serde_json::{Value, json};

use super::results::Interim;
use super::route::{Route, Typing};
use crate::causes::Outcome;
use crate::pairs::Pairs;
use crate::search::GaveUp;
use crate::types::{Age, Ty, Types};
use crate::{Break, Doubt, Receiver};

pub(super) fn outcome<'s>(
    pairs: &Pairs<'s>,
    route: &Route<'s>,
    sender: Age,
    found: Result<Value, GaveUp>,
) -> Outcome {
    let (types, sent) = (pairs.types(), pairs.all[route.pair].types[sender]);
    let check = Check { types, route, sender, sent, accepted: route.accepted[1 - sender] };
    let receiver = Receiver::new(1 - sender, route.sender.other());
    let method = route.method.to_owned();
    let confirmed = found.and_then(|witness| {
        let witness = check.plausible(witness);
        check
            .confirm(&witness)
            .ok_or_else(|| GaveUp::unconfirmed(types, [sent, check.accepted], &witness))
    });
    match confirmed {
        Ok((type_name, receiver_type, witness)) => Ok(Break {
            receiver,
            method,
            name: None,
            type_name,
            receiver_type,
            witness: Some(witness),
        }),
        Err(GaveUp(reason)) => {
            Err(Doubt { receiver, method, name: None, reason: reason.into_owned() })
        }
    }
}

struct Check<'a, 's> {
    types: &'a Types<'s>,
    route: &'a Route<'s>,
    sender: Age,
    sent: Ty,
    accepted: Ty,
}

impl Check<'_, '_> {
    fn proves(&self, witness: &Value) -> bool {
        [self.sent, self.accepted].map(|ty| self.types.accepts(ty, witness))
            == [Some(true), Some(false)]
    }

    /// The schemas let `resultType` be any string, but a real peer knows only two.
    fn plausible(&self, witness: Value) -> Value {
        let mut better = witness.clone();
        let at =
            if witness.get("jsonrpc").is_some() { "/result/resultType" } else { "/resultType" };
        let Some(tag) = better.pointer_mut(at) else { return witness };
        let is_interim = Interim::of(self.types, self.sent) == Some(Interim::InputRequired);
        *tag = if is_interim { "input_required" } else { "complete" }.into();
        if self.proves(&better) { better } else { witness }
    }

    /// The sender's definition, the receiver's if that has another name, and the value of both.
    fn confirm(&self, witness: &Value) -> Option<(String, Option<String>, Value)> {
        if !self.proves(witness) {
            return None;
        }
        let (types, sender, receiver) = (self.types, self.sender, 1 - self.sender);
        let mut forms: Vec<_> = names(types, self.sent).map(|it| (it, witness.clone())).collect();
        forms.extend(self.route.also_typed.iter().map(|typing| match typing {
            Typing::As(name) => (*name, witness.clone()),
            Typing::InResponse(name) => {
                (&**name, json!({"jsonrpc": "2.0", "id": 1, "result": witness}))
            }
        }));
        let accepts = |age: Age, (name, value): &(&str, Value)| {
            types.schemas[age].accepts(&types.schemas[age].find(name)?.node, value)
        };
        forms.retain(|form| accepts(sender, form) == Some(true));
        // Best is a definition that both schemas have, and that tells them apart.
        let best = forms.into_iter().min_by_key(|form| match accepts(receiver, form) {
            Some(false) => 0,
            None => 1,
            Some(true) => 2,
        })?;
        let read_as = names(types, self.accepted).next();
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
