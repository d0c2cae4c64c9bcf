//! The messages that a built-in revision can check, and a user's version of it cannot.

use mcplumb_scan::json::Json;
use mcplumb_schema::{Error, Schema};

const INPUT_REQUIRED: &str = "InputRequiredResult";
const TASK: &str = "CreateTaskResult";

struct Gap {
    method: String,
    part: Part,
    reason: String,
}

/// The messages of a method that a gap concerns.
#[derive(PartialEq)]
enum Part {
    All,
    FinalResult,
    /// A result of the definition with this standard name.
    InterimResult(&'static str),
}

#[derive(Default)]
pub(crate) struct Gaps(Vec<Gap>);

impl Gaps {
    /// `misfit` says why a built-in extension of `standard` could not be added to `schema`.
    pub fn between(standard: &Schema, schema: &Schema, misfit: Option<&Error>) -> Self {
        let mut gaps = Vec::new();
        for expected in standard.methods() {
            let method = &expected.name;
            let mut add = |part, reason| gaps.push(Gap { method: method.clone(), part, reason });
            let misfit_for = |name: &String| {
                let mut all = standard.extensions().iter();
                let is_added =
                    all.any(|it| it.methods.contains(name) || it.definitions.contains(name));
                let error = misfit.filter(|_| is_added)?;
                Some(format!("a built-in extension does not fit the schema ({error})"))
            };
            let Some(own) = schema.method(method) else {
                misfit_for(method).into_iter().for_each(|reason| add(Part::All, reason));
                continue;
            };
            let lacks = |name: &String| {
                let reason = || format!("the schema has no equivalent of `{name}` for `{method}`");
                misfit_for(name).unwrap_or_else(reason)
            };
            if own.is_result_assumed
                && let Some(id) = expected.result.filter(|_| !expected.is_result_assumed)
            {
                add(Part::FinalResult, lacks(&standard.definition(id).name));
            }
            for name in expected.interim_results.iter().map(|id| &standard.definition(*id).name) {
                if schema.find_standard(name).is_none()
                    && let Some(known) = [INPUT_REQUIRED, TASK].into_iter().find(|it| it == name)
                {
                    add(Part::InterimResult(known), lacks(name));
                }
            }
        }
        Self(gaps)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Why a call of `method`, or else its `result`, cannot be checked.
    #[cold]
    pub fn reason_for(&self, method: &str, result: Option<Json<'_>>) -> Option<&str> {
        let part = result.map(|result| match result.get("resultType") {
            Some(tag) if tag.is_str("input_required") => Part::InterimResult(INPUT_REQUIRED),
            Some(tag) if tag.is_str("task") => Part::InterimResult(TASK),
            None if result.at("/task/taskId").is_some() => Part::InterimResult(TASK),
            _ => Part::FinalResult,
        });
        let applies = |gap: &&Gap| gap.part == Part::All || part.as_ref() == Some(&gap.part);
        self.0.iter().filter(applies).find(|gap| gap.method == method).map(|gap| &*gap.reason)
    }
}
