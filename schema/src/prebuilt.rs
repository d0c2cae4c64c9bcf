//! What the build script generates: the data files, their constants, and their parsed forms.

use crate::{Profile, Revision, Schema, Source};

include!(concat!(env!("OUT_DIR"), "/constants.rs"));

/// The text of each data file, sorted by its path under `schema/`.
pub(crate) static FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/files.rs"));

/// In the format of postcard, by the spelling of its source.
static MODELS: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/models.rs"));

/// The names of each revision's definitions, with spaces between them.
static NAMES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/names.rs"));

/// This is much quicker than loading the revision.
pub(crate) fn definition_names(revision: Revision) -> impl Iterator<Item = &'static str> {
    NAMES.iter().filter(move |it| it.0 == revision.name()).flat_map(|it| it.1.split(' '))
}

pub(crate) fn schema(source: &Source) -> Option<Schema> {
    let spelling = source.is_built_in().then(|| source.to_string())?;
    let (_, model) = MODELS.iter().find(|(name, _)| *name == spelling)?;
    postcard::from_bytes(model).ok()
}

pub(crate) fn profiles() -> Vec<Profile> {
    postcard::from_bytes(include_bytes!(concat!(env!("OUT_DIR"), "/profiles")))
        .expect("the build script has written these very types")
}

#[cfg(test)]
mod tests {
    use crate::{Proposal, Revision, Schema, Source};

    #[test]
    fn the_profiles_are_those_of_the_files() {
        let [prebuilt, loaded] = [super::profiles(), crate::profile::load_all().unwrap()];
        assert_eq!(serde_json::json!(prebuilt), serde_json::json!(loaded));
    }

    #[test]
    fn each_is_the_model_of_its_document() {
        for revision in Revision::ALL {
            let source = Source { proposals: Proposal::ALL.to_vec(), ..revision.into() };
            let loaded = Schema::from_document("", &source.document().unwrap()).unwrap();
            let prebuilt = super::schema(&source).unwrap();
            assert_eq!(format!("{:?}", prebuilt.definitions), format!("{:?}", loaded.definitions));
            assert_eq!(format!("{:?}", prebuilt.methods), format!("{:?}", loaded.methods));
            assert_eq!(prebuilt.revision, revision);
        }
    }
}
