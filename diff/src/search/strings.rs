//! The search for a string: lengths, patterns and constants together.

use std::rc::Rc;

use foldhash::HashSet;
use mcplumb_schema::{Pattern, Text, is_within};
use serde_json::Value;

use super::automata::Language;
use super::samples::{pattern_of, samples};
use super::{Found, GaveUp, Search, Term, size_ranges};
use crate::types::{Form, Ty};

struct Strings<'a> {
    own: Vec<&'a Text>,
    rivals: Vec<&'a Text>,
    excluded: HashSet<&'a str>,
}

impl Strings<'_> {
    fn allows(&self, text: &str) -> bool {
        !self.excluded.contains(text)
            && self.rivals.iter().all(|it| it.allows(text) == Some(false))
            && self.own.iter().all(|it| it.allows(text) == Some(true))
    }
}

impl Search<'_> {
    pub(super) fn string(&mut self, own: &[Term], rivals: &[Ty]) -> Found {
        let stated = own.iter().map(|term| term.ty()).find(|ty| self.types[*ty].node.is_some());
        let default = stated.and_then(|ty| self.types[ty].node?.default.as_ref()?.as_str());
        let key = stated.and_then(|ty| self.types.key(ty));
        let form = |ty: Ty| self.types[ty].form.clone();
        let own: Vec<_> = own.iter().map(|term| form(term.ty())).collect();
        let rivals: Vec<_> = rivals.iter().map(|rival| form(*rival)).collect();
        let constants = rivals.iter().flat_map(|rival| match rival {
            Form::Literals(literals) => &literals.values[..],
            _ => &[],
        });
        let excluded = constants.filter_map(Value::as_str).collect();
        let strings = Strings { own: texts(&own), rivals: texts(&rivals), excluded };
        self.spend(strings.excluded.len() / 16)?;
        if strings.rivals.iter().any(|rival| rival.is_unconstrained()) {
            return Ok(None);
        }
        let format = strings.own.iter().find_map(|text| text.format.as_deref());
        let samples = samples(format, key);
        let mut usual = default.into_iter().chain(samples.iter().copied());
        if let Some(sample) = usual.find(|text| strings.allows(text)) {
            return Ok(Some(sample.into()));
        }
        // Many distinct strings are cheaper to number than to derive.
        let numbered = format!("{}{}", samples[0], strings.excluded.len() + 1);
        if pattern_of(format).is_none() && !strings.excluded.is_empty() && strings.allows(&numbered)
        {
            return Ok(Some(numbered.into()));
        }
        let Some(found) = self.derive(&strings, None)? else { return Ok(None) };
        // A format does not narrow the set, so it cannot take the witness away.
        let formatted =
            pattern_of(format).and_then(|it| self.derive(&strings, Pattern::new(it)).ok()?);
        Ok(Some(formatted.unwrap_or(found)))
    }

    fn derive(&mut self, strings: &Strings, format: Option<Pattern>) -> Found {
        let limits = |text: &&Text| (text.min_length, text.max_length);
        // The empty string is the last resort.
        let rivals = strings.rivals.iter().map(limits).chain([(1, None)]);
        let mut ranges = size_ranges(strings.own.iter().map(limits), rivals);
        ranges.sort_by_key(|(least, _)| *least == 0);
        let required = strings.own.iter().flat_map(|text| &text.patterns).chain(&format);
        let required: Vec<_> = required.collect();
        self.first(ranges, |search, (least, most)| {
            let rivals =
                strings.rivals.iter().filter(|it| is_within(least, it.min_length, it.max_length));
            let avoided: Vec<Vec<_>> = rivals
                .map(|rival| rival.patterns.iter().filter(|it| !required.contains(it)).collect())
                .collect();
            if avoided.iter().any(Vec::is_empty) {
                return Ok(None);
            }
            let fits = |text: &&str| is_within(text.chars().count(), least, Some(most));
            let mut excluded: Vec<_> = strings.excluded.iter().copied().filter(fits).collect();
            excluded.sort_unstable();
            let language = Language { required: &required, avoided: &avoided, excluded: &excluded };
            let mut steps = 0;
            let found = search.automata.shortest(&language, least, most, &mut steps);
            search.spend(steps)?;
            match found? {
                None => Ok(None),
                Some(text) if strings.allows(&text) => Ok(Some(text.into())),
                Some(_) => Err(GaveUp::new(
                    "a pattern uses a lookaround or backreference that cannot be analysed",
                )),
            }
        })
    }
}

fn texts<'a>(forms: &'a [Form]) -> Vec<&'a Text> {
    let text = |form: &'a Form| match form {
        Form::String(text) => Some(Rc::as_ref(text)),
        _ => None,
    };
    forms.iter().filter_map(text).collect()
}
