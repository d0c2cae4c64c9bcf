//! Opens unions, and finds the tags that tell their members apart.

use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use mcplumb_schema::canonical;
use serde_json::Value;

use super::union::Members;
use super::{Form, Ty, Types};

/// A smaller union is quicker to search than to index.
const MIN_INDEXED: usize = 8;

impl<'s> Types<'s> {
    /// `union` is resolved.
    pub fn opened(&self, union: Ty) -> Rc<Members<'s>> {
        self.unions.borrow_mut().entry(union).or_insert_with(|| self.open(union).into()).clone()
    }

    fn open(&self, union: Ty) -> Members<'s> {
        let (mut all, mut open, mut parts) = (Vec::new(), vec![union], HashSet::default());
        while let Some(ty) = open.pop().map(|ty| self.resolve(ty)) {
            match &self[ty].form {
                _ if !parts.insert(ty) => {}
                Form::Union(nested) => open.extend(nested.iter().rev()),
                _ => all.push(ty),
            }
        }
        parts.remove(&union);
        let indexed = if all.len() < MIN_INDEXED { &[][..] } else { &all };
        let mut values = BTreeMap::<_, HashSet<_>>::new();
        for &member in indexed {
            let object = self.object(member);
            let keys = object.iter().flat_map(|it| &it.fields).map(|field| Some(field.name));
            for key in keys.chain([None]) {
                values.entry(key).or_default().extend(self.tag(member, key).map(canonical));
            }
        }
        let tag_key = values.iter().max_by_key(|(_, tags)| tags.len()).and_then(|(key, _)| *key);
        let (mut tagged, mut untagged) = (HashMap::<_, Vec<_>>::default(), Vec::new());
        for &member in indexed {
            match self.tag(member, tag_key) {
                Some(tag) => tagged.entry(canonical(tag)).or_default().push(member),
                None => untagged.push(member),
            }
        }
        let has_any = all.iter().any(|member| matches!(self[*member].form, Form::Any));
        Members { all, parts, has_any, tag_key, tagged, untagged }
    }

    /// The constant that every value of `ty` has under `key`, or is if there is no key.
    pub fn tag(&self, ty: Ty, key: Option<&str>) -> Option<&Value> {
        match key {
            Some(key) => self.constant(self.object(ty)?.field(key).filter(|it| it.required)?.ty),
            None => self.constant(ty),
        }
    }

    /// What `ty` may be. Any type but a union is its own only member.
    pub fn members(&self, ty: Ty) -> Vec<Ty> {
        let ty = self.resolve(ty);
        match self[ty].form {
            Form::Union(_) => self.opened(ty).all.clone(),
            _ => vec![ty],
        }
    }

    pub fn is_any(&self, ty: Ty) -> bool {
        let ty = self.resolve(ty);
        match &self[ty].form {
            Form::Union(members) => !members.is_empty() && self.opened(ty).has_any,
            form => matches!(form, Form::Any),
        }
    }

    pub fn is_never(&self, ty: Ty) -> bool {
        matches!(&self[self.resolve(ty)].form, Form::Union(members) if members.is_empty())
    }
}
