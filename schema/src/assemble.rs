//! Builds a schema from its source: the origin, then proposals, errata and extensions.

use serde_json::Value;

use crate::extension::{self, AppliedExtension, Template};
use crate::overlay::{self, Overlay};
use crate::renames::Renames;
use crate::{
    Error, Extension, Origin, Proposal, Revision, Schema, Source, embedded, errata, load, prebuilt,
    read, recognize,
};

/// Whether a file gets the errata. The built-in revisions have nothing to correct.
#[derive(Clone, Copy, PartialEq)]
enum Errata {
    Applied,
    Skipped,
}

/// A document, with what its model cannot tell from it.
struct Assembly {
    document: Value,
    extensions: Vec<AppliedExtension>,
    is_extension: bool,
    renames: Renames,
}

impl Source {
    /// Loads the schema with the errata applied.
    pub fn load(&self) -> Result<Schema, Error> {
        self.load_with(Errata::Applied)
    }

    /// Loads a file without the errata.
    pub fn load_as_written(&self) -> Result<Schema, Error> {
        self.load_with(Errata::Skipped)
    }

    /// Loads the schema for a comparison with `other`. Two files are read as written, so that the
    /// correction of an erratum shows up. A built-in revision already has the errata, so a file
    /// that is compared with one needs them too.
    pub fn load_to_compare(&self, other: &Self) -> Result<Schema, Error> {
        self.load_with(if other.is_built_in() { Errata::Applied } else { Errata::Skipped })
    }

    /// The JSON Schema that [`Self::load`] turns into a model.
    pub fn document(&self) -> Result<Value, Error> {
        Ok(self.assemble(Errata::Applied)?.document)
    }

    /// The proposal that turns this schema into `new`.
    pub fn overlay_to(&self, new: &Self) -> Result<Value, Error> {
        let schemas = [self.load_to_compare(new)?, new.load_to_compare(self)?];
        // An overlay for a file edits that file's own text, and one for a built-in revision edits
        // what `mcplumb schema` prints.
        let documents = if self.is_built_in() || new.is_built_in() {
            schemas.each_ref().map(Schema::to_json)
        } else {
            [self.assemble(Errata::Skipped)?.document, new.assemble(Errata::Skipped)?.document]
        };
        for (source, document) in [self, new].iter().zip(&documents) {
            load::definitions_key(document).map_err(|it| it.in_schema(&source.to_string()))?;
        }
        let description = format!("The changes from {self} to {new}.");
        let is_reworded =
            self.is_built_in() != new.is_built_in() && !schemas[0].shares_wording(&schemas[1]);
        let overlay = overlay::between(documents, description, is_reworded);
        Ok(serde_json::to_value(overlay).expect("an overlay is plain JSON"))
    }

    fn load_with(&self, errata: Errata) -> Result<Schema, Error> {
        prebuilt::schema(self).map_or_else(|| self.model(self, &self.assemble(errata)?), Ok)
    }

    fn assemble(&self, errata: Errata) -> Result<Assembly, Error> {
        let (document, renames) = self.base()?;
        let mut assembly =
            Assembly { document, extensions: Vec::new(), is_extension: false, renames };
        let mut extensions = Vec::new();
        for proposal in distinct(&self.proposals) {
            let mut stated = proposal.document()?;
            if extension::is_extension(&stated) {
                extensions.push((proposal.to_string(), stated, true));
                continue;
            }
            assembly.renames.translate(&mut stated);
            let applied = Overlay::parse(stated, &assembly.document)
                .and_then(|overlay| overlay.apply(&mut assembly.document));
            applied.map_err(|cause| Error::Addition { name: self.to_string(), cause })?;
            if matches!(proposal, Proposal::File(_)) {
                assembly.renames = self.renames_in(&assembly.document)?;
            }
        }
        for extension in distinct(&self.extensions) {
            let is_file = matches!(extension, Extension::File(_));
            extensions.push((extension.to_string(), extension.document()?, is_file));
        }
        if !self.is_built_in() {
            // An overlay edits a file as it is written, so the errata come after it.
            if errata == Errata::Applied {
                errata::apply(&mut assembly.document, &assembly.renames);
            }
            let Assembly { document, renames, .. } = &mut assembly;
            assembly.is_extension =
                extension::link_alone(&self.to_string(), document, renames, &templates)?;
        }
        // A user's version of a built-in extension comes first, and so replaces it.
        extensions.sort_by_key(|(.., is_file)| !is_file);
        for (label, mut stated, is_file) in extensions {
            load::definitions_key(&stated).map_err(|error| error.in_schema(&label))?;
            errata::apply(&mut stated, &Renames::default());
            assembly.renames.translate(&mut stated);
            let core = self.model(&Self { extensions: Vec::new(), ..self.clone() }, &assembly)?;
            let templates = || if is_file { templates() } else { Ok(Vec::new()) };
            if let Some((document, applied)) = extension::merge(&core, &label, &stated, &templates)?
            {
                assembly.document = document;
                assembly.extensions.push(applied);
            }
        }
        Ok(assembly)
    }

