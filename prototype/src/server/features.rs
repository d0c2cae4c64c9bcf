//! The prompts and the resource template. Each checks its input, for a user may type anything.

use mcplumb_types::v2025_11_25::{
    GetPromptRequestParams, GetPromptResult, ListPromptsResult, ListResourceTemplatesResult,
    Prompt, PromptArgument, PromptMessage, ReadResourceResult, ResourceTemplate, Role,
    ServerCapabilities, TextContent, TextResourceContents,
};

use super::journal::{Entry, Journal};
use super::{Answer, INVALID_PARAMS, refusal};

pub const TEMPLATE: &str = "journal://entries/{notebook}/{entry}";
pub const TEMPLATE_VARIABLES: &[&str] = &["notebook", "entry"];

/// Each with its description and its arguments.
const PROMPTS: [(&str, &str, &[&str]); 2] = [
    ("reflect", "Think back on one entry", &["notebook", "entry"]),
    ("summarize", "Sum up the entries that have a tag", &["tag"]),
];

pub fn capabilities() -> ServerCapabilities {
    ServerCapabilities {
        completions: Some(Default::default()),
        prompts: Some(Default::default()),
        resources: Some(Default::default()),
        ..Default::default()
    }
}

pub fn prompts() -> ListPromptsResult {
    let required =
        |name: &&str| PromptArgument { required: Some(true), ..PromptArgument::new(*name) };
    let prompts = PROMPTS.map(|(name, description, arguments)| Prompt {
        description: Some(description.into()),
        arguments: Some(arguments.iter().map(required).collect()),
        ..Prompt::new(name)
    });
    ListPromptsResult::new(prompts.into())
}

pub fn templates() -> ListResourceTemplatesResult {
    ListResourceTemplatesResult::new(vec![ResourceTemplate::new("entry", TEMPLATE)])
}

pub fn arguments_of_prompt(name: &str) -> Answer<&'static [&'static str]> {
    let prompt = PROMPTS.iter().find(|(known, ..)| *known == name);
    Ok(prompt.ok_or_else(|| refusal(INVALID_PARAMS, "Unknown prompt"))?.2)
}

pub fn get_prompt(journal: &Journal, params: GetPromptRequestParams) -> Answer<GetPromptResult> {
    let given = params.arguments.unwrap_or_default();
    let values = arguments_of_prompt(&params.name)?.iter().map(|&name| {
        given.get(name).ok_or_else(|| refusal(INVALID_PARAMS, format!("Missing argument `{name}`")))
    });
    let (task, entries): (_, Vec<&Entry>) = match values.collect::<Answer<Vec<_>>>()?[..] {
        [notebook, entry] => {
            ("Help me reflect on this", Vec::from_iter(journal.entry(notebook, entry)))
        }
        [tag] => ("Sum up these entries", journal.tagged(tag).collect()),
        _ => unreachable!("each prompt has its own number of arguments"),
    };
    let description = match entries[..] {
        [] => return Err(refusal(INVALID_PARAMS, "No such entry: send a value, not its title")),
        [entry] => entry.title.clone(),
        _ => format!("{} entries", entries.len()),
    };
    let pages: Vec<_> = entries.into_iter().map(Entry::page).collect();
    let text = TextContent::new(format!("{task}:\n\n{}", pages.join("\n\n")));
    let messages = vec![PromptMessage::new(Role::User, text)];
    Ok(GetPromptResult { description: Some(description), ..GetPromptResult::new(messages) })
}

pub fn read_resource(journal: &Journal, uri: &str) -> Option<ReadResourceResult> {
    let (prefix, _) = TEMPLATE.split_once('{')?;
    let (notebook, entry) = uri.strip_prefix(prefix)?.split_once('/')?;
    let page = journal.entry(notebook, entry)?.page();
    Some(ReadResourceResult::new(vec![TextResourceContents::new(uri, page).into()]))
}
