//! Which revision a protocol version stands for.

use mcplumb_scan::Context;
use mcplumb_scan::json::Json;
use mcplumb_schema::{Revision, meta, method};

use crate::envelope::Envelope;
use crate::placeholder::is_placeholder;
use crate::schemas::Schemas;

/// How a session states its version and capabilities.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Era {
    /// Once, in `initialize`.
    #[default]
    Handshake,
    /// In the `_meta` of each request.
    Stateless,
}

impl Era {
    pub fn of(revision: Revision) -> Self {
        if revision.profile().has_handshake { Self::Handshake } else { Self::Stateless }
    }

    /// `revision`, if it is of this era.
    pub fn only(self, revision: Option<Revision>) -> Option<Revision> {
        revision.filter(|revision| Self::of(*revision) == self)
    }
}

/// What a protocol version in a message stands for.
#[derive(Clone, Copy)]
pub(crate) enum Version {
    Known(Revision),
    /// It names no revision of its era, so the nearest one is used.
    Unknown {
        nearest: Revision,
    },
}

impl Version {
    /// `None` if the token is no version at all.
    fn of(token: Json<'_>, era: Era, context: Context, schemas: &Schemas) -> Option<Self> {
        let text = token.as_str()?;
        if let Some(revision) = era.only(schemas.revision_named(&text)) {
            return Some(Self::Known(revision));
        }
        let mut of_era = schemas
            .revisions
            .iter()
            .copied()
            .filter(|it| *it != Revision::DRAFT && Era::of(*it) == era);
        let earliest = of_era.clone().next().filter(|_| !is_placeholder(token, context))?;
        let date = Revision::from_name(&text);
        let nearest = of_era.rfind(|it| date.is_none_or(|date| *it <= date)).unwrap_or(earliest);
        Some(Self::Unknown { nearest })
    }

    pub fn revision(self) -> Revision {
        match self {
            Self::Known(revision) | Self::Unknown { nearest: revision } => revision,
        }
    }

    /// The version that a request states, and its token.
    pub fn of_call<'a>(
        name: &str,
        call: &Envelope<'a>,
        context: Context,
        schemas: &Schemas,
    ) -> Option<(Self, Json<'a>)> {
        let (token, era) = match name {
            method::INITIALIZE => (call.param("protocolVersion")?, Era::Handshake),
            _ => (call.meta(meta::PROTOCOL_VERSION)?, Era::Stateless),
        };
        let version = Self::of(token, era, context, schemas)?;
        let is_irrelevant = || match (version, era) {
            (Self::Known(_), _) => false,
            // A client may offer a later revision than we know, and the server's answer counts.
            (_, Era::Handshake) => {
                !context.standalone
                    && token.as_str().and_then(|it| Revision::from_name(&it)).is_some()
            }
            // A session with a handshake ignores a version in `_meta`.
            (_, Era::Stateless) => {
                matches!(Self::of(token, Era::Handshake, context, schemas), Some(Self::Known(_)))
            }
        };
        (!is_irrelevant()).then_some((version, token))
    }

    /// The version that a result of `initialize` states, and its token.
    pub fn of_handshake<'a>(
        result: Json<'a>,
        context: Context,
        schemas: &Schemas,
    ) -> Option<(Self, Json<'a>)> {
        let token = result.get("protocolVersion")?;
        Some((Self::of(token, Era::Handshake, context, schemas)?, token))
    }
}

/// The revision that a call itself shows.
pub(super) fn stated_revision(
    name: &str,
    call: &Envelope<'_>,
    context: Context,
    schemas: &Schemas,
) -> Option<Revision> {
    let stated =
        Version::of_call(name, call, context, schemas).map(|(version, _)| version.revision());
    // The rest of `_meta` shows the era of a request that lacks its version.
    let lacks_version = || {
        name != method::INITIALIZE
            && call.meta(meta::PROTOCOL_VERSION).is_none()
            && call.meta(meta::CLIENT_CAPABILITIES).is_some()
    };
    stated.or_else(|| lacks_version().then_some(Revision::LATEST))
}
