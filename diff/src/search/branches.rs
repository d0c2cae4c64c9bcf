//! Reduces unions, negations and conditions to questions about one kind of value.
//!
//! A term that offers several ways to meet it is left aside at first. Only if the value found
//! without it fails it does the search branch, so conditions that have nothing to do with a change
//! cost almost nothing.

use serde_json::Value;

use super::arrays::Items;
use super::{Found, Search, Step, Term, numbers};
use crate::types::{Contains, Form, Ty, Types};

/// What is known of the value on one branch of the search.
#[derive(Clone, Default)]
pub(super) struct Branch {
    /// Every term so far, to notice a contradiction.
    inside: Vec<Term>,
    outside: Vec<Ty>,
    /// The value's types that are of one kind, or are lists of constants.
    own: Vec<Term>,
    /// Such types that the value is not of.
    rivals: Vec<Ty>,
    items: Items,
    /// The sender's unions. They cannot wait, as their members say which properties are sent.
    choices: Vec<Ty>,
    /// The unions that the value is not of. Few of their members matter once its tag is known.
    rival_unions: Vec<Ty>,
    waiting: Vec<Term>,
}

impl Branch {
    /// Returns false if no value can meet this term too.
    fn add(&mut self, types: &Types, term: Term) -> bool {
        let ty = types.resolve(term.ty());
        let (term, class) = (term.of(ty), types.class(ty));
        if let Term::Out(_) = term {
            self.outside.push(class);
            return self.inside.iter().all(|it| types.class(it.ty()) != class)
                && self.exclude(types, ty);
        }
        if self.inside.contains(&term) {
            return true;
        }
        self.inside.push(term);
        !self.outside.contains(&class) && self.include(types, term)
    }

    fn include(&mut self, types: &Types, term: Term) -> bool {
        let ty = term.ty();
        match &types[ty].form {
            _ if types.is_any(ty) => {}
            Form::Unsupported(_) => {}
            Form::Not(excluded) => return self.add(types, Term::Out(*excluded)),
            Form::Refined(base, rules) => {
                let rules = rules
                    .iter()
                    .map(|it| if it.declares { term.of(it.ty) } else { Term::In(it.ty) });
                return [term.of(*base)].into_iter().chain(rules).all(|part| self.add(types, part));
            }
            Form::Union(members) if members.is_empty() => return false,
            Form::Union(_) if matches!(term, Term::Sent(_)) => self.choices.push(ty),
            Form::Union(_) | Form::AtMostOne(_) | Form::Unique | Form::Contains(_) => {
                self.waiting.push(Term::In(ty));
            }
            form => {
                let is_compatible = |other: &Term| match (form, &types[other.ty()].form) {
                    (Form::Literals(_), _) | (_, Form::Literals(_)) => true,
                    (a, b) => std::mem::discriminant(a) == std::mem::discriminant(b),
                };
                self.own.push(term);
                return self.own.iter().all(is_compatible);
            }
        }
        true
    }

    fn exclude(&mut self, types: &Types, ty: Ty) -> bool {
        match &types[ty].form {
            Form::Any => return false,
            Form::Unsupported(_) => {}
            Form::Not(excluded) => return self.add(types, Term::In(*excluded)),
            Form::Union(_) => self.rival_unions.push(ty),
            Form::Refined(..) | Form::AtMostOne(_) | Form::Unique | Form::Contains(_) => {
                self.waiting.push(Term::Out(ty));
            }
            _ => self.rivals.push(ty),
        }
        true
    }

    fn has(&self, ty: Ty) -> bool {
        self.inside.iter().any(|term| term.ty() == ty)
    }
}

