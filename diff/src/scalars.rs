//! A few scalars that stand for all: if the rivals accept these, they accept the whole type.

use serde_json::Value;

use crate::types::{Form, Ty, Types};

/// The simplest value of the scalar type `sender` that no rival accepts.
pub(crate) fn outside(types: &Types, sender: Ty, rivals: &[Ty]) -> Option<Value> {
    let proves = |value: &Value| !rivals.iter().any(|rival| types.accepts(*rival, value));
    match types[sender].form {
        Form::Null => Some(Value::Null).filter(proves),
        Form::Boolean => [true, false].map(Value::from).into_iter().find(proves),
        Form::Literals(values) => values.iter().find(|value| proves(value)).cloned(),
        Form::String { .. }
            if rivals.iter().any(|rival| matches!(types[*rival].form, Form::String { .. })) =>
        {
            None
        }
        // What is left of the rivals are lists, so this ends.
        Form::String { format } => (1..).map(|n| string(format, n).into()).find(proves),
        Form::Number(number) => {
            let forms = rivals.iter().chain([&sender]).map(|ty| &types[*ty].form);
            numbers(forms).into_iter().filter(|it| number.allows(*it)).map(json).find(proves)
        }
        _ => None,
    }
}

/// The `n`th string of a format. Validators that assert formats then accept the witness too.
fn string(format: Option<&str>, n: usize) -> String {
    let first = match format {
        Some("uri" | "uri-template" | "uri-reference") => "file:///a",
        Some("byte") => "YQ==",
        Some("date") => "2025-01-01",
        Some("date-time") => "2025-01-01T00:00:00Z",
        _ => "a",
    };
    if n == 1 { first.to_owned() } else { format!("{first}{n}") }
}

/// Every bound and constant, and an integer and a fraction from each stretch between them.
fn numbers<'a, 's: 'a>(forms: impl Iterator<Item = &'a Form<'s>>) -> Vec<f64> {
    let mut marks = vec![0.0];
    for form in forms {
        match form {
            Form::Number(number) => marks.extend(number.minimum.into_iter().chain(number.maximum)),
            Form::Literals(values) => marks.extend(values.iter().filter_map(Value::as_f64)),
            _ => {}
        }
    }
    // Past 2^53, adding one changes nothing.
    let above = |mark: f64| (mark.floor() + 1.0).max(mark.next_up());
    let mut numbers: Vec<_> = marks.iter().flat_map(|it| [*it, above(*it), -above(-it)]).collect();
    numbers.retain(|number| number.is_finite());
    numbers.sort_by(f64::total_cmp);
    let between: Vec<_> = numbers.windows(2).map(|ends| ends[0].midpoint(ends[1])).collect();
    let (lowest, highest) = (numbers[0], numbers[numbers.len() - 1]);
    numbers.extend(between.into_iter().chain([lowest - 0.5, highest + 0.5]));
    let plainness = |number: &f64| (number.fract() != 0.0, *number < 0.0);
    numbers.sort_by(|a, b| plainness(a).cmp(&plainness(b)).then(a.abs().total_cmp(&b.abs())));
    numbers
}

/// A whole number is written as `1`, not `1.0`.
pub(crate) fn json(number: f64) -> Value {
    if number.fract() == 0.0 && number.abs() < i64::MAX as f64 {
        (number as i64).into()
    } else {
        number.into()
    }
}
