//! Numbers as JSON writes them: in decimal, and without rounding.

use std::cmp::Ordering;
use std::fmt;

use serde::{Deserialize, Serialize};

/// The constraints on a number.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Number {
    /// As in JSON Schema, `50.0` is an integer.
    pub integer: bool,
    pub minimum: Option<Bound>,
    pub maximum: Option<Bound>,
    /// It is greater than zero.
    pub multiple_of: Option<Decimal>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Bound {
    pub value: Decimal,
    pub exclusive: bool,
}

/// An exact number. It displays as a JSON number, and a whole one has no fraction.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Decimal {
    negative: bool,
    /// Without leading or trailing zeros, so zero has none.
    digits: String,
    /// The power of ten that the digits are multiplied by.
    exponent: i64,
}

impl Number {
    pub fn allows(&self, value: &Decimal) -> bool {
        (!self.integer || value.is_integer())
            && !self.is_too_small(value)
            && !self.is_too_large(value)
            && self.multiple_of.as_ref().is_none_or(|step| value.is_multiple_of(step))
    }

    pub fn is_too_small(&self, value: &Decimal) -> bool {
        self.minimum.as_ref().is_some_and(|bound| bound.excludes(value, Ordering::Less))
    }

    pub fn is_too_large(&self, value: &Decimal) -> bool {
        self.maximum.as_ref().is_some_and(|bound| bound.excludes(value, Ordering::Greater))
    }

    /// Whether `integer` says all that there is to say.
    #[inline]
    pub fn is_unconstrained(&self) -> bool {
        self.minimum.is_none() && self.maximum.is_none() && self.multiple_of.is_none()
    }

    /// The numbers that both allow. `None` if their common step is too long to be a JSON number.
    pub fn intersection(&self, other: &Self) -> Option<Self> {
        let tighter = |a: &Option<Bound>, b: &Option<Bound>, outside| match (a, b) {
            (Some(a), Some(b)) if a.excludes(&b.value, outside) => Some(a.clone()),
            _ => b.clone().or_else(|| a.clone()),
        };
        Some(Self {
            integer: self.integer || other.integer,
            minimum: tighter(&self.minimum, &other.minimum, Ordering::Less),
            maximum: tighter(&self.maximum, &other.maximum, Ordering::Greater),
            multiple_of: match (&self.multiple_of, &other.multiple_of) {
                (Some(a), Some(b)) => Some(a.common_multiple(b)?),
                (a, b) => a.clone().or_else(|| b.clone()),
            },
        })
    }
}

/// Such as `an integer from 1 to 10`.
impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.integer { "an integer" } else { "a number" })?;
        match (&self.minimum, &self.maximum) {
            (Some(min), Some(max)) if !min.exclusive && !max.exclusive => {
                write!(f, " from {} to {}", min.value, max.value)?;
            }
            (min, max) => {
                if let Some(Bound { value, exclusive }) = min {
                    write!(f, " {} {value}", if *exclusive { "above" } else { "of at least" })?;
                }
                if let Some(Bound { value, exclusive }) = max {
                    let joint = if min.is_some() { " and" } else { "" };
                    let words = if *exclusive { "below" } else { "of at most" };
                    write!(f, "{joint} {words} {value}")?;
                }
            }
        }
        self.multiple_of.iter().try_for_each(|step| write!(f, " that is a multiple of {step}"))
    }
}

impl Bound {
    fn excludes(&self, value: &Decimal, outside: Ordering) -> bool {
        let order = value.cmp(&self.value);
        order == outside || (self.exclusive && order.is_eq())
    }
}