    /// The origin's document, ready for proposals.
    fn base(&self) -> Result<(Value, Renames), Error> {
        let mut document = match self.origin {
            // Our files use inheritance, which the official ones write out. Printing the model does
            // that too, so that the same pointers fit both.
            Origin::Embedded(revision) if self.has_additions() => {
                return Ok((Self::from(revision).load()?.to_json(), Renames::default()));
            }
            Origin::Embedded(revision) => {
                embedded::document(Revision::built_in(revision.name())?).map_err(|error| {
                    Error::Syntax { schema: self.to_string(), cause: error.to_string() }
                })?
            }
            _ => read::json(&self.origin, &self.origin.text()?.unwrap_or_default())?,
        };
        if self.has_additions() {
            load::definitions_key(&document)
                .map_err(|it| it.in_schema(&self.origin.to_string()))?;
        }
        let renames =
            if self.is_built_in() { Renames::default() } else { self.renames_in(&document)? };
        errata::mark_deprecated(&mut document, &renames);
        Ok((document, renames))
    }

    fn renames_in(&self, document: &Value) -> Result<Renames, Error> {
        recognize::renames(&self.to_string(), document, |revision| Self::from(revision).load())
    }

    fn model(&self, label: &Self, assembly: &Assembly) -> Result<Schema, Error> {
        let mut schema = Schema::from_document(&label.to_string(), &assembly.document)?;
        if !assembly.renames.0.is_empty() {
            schema.renames = assembly.renames.clone();
            schema.derive_protocol();
        }
        schema.revision =
            self.origin.revision().map_or(schema.revision, |it| it.following(schema.revision));
        schema.extensions = assembly.extensions.clone();
        schema.is_extension = assembly.is_extension;
        Ok(schema)
    }
}

/// The configuration and the command line may both name the same addition.
fn distinct<T: PartialEq>(items: &[T]) -> impl Iterator<Item = &T> {
    items.iter().enumerate().filter(|(index, it)| !items[..*index].contains(it)).map(|(_, it)| it)
}

fn templates() -> Result<Vec<Template>, Error> {
    let latest = Revision::DRAFT.on_wire();
    let template = |extension: Extension| {
        let document = extension.document()?;
        let schema = Source { extensions: vec![extension], ..latest.into() }.load()?;
        Ok(Template { document, schema })
    };
    embedded::names("extensions").map(Extension::BuiltIn).map(template).collect()
}

impl Schema {
    /// Loads a schema as a user spells it, with the errata applied.
    pub fn load(spelling: &str) -> Result<Self, Error> {
        spelling.parse::<Source>()?.load()
    }

    /// Builds the model of a JSON Schema document, exactly as it is written.
    pub fn from_document(label: &str, document: &Value) -> Result<Self, Error> {
        load::schema(label, document).map_err(|error| error.in_schema(label))
    }

    /// The extensions that were merged into this schema.
    pub fn extensions(&self) -> &[AppliedExtension] {
        &self.extensions
    }

    /// Whether this is the schema of an extension alone, without the core protocol.
    pub fn is_extension(&self) -> bool {
        self.is_extension
    }

    /// Whether most definitions have the same description in both schemas. The built-in schemas
    /// are worded independently of the official ones, so differences between those are not edits.
    pub fn shares_wording(&self, other: &Self) -> bool {
        let pairs = self.definitions().iter().filter_map(|it| Some((it, other.find(&it.name)?)));
        let same = pairs.clone().filter(|(a, b)| a.node.description == b.node.description);
        same.count() * 2 > pairs.count()
    }
}
