/// Whether `pattern` matches anywhere in `text`. Each pattern is compiled once.
pub fn matches(pattern: &str, text: &str) -> bool {
    use std::collections::BTreeMap;
    use std::sync::{Arc, Mutex, PoisonError};

    static COMPILED: Mutex<BTreeMap<String, Arc<regex::Regex>>> = Mutex::new(BTreeMap::new());
    let mut compiled = COMPILED.lock().unwrap_or_else(PoisonError::into_inner);
    let regex = compiled.get(pattern).cloned().unwrap_or_else(|| {
        let mut builder = regex::RegexBuilder::new(&pattern.replace(r"\b", r"(?-u:\b)"));
        let regex = builder.size_limit(usize::MAX).build().expect("mcplumb writes valid patterns");
        compiled.entry(pattern.to_owned()).or_insert(Arc::new(regex)).clone()
    });
    drop(compiled);
    regex.is_match(text)
}
