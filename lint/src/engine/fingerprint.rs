//! Identifies a finding without its position, and without revealing a secret.
//!
//! Baselines store fingerprints, so a finding must go on matching every fingerprint that a release
//! has given it. That is also why the wording of a message has no part in one.

use super::masking::{Masker, Secrets};
use crate::digest::hash;
use crate::finding::Finding;

/// Sets the fingerprints of `finding`, whose pointer is masked already. `credentials` is the
/// digest of those that it reports.
pub(super) fn assign(
    finding: &mut Finding,
    token: &str,
    credentials: Option<&str>,
    secrets: &Secrets,
    masker: &Masker<'_>,
) {
    // Escapes could carry a secret past the mask, and a container changes with its content.
    let token = if token.contains(['{', '[', '\\']) { "" } else { token };
    let (rule, pattern) = (finding.rule.name, finding.pointer_pattern());
    let masked = secrets.mask(token.into(), masker);
    finding.fingerprint = hash([rule, &pattern, &masked].into_iter().chain(credentials));
    // Version 0.1 had no digest, masked no value for its name alone, and knew fewer kinds of leak.
    if masked != token || credentials.is_some() {
        let former = [&secrets.mask_leaks(token.into(), masker), token];
        finding.former_fingerprints = former.map(|token| hash([rule, &pattern, token])).into();
    }
}
