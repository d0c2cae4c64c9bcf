//! Proposals and errata: small edits to a document, made before it becomes a model.

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::Proposal;
use crate::error::Fault;
use crate::load::definitions_key;

#[derive(Deserialize)]
struct Overlay {
    #[serde(rename = "$defs")]
    added: Map<String, Value>,
    changes: Vec<Change>,
}

/// Sets one keyword. `at` is a JSON Pointer from the table of definitions.
#[derive(Deserialize)]
struct Change {
    at: String,
    /// What an erratum must find there; `null` stands for a keyword that is absent.
    #[serde(default)]
    was: Value,
    now: Value,
}

impl Change {
    /// The schema that the keyword belongs to, and the keyword.
    fn place<'a>(&self, table: &'a mut Value) -> Option<(&'a mut Map<String, Value>, &str)> {
        let (owner, keyword) = self.at.rsplit_once('/')?;
        Some((table.pointer_mut(owner)?.as_object_mut()?, keyword))
    }
}

pub(crate) fn apply_proposal(
    document: &mut Value,
    text: &str,
    proposal: &Proposal,
) -> Result<(), Fault> {
    let invalid = |error| Fault::new("", format!("{proposal} is not a valid proposal: {error}"));
    let overlay: Overlay = serde_json::from_str(text).map_err(invalid)?;
    let key = definitions_key(document)?;
    let table = &mut document[key];
    for change in &overlay.changes {
        let missing = || {
            let cause = format!("{proposal} changes this, and the schema does not have it");
            Fault::new(&format!("/{key}{}", change.at), cause)
        };
        let (owner, keyword) = change.place(table).ok_or_else(missing)?;
        owner.insert(keyword.to_owned(), change.now.clone());
    }
    for (name, definition) in overlay.added {
        table[name] = definition;
    }
    Ok(())
}

pub(crate) fn apply_errata(document: &mut Value) {
    let errata: Vec<Change> =
        serde_json::from_str(include_str!("../errata.json")).expect("the tests load the errata");
    let Ok(key) = definitions_key(document) else { return };
    for erratum in &errata {
        if let Some((owner, keyword)) = erratum.place(&mut document[key])
            && *owner.get(keyword).unwrap_or(&Value::Null) == erratum.was
        {
            owner.insert(keyword.to_owned(), erratum.now.clone());
        }
    }
}
