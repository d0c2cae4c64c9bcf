//! The search for an object.

use std::collections::BTreeSet;
use std::rc::Rc;

use foldhash::HashSet;
use mcplumb_schema::is_within;
use serde_json::{Map, Value};

use super::slots::{Goal, Slot, State};
use super::{Found, GaveUp, MAX_WITNESS_VALUES, Search, Step, Term, size_ranges};
use crate::types::{Form, Object, Ty};

/// Witnesses read best in the order that messages are written.
const LEADING_KEYS: [&str; 4] = ["jsonrpc", "id", "method", "type"];
const COSTLY_KEY: GaveUp =
    GaveUp::new("a constraint on the names of properties could not be evaluated");

/// The objects that a value must be of, and those that it must not be of.
struct Objects<'s> {
    own: Vec<(Term, Rc<Object<'s>>)>,
    rivals: Vec<Rc<Object<'s>>>,
    /// The names that any of them declares.
    names: BTreeSet<&'s str>,
    /// The undeclared keys that the value may have, in classes that all the objects treat alike.
    key_classes: Vec<Vec<Term>>,
}

impl<'s> Objects<'s> {
    fn sent(&self) -> impl Iterator<Item = &Object<'s>> {
        self.own.iter().filter(|(term, _)| matches!(term, Term::Sent(_))).map(|(_, it)| &**it)
    }
}

impl<'s> Search<'s> {
    pub(super) fn object(&mut self, own: &[Term], rivals: &[Ty], focus: &[Step<'s>]) -> Found {
        let mut objects = self.objects(own, rivals);
        if let Some(Step::Key(name) | Step::Without(name)) = focus.first() {
            objects.names.insert(name);
        }
        objects.key_classes = self.key_classes(&objects)?;
        let mut slots = self.slots(&objects)?;
        let is_required = |slot: &Slot| objects.own.iter().any(|(_, it)| it.requires(&slot.key));
        slots.sort_by_key(|slot| !is_required(slot));
        for slot in slots.iter_mut().take_while(|slot| is_required(slot)) {
            if !self.fill(slot)? {
                return Ok(None);
            }
        }
        let [step, rest @ ..] = focus else { return self.fill_object(&objects, &mut slots) };
        let is_target = |index: &usize| {
            let slot = &slots[*index];
            match step {
                Step::Key(name) => slot.key == *name,
                Step::Without(name) => slot.key == *name && !is_required(slot),
                Step::OtherKey(keys) => {
                    slot.class.is_some()
                        && (*index == 0 || slots[index - 1].class != slot.class)
                        && self.types.accepts(*keys, &slot.key.as_ref().into()) != Some(false)
                }
                _ => false,
            }
        };
        let targets: Vec<_> = (0..slots.len()).filter(is_target).collect();
        self.first(targets, |search, index| {
            let mut slots = slots.clone();
            slots[index].focus = rest;
            if let Step::Without(_) = step {
                slots[index].state = State::Absent;
            } else if !search.fill(&mut slots[index])? {
                return Ok(None);
            }
            search.fill_object(&objects, &mut slots)
        })
    }

    fn objects(&self, own: &[Term], rivals: &[Ty]) -> Objects<'s> {
        let own: Vec<_> =
            own.iter().filter_map(|it| Some((*it, self.types.object(it.ty())?))).collect();
        let rivals = rivals.iter().filter_map(|rival| self.types.object(*rival));
        let may_match =
            |rival: &Rc<Object>| !own.iter().any(|(_, it)| self.types.tags_differ(it, rival));
        let rivals: Vec<_> = rivals.filter(may_match).collect();
        let all = own.iter().map(|(_, object)| object).chain(&rivals);
        let names = all.flat_map(|object| &object.fields).map(|field| field.name).collect();
        Objects { own, rivals, names, key_classes: Vec::new() }
    }

