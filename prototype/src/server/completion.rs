//! Answers `completion/complete`: the part of the server that SEP-2293 is about.

use mcplumb_types::v2025_11_25::{
    CompleteRequestParams, CompleteRequestParamsRef as Reference, CompleteResult,
    CompleteResultCompletion, CompleteResultCompletionValue as Item, CompletionValue,
};

use super::features::{self, TEMPLATE, TEMPLATE_VARIABLES};
use super::journal::{Candidate, Journal};
use super::{Answer, INVALID_PARAMS, refusal};

const MAX_VALUES: usize = 100;

pub fn complete(
    journal: &Journal,
    params: &CompleteRequestParams,
    plain: bool,
) -> Answer<CompleteResult> {
    let arguments = match &params.ref_ {
        Reference::PromptReference(prompt) => features::arguments_of_prompt(&prompt.name)?,
        Reference::ResourceTemplateReference(it) if it.uri == TEMPLATE => TEMPLATE_VARIABLES,
        Reference::ResourceTemplateReference(_) => {
            return Err(refusal(INVALID_PARAMS, "Unknown resource template"));
        }
    };
    let earlier = params.context.as_ref().and_then(|context| context.arguments.as_ref());
    let mut named = earlier.into_iter().flat_map(|it| it.keys()).chain([&params.argument.name]);
    if !named.all(|name| arguments.contains(&name.as_str())) {
        let message = format!("Unknown argument: choose from {}", arguments.join(", "));
        return Err(refusal(INVALID_PARAMS, message));
    }

    let notebook = earlier.and_then(|earlier| earlier.get("notebook")).filter(|it| !it.is_empty());
    let candidates: Vec<_> = match params.argument.name.as_str() {
        "notebook" => journal.notebooks().collect(),
        "tag" => journal.tags().collect(),
        _ => journal.entries(notebook.map(String::as_str)).collect(),
    };
    let typed = params.argument.value.to_lowercase();
    let mut matches: Vec<_> =
        candidates.into_iter().filter_map(|it| Some((fit(&typed, &it)?, it))).collect();
    // The sort is stable, so equals stay in the journal's order.
    matches.sort_by_key(|(fit, _)| *fit);

    let total = matches.len();
    let values = matches.into_iter().take(MAX_VALUES).map(|(_, it)| item(it, plain)).collect();
    Ok(CompleteResult::new(CompleteResultCompletion {
        total: Some(total.into()),
        has_more: Some(total > MAX_VALUES),
        ..CompleteResultCompletion::new(values)
    }))
}

/// From the best match to the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Whole,
    Start,
    WordStart,
    Inside,
}

/// The better of the value's fit and the title's.
fn fit(typed: &str, candidate: &Candidate) -> Option<Fit> {
    let fit_of = |text: &String| {
        let text = text.to_lowercase();
        let fit_at = |(at, _)| match text[..at].chars().next_back() {
            None if text == typed => Fit::Whole,
            None => Fit::Start,
            Some(before) if before.is_alphanumeric() => Fit::Inside,
            Some(_) => Fit::WordStart,
        };
        text.match_indices(typed).map(fit_at).min()
    };
    [&candidate.value].into_iter().chain(&candidate.title).filter_map(fit_of).min()
}

fn item(Candidate { value, title, description }: Candidate, plain: bool) -> Item {
    match title {
        Some(title) if !plain => CompletionValue { value, title, description }.into(),
        _ => value.into(),
    }
}