impl<'s> Search<'s> {
    /// A value on `branch` that also meets `terms`.
    pub(super) fn explore(
        &mut self,
        mut branch: Branch,
        terms: &[Term],
        focus: &[Step<'s>],
    ) -> Found {
        self.spend((branch.inside.len() + branch.outside.len() + terms.len()) / 16)?;
        if !terms.iter().all(|term| branch.add(&self.types, *term)) {
            return Ok(None);
        }
        self.nested(|search| search.choose(branch, focus))
    }

    fn choose(&mut self, mut branch: Branch, focus: &[Step<'s>]) -> Found {
        while let Some(union) = branch.choices.pop() {
            let members = self.types.opened(union);
            let is_chosen = |it: &Term| matches!(it, Term::Sent(ty) if members.parts.contains(ty));
            if branch.own.iter().any(|it| matches!(self.types[it.ty()].form, Form::Literals(_))) {
                branch.waiting.push(Term::In(union));
            } else if !branch.inside.iter().any(is_chosen) {
                return self.first(&members.all, |search, member| {
                    search.explore(branch.clone(), &[Term::Sent(*member)], focus)
                });
            }
        }
        if branch.own.is_empty() {
            return self.first(self.kinds(&branch), |search, kind| {
                search.explore(branch.clone(), &[Term::In(kind)], focus)
            });
        }
        while let Some(union) = branch.rival_unions.pop() {
            let tag = |key| branch.own.iter().find_map(|it| self.types.tag(it.ty(), key));
            let members = self.types.opened(union).candidates(tag);
            self.spend(members.len() / 4)?;
            if !members.into_iter().all(|member| branch.add(&self.types, Term::Out(member))) {
                return Ok(None);
            }
        }
        let Some(value) = self.of_one_kind(&branch, focus)? else { return Ok(None) };
        self.spend(branch.waiting.len())?;
        let met: Vec<_> =
            branch.waiting.iter().map(|term| term.is_met(&self.types, &value)).collect();
        match [Some(false), None].iter().find_map(|worst| met.iter().position(|it| it == worst)) {
            Some(index) => {
                let term = branch.waiting.remove(index);
                self.split(branch, term, focus)
            }
            None => Ok(Some(value)),
        }
    }

    /// The kinds of value to try where any is allowed. A near miss makes the best witness.
    fn kinds(&self, branch: &Branch) -> Vec<Ty> {
        let mut kinds = vec![Ty::STRING, Ty::NUMBER, Ty::BOOLEAN, Ty::NULL, Ty::ARRAY, Ty::OBJECT];
        let first: &[Ty] = match branch.rivals.first().map(|rival| &self.types[*rival].form) {
            Some(Form::Object(_)) => &[Ty::OBJECT, Ty::BOOLEAN],
            Some(Form::Array(_)) => &[Ty::ARRAY],
            Some(Form::Number(_)) => &[Ty::NUMBER],
            _ => &[],
        };
        kinds.sort_by_key(|kind| first.iter().take_while(|it| *it != kind).count());
        kinds
    }

    /// Tries each way to meet a term that has been waiting.
    fn split(&mut self, mut branch: Branch, term: Term, focus: &[Step<'s>]) -> Found {
        let ty = term.ty();
        let ways: Vec<Vec<Term>> = match (term, self.types[ty].form.clone()) {
            (Term::Out(_), Form::Refined(base, rules)) => {
                let parts = [base].into_iter().chain(rules.iter().map(|rule| rule.ty));
                parts.map(|part| vec![Term::Out(part)]).collect()
            }
            (Term::Out(_), Form::AtMostOne(members)) => {
                let members = &members;
                let pairs =
                    (0..members.len()).flat_map(|b| (0..b).map(move |a| [members[a], members[b]]));
                return self.first(pairs, |search, both| {
                    search.explore(branch.clone(), &both.map(Term::In), focus)
                });
            }
            (_, Form::AtMostOne(members)) => {
                let known =
                    members.iter().position(|member| branch.has(self.types.resolve(*member)));
                return self.first(
                    known.map_or(0..members.len(), |it| it..it + 1),
                    |search, spared| {
                        let others =
                            members.iter().enumerate().filter(|(index, _)| *index != spared);
                        let others: Vec<_> = others.map(|(_, member)| Term::Out(*member)).collect();
                        search.explore(branch.clone(), &others, focus)
                    },
                );
            }
            (Term::Out(_), Form::Contains(Contains { ty, min, max })) => {
                let too_few = min.checked_sub(1).map(|max| Contains { ty, min: 0, max: Some(max) });
                let too_many =
                    max.map(|max| Contains { ty, min: max.saturating_add(1), max: None });
                return self.first(too_few.into_iter().chain(too_many), |search, contains| {
                    let mut branch = branch.clone();
                    branch.items.contains.push(contains);
                    search.explore(branch, &[Term::In(Ty::ARRAY)], focus)
                });
            }
            (_, Form::Contains(contains)) => {
                branch.items.contains.push(contains);
                vec![Vec::new()]
            }
            (_, Form::Unique) => {
                branch.items.unique = Some(!matches!(term, Term::Out(_)));
                vec![vec![Term::In(Ty::ARRAY)]]
            }
            _ => self.types.members(ty).into_iter().map(|member| vec![Term::In(member)]).collect(),
        };
        self.first(ways, |search, terms| search.explore(branch.clone(), &terms, focus))
    }

    fn of_one_kind(&mut self, branch: &Branch, focus: &[Step<'s>]) -> Found {
        let Branch { own, rivals, .. } = branch;
        let forms = || own.iter().map(|term| &self.types[term.ty()].form);
        let form =
            forms().find(|form| matches!(form, Form::Literals(_))).or(forms().next()).cloned();
        match form {
            Some(Form::Array(_)) => self.array(own, rivals, &branch.items, focus),
            Some(Form::Object(_)) => self.object(own, rivals, focus),
            _ if !focus.is_empty() => Ok(None),
            Some(Form::Literals(literals)) => self.among(&literals.values, branch),
            Some(Form::Boolean) => self.among(&[true.into(), false.into()], branch),
            Some(Form::String(_)) => self.string(own, rivals),
            Some(Form::Number(_)) => {
                self.spend(rivals.len())?;
                numbers::find(&self.types, own, rivals)
            }
            _ => self.among(&[Value::Null], branch),
        }
    }

    /// The first of `values` that is not known to fail a term.
    fn among(&mut self, values: &[Value], branch: &Branch) -> Found {
        let rivals = branch.rivals.iter().map(|rival| Term::Out(*rival));
        let terms: Vec<_> =
            branch.own.iter().chain(&branch.waiting).copied().chain(rivals).collect();
        self.spend(values.len() * terms.len() / 16)?;
        let is_possible =
            |value: &&Value| terms.iter().all(|it| it.is_met(&self.types, value) != Some(false));
        Ok(values.iter().find(is_possible).cloned())
    }
}
