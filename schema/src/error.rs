/// Why a schema could not be loaded. Each message names the schema and the cause.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    #[error("unknown {kind} `{name}`: {hint}")]
    UnknownName { kind: &'static str, name: String, hint: String },
    #[error("cannot read {schema}: {cause}")]
    Unreadable { schema: String, cause: String },
    #[error("{schema} is not valid JSON: {cause}")]
    Syntax { schema: String, cause: String },
    #[error("{schema}#{pointer}: {cause}")]
    Unsupported { schema: String, pointer: String, cause: String },
    /// A proposal or an extension is invalid, or does not fit the schema.
    #[error("{name}: {cause}")]
    Addition { name: String, cause: String },
    #[error("the extension {name} needs {since} or later, not {schema}")]
    ExtensionTooNew { name: String, since: String, schema: String },
}

impl Error {
    pub(crate) fn unknown<'a>(
        kind: &'static str,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let known = Vec::from_iter(known);
        let hint = match crate::closest(name, known.iter().copied()) {
            Some(close) => format!("did you mean `{close}`?"),
            None => format!("choose from {}", known.join(", ")),
        };
        Self::UnknownName { kind, name: name.to_owned(), hint }
    }
}

/// An error in a document whose name is not yet known.
#[derive(Debug)]
pub(crate) struct DocumentError {
    pub pointer: String,
    pub cause: String,
}

impl DocumentError {
    pub(crate) fn new(pointer: &str, cause: impl Into<String>) -> Self {
        Self { pointer: pointer.to_owned(), cause: cause.into() }
    }

    pub(crate) fn in_schema(self, schema: &str) -> Error {
        Error::Unsupported { schema: schema.to_owned(), pointer: self.pointer, cause: self.cause }
    }
}
