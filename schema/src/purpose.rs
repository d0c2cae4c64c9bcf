//! The values of a recording's `purpose` field, which the probe writes and the lint rules read.
//!
//! Users store recordings, so a value keeps its meaning.

/// A page of a listing that the server declares.
pub const LISTING: &str = "listing";
/// A listing whose capability the server does not declare.
pub const UNDECLARED_LISTING: &str = "undeclared-listing";
/// A request that every server of the revision must serve, such as `ping`.
pub const BASIC_REQUEST: &str = "basic-request";

/// A completion request for a listed argument.
pub const COMPLETION: &str = "completion";
/// A last attempt to complete an argument for which the server has refused, and offered no value.
pub const LAST_COMPLETION: &str = "last-completion";
/// A completion request with the start of an offered item's title.
pub const TITLE_PREFIX: &str = "title-prefix";
/// A completion request with the start of the same item's value. It follows [`TITLE_PREFIX`].
pub const VALUE_PREFIX: &str = "value-prefix";
/// A completion request for a prompt or template that does not exist.
pub const UNKNOWN_REFERENCE: &str = "unknown-reference";

/// One of the user's calls that should succeed.
pub const CALL: &str = "call";
/// One of the user's calls that should fail.
pub const FAILING_CALL: &str = "failing-call";

/// A request that tests the HTTP transport. The rules tell what it tests from the request itself.
pub const TRANSPORT_CHECK: &str = "transport-check";

/// On a server's error: it was temporary, such as a rate limit, so the probe tried again.
pub const RETRIED: &str = "retried";

/// Returns the constant that has this value.
pub fn named(value: &str) -> Option<&'static str> {
    const ALL: [&str; 12] = [
        LISTING,
        UNDECLARED_LISTING,
        BASIC_REQUEST,
        COMPLETION,
        LAST_COMPLETION,
        TITLE_PREFIX,
        VALUE_PREFIX,
        UNKNOWN_REFERENCE,
        CALL,
        FAILING_CALL,
        TRANSPORT_CHECK,
        RETRIED,
    ];
    ALL.into_iter().find(|known| *known == value)
}