impl Decimal {
    /// Reads a JSON number of any length.
    pub fn parse(text: &str) -> Option<Self> {
        // No text is long enough for its digits to make up for an exponent this large.
        const LARGEST_EXPONENT: i64 = 1 << 60;
        let (negative, text) = text.strip_prefix('-').map_or((false, text), |rest| (true, rest));
        let (mantissa, power) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let all = [whole, fraction].concat();
        let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|it| it.is_ascii_digit());
        if !is_digits(&all) || !is_digits(power.strip_prefix(['+', '-']).unwrap_or(power)) {
            return None;
        }
        let overflow = if power.starts_with('-') { i64::MIN } else { i64::MAX };
        let power = power.parse().unwrap_or(overflow).clamp(-LARGEST_EXPONENT, LARGEST_EXPONENT);
        let significant = all.trim_end_matches('0');
        let exponent = power - fraction.len() as i64 + (all.len() - significant.len()) as i64;
        let digits = significant.trim_start_matches('0').to_owned();
        Some(if digits.is_empty() { Self::default() } else { Self { negative, digits, exponent } })
    }

    /// The power of ten of the last digit that is not zero.
    pub fn exponent(&self) -> i64 {
        self.exponent
    }

    /// The integer that, times ten to the [`Self::exponent`], is this number.
    pub fn significand(&self) -> String {
        let digits = if self.digits.is_empty() { "0" } else { &self.digits };
        [if self.negative { "-" } else { "" }, digits].concat()
    }

    pub fn is_integer(&self) -> bool {
        self.exponent >= 0
    }

    /// `step` has at most 37 digits, as every number of a schema does.
    pub fn is_multiple_of(&self, step: &Self) -> bool {
        let Ok(divisor) = step.digits.parse::<u128>() else { return false };
        // The divisor has fewer than 128 factors of two or five, so more zeros change nothing.
        let Ok(zeros) = usize::try_from((self.exponent - step.exponent).min(128)) else {
            return self.digits.is_empty();
        };
        let digits = self.digits.bytes().map(|it| it - b'0').chain(std::iter::repeat_n(0, zeros));
        digits.fold(0, |rest, digit| (rest * 10 + u128::from(digit)) % divisor) == 0
    }

    /// The least common multiple of two positive numbers, if JSON can hold it.
    fn common_multiple(&self, other: &Self) -> Option<Self> {
        let exponent = self.exponent.min(other.exponent);
        let scaled = |it: &Self| {
            let scale = 10_u128.checked_pow((it.exponent - exponent).try_into().ok()?)?;
            it.digits.parse::<u128>().ok()?.checked_mul(scale)
        };
        let (a, b) = (scaled(self)?, scaled(other)?);
        let (mut divisor, mut rest) = (a, b);
        while rest != 0 {
            (divisor, rest) = (rest, divisor % rest);
        }
        let multiple = Self::parse(&format!("{}e{exponent}", (a / divisor).checked_mul(b)?))?;
        multiple.to_json().map(|_| multiple)
    }

    /// The nearest float.
    pub fn to_f64(&self) -> f64 {
        self.to_string().parse().unwrap_or_default()
    }

    /// `None` if serde_json would round it. A schema's own numbers are never rounded.
    pub fn to_json(&self) -> Option<serde_json::Number> {
        let text = self.to_string();
        let whole = text.parse::<i64>().map(Into::into).or(text.parse::<u64>().map(Into::into));
        let number = whole.ok().or_else(|| serde_json::Number::from_f64(self.to_f64()))?;
        (Self::from(&number) == *self).then_some(number)
    }

    /// How many digits stand before the decimal point. It is negative for `0.01`.
    fn magnitude(&self) -> i64 {
        self.digits.len() as i64 + self.exponent
    }
}

/// A float stands for the shortest decimal that reads back as it, which is how it was written.
impl From<&serde_json::Number> for Decimal {
    fn from(number: &serde_json::Number) -> Self {
        Self::parse(&number.to_string()).unwrap_or_default()
    }
}

impl From<i64> for Decimal {
    fn from(number: i64) -> Self {
        Self::from(&serde_json::Number::from(number))
    }
}

impl Ord for Decimal {
    fn cmp(&self, other: &Self) -> Ordering {
        let sign = |it: &Self| if it.negative { -1 } else { i8::from(!it.digits.is_empty()) };
        let by_size = (self.magnitude(), &self.digits).cmp(&(other.magnitude(), &other.digits));
        sign(self).cmp(&sign(other)).then(if self.negative { by_size.reverse() } else { by_size })
    }
}

impl PartialOrd for Decimal {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (digits, point) = (self.digits.as_str(), self.magnitude());
        let zeros = |count: i64| "0".repeat(count as usize);
        f.write_str(if self.negative { "-" } else { "" })?;
        match point {
            _ if digits.is_empty() => f.write_str("0"),
            1..=21 if self.is_integer() => write!(f, "{digits}{}", zeros(self.exponent)),
            1..=21 => write!(f, "{}.{}", &digits[..point as usize], &digits[point as usize..]),
            -5..=0 => write!(f, "0.{}{digits}", zeros(-point)),
            _ if digits.len() == 1 => write!(f, "{digits}e{}", point - 1),
            _ => write!(f, "{}.{}e{}", &digits[..1], &digits[1..], point - 1),
        }
    }
}
