//! The search for a number, in exact arithmetic.
//!
//! The bounds and constants cut the number line into gaps. Within a gap, only the steps of
//! `multipleOf` and `integer` tell one number from another.

use std::collections::BTreeSet;

use mcplumb_schema::{Decimal, Number};
use num_bigint::BigInt;
use num_integer::Integer;
use serde_json::Value;

use super::{Found, GaveUp, Term};
use crate::types::{Form, Ty, Types};

/// How many multiples in a row are tried for one that is a multiple of no rival's step.
const MAX_MULTIPLES: usize = 1000;

pub(super) fn find(types: &Types, own: &[Term], rivals: &[Ty]) -> Found {
    let number = |ty: Ty| match &types[ty].form {
        Form::Number(number) => Some(&**number),
        _ => None,
    };
    let constants = rivals.iter().flat_map(|rival| match &types[*rival].form {
        Form::Literals(literals) => &literals.values[..],
        _ => &[],
    });
    let line = Line::new(
        own.iter().filter_map(|term| number(term.ty())).collect(),
        rivals.iter().filter_map(|rival| number(*rival)).collect(),
        constants.filter_map(Value::as_number).map(Decimal::from).collect(),
    );
    let default = own.iter().find_map(|term| types[term.ty()].node?.default.as_ref()?.as_number());
    let mut usual = default.map(Decimal::from).into_iter().chain([1.into()]);
    if let Some(plain) = usual.find(|number| line.allows(number)) {
        return Ok(plain.to_json().map(Value::Number));
    }
    line.search()
}

struct Line<'a> {
    own: Vec<&'a Number>,
    rivals: Vec<&'a Number>,
    excluded: BTreeSet<Decimal>,
    /// Numbers are counted in units of ten to this power, which is finer than any that is stated.
    exponent: i64,
}

impl<'a> Line<'a> {
    fn new(own: Vec<&'a Number>, rivals: Vec<&'a Number>, excluded: BTreeSet<Decimal>) -> Self {
        let mut line = Self { own, rivals, excluded, exponent: 0 };
        let steps = line.own.iter().chain(&line.rivals).flat_map(|it| &it.multiple_of);
        line.exponent = line.marks().chain(steps).map(Decimal::exponent).fold(0, i64::min) - 1;
        line
    }

    fn marks(&self) -> impl Iterator<Item = &Decimal> {
        let bounds =
            self.own.iter().chain(&self.rivals).flat_map(|it| it.minimum.iter().chain(&it.maximum));
        bounds.map(|bound| &bound.value).chain(&self.excluded)
    }

    fn allows(&self, number: &Decimal) -> bool {
        self.own.iter().all(|it| it.allows(number))
            && !self.rivals.iter().any(|it| it.allows(number))
            && !self.excluded.contains(number)
    }

    fn units(&self, number: &Decimal) -> BigInt {
        let significand: BigInt = number.significand().parse().unwrap_or_default();
        significand * power_of_ten(number.exponent() - self.exponent)
    }

    fn decimal(&self, units: &BigInt) -> Decimal {
        Decimal::parse(&format!("{units}e{}", self.exponent)).unwrap_or_default()
    }

    /// What every number of all these types is a multiple of.
    fn step(&self, types: &[&Number]) -> Option<BigInt> {
        let one = Decimal::from(1);
        let steps =
            types.iter().flat_map(|it| it.multiple_of.iter().chain(it.integer.then_some(&one)));
        steps.map(|step| self.units(step)).reduce(|a, b| a.lcm(&b))
    }

    /// The plainest number that is allowed: whole, positive and small, if it can be.
    fn search(&self) -> Found {
        let zero = Decimal::default();
        let marks: BTreeSet<_> = self.marks().chain([&zero]).collect();
        let mut found: Vec<_> =
            marks.iter().filter(|it| self.allows(it)).map(|it| (*it).clone()).collect();
        let ends: Vec<_> = marks.iter().map(|mark| Some(self.units(mark))).collect();
        let mut is_complete = true;
        for gap in [&[None], &ends[..], &[None]].concat().windows(2) {
            // Each gap is searched from its end that is nearer to zero.
            is_complete &= match gap {
                [Some(low), high] if *low >= BigInt::ZERO => {
                    self.search_gap(low, high, 1, &mut found)
                }
                [low, Some(high)] => self.search_gap(high, low, -1, &mut found),
                _ => true,
            };
        }
        let plainness =
            |it: &Decimal| (-it.exponent().min(0), *it < zero, self.units(it).magnitude().clone());
        found.sort_by_cached_key(plainness);
        match found.iter().find_map(Decimal::to_json) {
            Some(number) => Ok(Some(number.into())),
            None if !found.is_empty() => Err(GaveUp::new("a witness would need too many digits")),
            None if is_complete => Ok(None),
            None => Err(GaveUp::TOO_HARD),
        }
    }

    /// Adds some allowed numbers from between two marks. Returns false if there may be one
    /// although none was found.
    fn search_gap(
        &self,
        start: &BigInt,
        end: &Option<BigInt>,
        sign: i8,
        found: &mut Vec<Decimal>,
    ) -> bool {
        let inner = self.decimal(&(start + sign));
        let spans = |it: &Number| !it.is_too_small(&inner) && !it.is_too_large(&inner);
        let rivals = self.rivals.iter().filter(|it| spans(it)).map(|it| self.step(&[it]));
        // A rival without a step takes the whole gap.
        let Some(rival_steps) = rivals.collect::<Option<Vec<_>>>() else { return true };
        if !self.own.iter().all(|it| spans(it)) {
            return true;
        }
        let own = self.step(&self.own);
        let mut steps = match &own {
            Some(step) => vec![step.clone()],
            None => (0..=-self.exponent)
                .flat_map(|it| [1, 5].map(|digit| power_of_ten(it) * digit))
                .collect(),
        };
        // Far from zero, only a round number can be written with the digits that JSON keeps.
        let round = power_of_ten(start.magnitude().to_string().len() as i64 - 1);
        steps.push(own.map_or(round.clone(), |step| step.lcm(&round)));
        let from = start * sign;
        let mut is_complete = true;
        for step in
            steps.iter().filter(|step| !rival_steps.iter().any(|it| step.is_multiple_of(it)))
        {
            let first = (from.div_floor(step) + 1) * step;
            let multiples = std::iter::successors(Some(first), |it: &BigInt| Some(it + step));
            let mut inside =
                multiples.take_while(|it| end.as_ref().is_none_or(|end| *it < end * sign));
            let is_free = |it: &BigInt| !rival_steps.iter().any(|step| it.is_multiple_of(step));
            match inside.by_ref().take(MAX_MULTIPLES).find(is_free) {
                Some(units) => found.push(self.decimal(&(units * sign))),
                None => is_complete &= inside.next().is_none(),
            }
        }
        is_complete
    }
}

/// A schema's numbers have exponents within a few hundred of each other.
fn power_of_ten(exponent: i64) -> BigInt {
    BigInt::from(10).pow(exponent as u32)
}
