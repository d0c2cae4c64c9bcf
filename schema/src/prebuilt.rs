//! What the build script generates: the data files, their constants, and their models.

use crate::{Schema, Source};

include!(concat!(env!("OUT_DIR"), "/constants.rs"));

/// The text of each data file, sorted by its path under `schema/`.
pub(crate) static FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/files.rs"));

/// MessagePack, by the spelling of its source.
static MODELS: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/models.rs"));

pub(crate) fn schema(source: &Source) -> Option<Schema> {
    let spelling = source.is_built_in().then(|| source.to_string())?;
    let (_, model) = MODELS.iter().find(|(name, _)| *name == spelling)?;
    rmp_serde::from_slice(model).ok()
}

#[cfg(test)]
mod tests {
    use crate::{Proposal, Revision, Schema, Source};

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
