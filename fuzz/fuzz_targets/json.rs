//! Whatever serde_json accepts, our parser reads the same way.
#![no_main]

use mcplumb_scan::json::Document;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let ours = Document::parse(text);
    if let Ok(theirs) = serde_json::from_str::<serde_json::Value>(text) {
        assert_eq!(ours.as_ref().map(|document| document.root().to_value()), Ok(theirs));
    }
    match ours {
        Ok(document) => {
            let root = document.root();
            for token in root.descendants() {
                assert!(
                    root.raw().contains(token.raw()) && root.pointer_to(token).starts_with('/')
                );
                assert_eq!(token.len(), token.items().count() + token.members().count());
            }
        }
        Err(error) => assert!(text.get(error.span).is_some()),
    }
});