    /// Whether a sender may use any key at all, even one that the receiver gives a meaning.
    fn sends_any_key(&self, objects: &Objects) -> bool {
        let lists_keys =
            |it: &Object| matches!(self.types[self.types.base(it.names)].form, Form::Literals(_));
        objects.sent().next().is_none()
            || objects
                .sent()
                .any(|it| !self.types.is_any(it.others) || (it.is_map && lists_keys(it)))
    }

    fn sends_by_pattern(&self, objects: &Objects, key: &str) -> bool {
        let mut patterns = objects.sent().flat_map(|it| &it.patterns);
        patterns.any(|[keys, _]| self.types.accepts(*keys, &key.into()) != Some(false))
    }

    fn key_classes(&mut self, objects: &Objects<'s>) -> Result<Vec<Vec<Term>>, GaveUp> {
        let own = || objects.own.iter().map(|(_, object)| object);
        let is_map = self.sends_any_key(objects) || objects.sent().all(|it| it.is_map);
        if own().any(|it| it.patterns.is_empty() && self.types.is_never(it.others))
            || !(is_map || objects.sent().any(|it| !it.patterns.is_empty()))
        {
            return Ok(Vec::new());
        }
        let names = own().map(|it| it.names).filter(|names| *names != Ty::ANY);
        let mut classes = vec![names.chain([Ty::STRING]).map(Term::In).collect::<Vec<_>>()];
        let patterns =
            own().chain(&objects.rivals).flat_map(|it| &it.patterns).map(|[keys, _]| *keys);
        let dividers: BTreeSet<_> =
            patterns.chain(objects.rivals.iter().map(|it| it.names)).collect();
        for divider in dividers.into_iter().filter(|it| *it != Ty::ANY) {
            for class in std::mem::take(&mut classes) {
                for term in [Term::In(divider), Term::Out(divider)] {
                    let narrower = [&class[..], &[term]].concat();
                    if self.find_key(narrower.clone())?.is_some() {
                        classes.push(narrower);
                    }
                }
            }
        }
        let sent: Vec<_> =
            objects.sent().flat_map(|it| &it.patterns).map(|it| Term::In(it[0])).collect();
        classes.retain(|class| is_map || class.iter().any(|term| sent.contains(term)));
        Ok(classes)
    }

    /// A key is a string, so its search ends by itself and must not be postponed.
    fn find_key(&mut self, terms: Vec<Term>) -> Result<Option<String>, GaveUp> {
        let found = self.explore(Default::default(), &terms, &[])?;
        Ok(found.and_then(|key| key.as_str().map(str::to_owned)))
    }

    /// A key of a class that is not yet `taken`, and then is.
    fn fresh_key(&mut self, class: &[Term], taken: &mut Keys) -> Result<Option<String>, GaveUp> {
        let numbered =
            (taken.numbered..).map(|n| if n == 0 { "key".into() } else { format!("key{}", n + 1) });
        let mut key = numbered.into_iter().find(|key| !taken.all.contains(key));
        let fits =
            |key: &str| class.iter().all(|it| it.is_met(&self.types, &key.into()) == Some(true));
        if key.as_deref().is_some_and(fits) {
            taken.numbered += 1;
        } else {
            self.spend(taken.all.len())?;
            let mut used: Vec<_> = taken.all.iter().map(|key| Value::from(key.as_str())).collect();
            used.sort_by(|a, b| a.as_str().cmp(&b.as_str()));
            let used = self.types.exactly_these(&used).into_iter().map(Term::Out);
            key = self.find_key(class.iter().copied().chain(used).collect())?;
        }
        taken.all.extend(key.clone());
        Ok(key)
    }

