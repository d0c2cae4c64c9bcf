//! The hashes that baselines store. Neither may ever change.

/// Tells credentials apart by a few bits of a hash of each, three for every two characters. That is
/// less than half of what even a PIN holds, so trying every candidate cannot single one out.
pub(crate) fn of_credentials<'c>(credentials: impl IntoIterator<Item = &'c str>) -> String {
    const MOST_BITS: usize = 40;
    let digest = |credential: &str| {
        // In FNV the last bytes barely reach the top bits, so the hash is hashed again.
        let mixed = hash([&*hash([credential]).to_string(), "digest"]);
        let bits = (credential.len() * 3 / 2).clamp(1, MOST_BITS);
        format!("{:x} ", mixed >> (u64::BITS as usize - bits))
    };
    credentials.into_iter().map(digest).collect()
}

/// FNV-1a, with a NUL after each part.
pub(crate) fn hash<'p>(parts: impl IntoIterator<Item = &'p str>) -> u64 {
    let bytes = parts.into_iter().flat_map(|part| part.bytes().chain([0]));
    bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    })
}
