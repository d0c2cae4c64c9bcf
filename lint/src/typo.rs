//! Tells whether one name is a misspelling of another.

/// Whether `typed` is `known` in another case or with other separators, or is one edit away from it.
pub(crate) fn is_typo_of(typed: &str, known: &str) -> bool {
    const SHORTEST: usize = 3;
    let letters =
        |name| str::bytes(name).filter(|it| !b"_-".contains(it)).map(|it| it.to_ascii_lowercase());
    // One edit leaves the first or the last letter alone, which rules out most pairs cheaply.
    let may_be_close = typed.len().abs_diff(known.len()) <= 1
        && typed.len().min(known.len()) >= SHORTEST
        && (typed.bytes().next() == known.bytes().next()
            || typed.bytes().last() == known.bytes().last());
    letters(typed).eq(letters(known)) || may_be_close && strsim::osa_distance(typed, known) == 1
}