    /// A slot for each declared name, and enough of each class of keys to give every rival one.
    fn slots<'f>(&mut self, objects: &Objects<'s>) -> Result<Vec<Slot<'f, 's>>, GaveUp> {
        let mut slots = Vec::new();
        let sends_any_key = self.sends_any_key(objects);
        for &name in &objects.names {
            let mut slot = Slot::new(name, self.value_terms(objects, name)?, None);
            if !(sends_any_key
                || objects.sent().any(|it| it.field(name).is_some())
                || self.sends_by_pattern(objects, name))
            {
                slot.state = State::Absent;
            }
            slots.push(slot);
        }
        if objects.key_classes.is_empty() {
            return Ok(slots);
        }
        let mut taken = Keys::of(&slots);
        for (index, class) in objects.key_classes.iter().enumerate() {
            for _ in 0..=objects.rivals.len() {
                let Some(key) = self.fresh_key(class, &mut taken)? else { break };
                let terms = self.value_terms(objects, &key)?;
                slots.push(Slot::new(key, terms, Some(index)));
            }
        }
        Ok(slots)
    }

    fn value_terms(&self, objects: &Objects, key: &str) -> Result<Vec<Term>, GaveUp> {
        let mut terms = Vec::new();
        for (term, object) in &objects.own {
            let types = self.types.value_types(object, key).ok_or(COSTLY_KEY)?;
            terms.extend(types.into_iter().map(|ty| term.of(ty)));
        }
        Ok(terms)
    }

    fn fill_object(&mut self, objects: &Objects<'s>, slots: &mut [Slot<'_, 's>]) -> Found {
        let limits = |object: &Rc<Object>| (object.min_fields, object.max_fields);
        let own = objects.own.iter().map(|(_, object)| limits(object));
        self.first(size_ranges(own, objects.rivals.iter().map(limits)), |search, (least, most)| {
            let mut goals = Vec::new();
            for rival in
                objects.rivals.iter().filter(|it| is_within(least, it.min_fields, it.max_fields))
            {
                let mut terms = Vec::new();
                for slot in slots.iter() {
                    let types = search.types.value_types(rival, &slot.key).ok_or(COSTLY_KEY)?;
                    terms.push(Term::Out(search.types.intersection(types)));
                }
                let unless_absent =
                    (0..slots.len()).filter(|it| rival.requires(&slots[*it].key)).collect();
                goals.push(Goal { terms, count: 1, unless_absent });
            }
            search.reach(slots, &goals, &|search, slots| {
                let members = search.padded(objects, slots, least)?;
                Ok(members.filter(|members| members.len() <= most).map(Value::Object))
            })
        })
    }

    /// The members that the slots hold, and as many more as it takes to have `least`.
    fn padded(
        &mut self,
        objects: &Objects<'s>,
        slots: &[Slot<'_, 's>],
        least: usize,
    ) -> Result<Option<Map<String, Value>>, GaveUp> {
        let present = slots.iter().filter_map(|it| Some((it.key.to_string(), it.value()?.clone())));
        let mut members: Vec<_> = present.collect();
        for slot in slots.iter().filter(|slot| slot.state == State::Undecided) {
            if members.len() < least
                && let Some(value) = self.find(slot.terms.clone(), &[])?
            {
                members.push((slot.key.to_string(), value));
            }
        }
        if members.len() < least {
            let mut taken = Keys::of(slots);
            for class in &objects.key_classes {
                while members.len() < least
                    && let Some(key) = self.fresh_key(class, &mut taken)?
                    && let Some(value) = self.find(self.value_terms(objects, &key)?, &[])?
                {
                    if members.len() == MAX_WITNESS_VALUES {
                        return Err(GaveUp::TOO_LARGE);
                    }
                    members.push((key, value));
                }
            }
        }
        members.sort_by_key(|(key, _)| LEADING_KEYS.iter().take_while(|it| *it != key).count());
        Ok((members.len() >= least).then(|| members.into_iter().collect()))
    }
}

/// The keys that are in use.
struct Keys {
    all: HashSet<String>,
    /// How many of `key`, `key2` and so on have been handed out.
    numbered: usize,
}

impl Keys {
    fn of(slots: &[Slot]) -> Self {
        Self { all: slots.iter().map(|slot| slot.key.to_string()).collect(), numbered: 0 }
    }
}
