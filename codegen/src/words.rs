//! Lists of words, written as one string with a space between them.

/// Whether `list` has `word`.
pub fn has_word(list: &str, word: &str) -> bool {
    // The search is far quicker than splitting, and rules out most words.
    list.contains(word) && list.split(' ').any(|each| each == word)
}
