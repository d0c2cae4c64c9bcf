//! The tools that a server has listed. Sessions that get the same listing share one copy.

use std::sync::{Arc, OnceLock, Weak};

use foldhash::HashMap;
use mcplumb_scan::Message;
use mcplumb_scan::json::{Document, Json, Kind};
use mcplumb_schema::Schema;

use crate::envelope::{hash, hash_str};
use crate::recent::Recent;
use crate::source::{Saved, SavedPart};

/// Whether a tool may be called as a task.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum TaskSupport {
    Forbidden,
    Optional,
    Required,
}

pub(crate) struct ListedTool {
    /// The whole definition.
    pub saved: Arc<Saved>,
    pub input_schema: Option<SavedPart>,
    pub output_schema: Option<SavedPart>,
    pub task_support: TaskSupport,
    input_model: OnceLock<Option<Box<Schema>>>,
}

impl ListedTool {
    fn new(message: Message<'_>, tool: Json<'_>) -> Self {
        let saved = Saved::of(message, tool);
        let start = tool.span().start;
        let part = |schema: Json<'_>| SavedPart {
            saved: saved.clone(),
            span: schema.span().start - start..schema.span().end - start,
        };
        let task_support = match tool.get("execution").and_then(|it| it.get("taskSupport")) {
            Some(support) if support.is_str("required") => TaskSupport::Required,
            Some(support) if !support.is_str("forbidden") => TaskSupport::Optional,
            _ => TaskSupport::Forbidden,
        };
        let [input_schema, output_schema] = ["inputSchema", "outputSchema"]
            .map(|key| tool.get(key).filter(|it| it.kind() == Kind::Object).map(part));
        Self { input_schema, output_schema, task_support, saved, input_model: OnceLock::new() }
    }

    /// The model of the input schema, which is loaded when the tool is first called.
    pub fn input_model(&self) -> Option<&Schema> {
        let load = || {
            let document = Document::parse(self.input_schema.as_ref()?.text()).ok()?;
            Schema::standalone("", "", &document.root().to_value()).ok().map(Box::new)
        };
        self.input_model.get_or_init(load).as_deref()
    }
}

/// By the hash of the tool's name.
type ToolsByName = HashMap<u64, Arc<ListedTool>>;

/// The tools of one result.
pub(super) struct Page {
    tools: ToolsByName,
    memory: usize,
}

/// Finds the page that another session still holds.
#[derive(Default)]
pub(super) struct PageCache(Recent<u64, Weak<Page>, 1024>);

impl PageCache {
    pub fn get(&mut self, message: Message<'_>, list: Json<'_>) -> Arc<Page> {
        let cached = self.0.get_or_insert_with(hash(list.raw()), Weak::new);
        cached.upgrade().unwrap_or_else(|| {
            let entry = |tool: Json<'_>| {
                Some((hash_str(tool.get("name")?)?, Arc::new(ListedTool::new(message, tool))))
            };
            let tools: ToolsByName = list.items().filter_map(entry).collect();
            let memory = tools.values().map(|it| size_of::<ListedTool>() + it.saved.memory()).sum();
            let page = Arc::new(Page { tools, memory });
            *cached = Arc::downgrade(&page);
            page
        })
    }
}

/// The current listing of one session.
#[derive(Default)]
pub(crate) struct Tools {
    pages: Vec<Arc<Page>>,
    /// The tools of every page but the first, so that a lookup need not visit each page.
    later: ToolsByName,
    /// How often the server has said that its tools changed, or another server has answered.
    pub changes: u32,
}

impl Tools {
    /// The tool whose name has this hash.
    pub fn get(&self, name: u64) -> Option<&Arc<ListedTool>> {
        self.later.get(&name).or_else(|| self.pages.first()?.tools.get(&name))
    }

    pub(super) fn add_page(&mut self, page: Arc<Page>, is_first: bool) {
        if is_first {
            self.clear();
        }
        if !self.pages.is_empty() {
            self.later.extend(page.tools.iter().map(|(name, tool)| (*name, tool.clone())));
        }
        self.pages.push(page);
    }

    pub(super) fn clear(&mut self) {
        self.pages.clear();
        self.later.clear();
    }

    /// A shared page counts in equal parts for each session that holds it.
    pub(super) fn memory(&self) -> usize {
        let share = |page: &Arc<Page>| size_of_val(page) + page.memory / Arc::strong_count(page);
        self.pages.iter().map(share).sum::<usize>()
            + self.later.capacity() * size_of::<(u64, Arc<ListedTool>)>()
    }
}
