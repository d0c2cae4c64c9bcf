//! What a file's path says about the values in it.

use std::path::Path;

use mcplumb_scan::json::Json;
use mcplumb_scan::{Surroundings, is_source_code};
use mcplumb_schema::Revision;

use super::fragment::{self, Evidence, Fragment};
use crate::schemas::Schemas;

/// Folders further up are more likely to be someone's home than a part of the project.
const MAX_FOLDERS: usize = 4;

pub(crate) struct FileOrigin {
    /// The revision that the nearest such folder is named after.
    pub revision: Option<Revision>,
    pub is_document: bool,
    pub is_source_code: bool,
    pub in_examples: bool,
    /// The file's name in lower case.
    page: String,
}

impl FileOrigin {
    pub fn of(file: &Path, schemas: &Schemas) -> Self {
        let folders = || file.iter().rev().skip(1).take(MAX_FOLDERS).filter_map(|it| it.to_str());
        let page = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_document =
            [".md", ".mdx", ".markdown", ".rst", ".adoc"].iter().any(|it| page.ends_with(it));
        let in_examples = folders().any(|name| name == "examples");
        // `draft` is too common a word to say anything about a log or a fixture.
        let revision = (folders().find_map(|name| schemas.revision_named(name)))
            .filter(|revision| *revision != Revision::DRAFT || is_document || in_examples);
        Self { revision, is_document, is_source_code: is_source_code(file), in_examples, page }
    }

    /// The revision that a document describes.
    pub fn page_revision(&self) -> Option<Revision> {
        self.revision.filter(|_| self.is_document)
    }

    /// Whether an object in a code block resembles a definition enough to be checked. A page of a
    /// revision shows little else, but other documents and programs show all kinds of JSON.
    pub fn is_fragment(&self, schemas: &Schemas, value: Json<'_>, around: Surroundings) -> bool {
        let needed = match (self.page_revision().filter(|_| !around.is_code), around.depth) {
            (Some(_), 0) => Evidence::Partial,
            (Some(_), 1) => Evidence::Complete,
            _ => Evidence::Distinctive,
        };
        around.in_block && self.identify(schemas, value).is_some_and(|it| it.evidence >= needed)
    }

    pub(super) fn identify<'s>(
        &self,
        schemas: &'s Schemas,
        value: Json<'_>,
    ) -> Option<Fragment<'s>> {
        // The two likeliest revisions are one of each era, and between them have every definition.
        let revisions = schemas.candidates(schemas.forced.or(self.revision), None).take(2);
        let fragments =
            revisions.filter_map(|it| fragment::identify(&it.schema, value, &self.page));
        fragments.reduce(|best, next| if next.evidence > best.evidence { next } else { best })
    }
}
