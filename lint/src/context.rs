//! What a rule is given to work with.

use std::hash::Hash;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use mcplumb_secrets::Detector;

use crate::clean::CleanValues;
use crate::diagnostic::{DiagnosticGuard, Diagnostics, Reporter, Site};
use crate::envelope::{Envelope, hash};
use crate::recent::Recent;
use crate::rule::Rule;
use crate::schemas::{RevisionSchema, Schemas};
use crate::session::SessionView;
use crate::session::http::{Endpoint, Exchange, is_stored};
use crate::subject::MessageInfo;
use crate::type_map::{State, TypeMap};
use crate::user_schema::SchemaCache;
use crate::validate::Walk;

/// What all files and threads share.
pub(crate) struct Services {
    pub schemas: Schemas,
    pub detector: Arc<Detector>,
    pub user_schemas: SchemaCache,
    pub clean_values: CleanValues,
    pub max_tokens: Option<usize>,
    /// Whether tallies keep an account of what was checked.
    pub audit: bool,
}

/// The context of a check that needs only one message. Such checks run in parallel.
pub(crate) struct MessageContext<'a, 'r> {
    pub reporter: &'r mut Reporter<'a>,
    pub services: &'a Services,
    pub envelope: &'r Envelope<'a>,
    pub info: &'r MessageInfo<'a>,
}

/// The context of a check that also needs the message's validation against the schema.
pub(crate) struct RuleContext<'a, 'r> {
    pub reporter: &'r mut Reporter<'a>,
    pub services: &'a Services,
    pub envelope: &'r Envelope<'a>,
    pub info: &'r MessageInfo<'a>,
    /// The message's own revision or, if that is unknown, the one that it fits best.
    pub schema: &'a RevisionSchema,
    pub walk: &'r Walk<'a>,
    /// The message passes in an older revision, but only because that one ignores this part.
    pub is_later_revision: bool,
}

impl RuleContext<'_, '_> {
    /// Runs `check`, unless it has found nothing in a value with the same `key` before. Servers
    /// send the same definitions again and again.
    pub fn check_once(&mut self, key: impl Hash, check: impl FnOnce(&mut Self)) {
        let (cache, key) = (&self.services.user_schemas, hash(key));
        if !cache.is_sound(key) {
            let earlier = self.diagnostics.list.len();
            check(self);
            let Diagnostics { list, skipped, limits, .. } = &self.diagnostics;
            if list.len() == earlier && skipped.is_empty() && limits.is_empty() {
                cache.mark_sound(key);
            }
        }
    }
}

/// Work that an event check leaves for the parallel stage.
pub(crate) type Deferred = Box<dyn FnOnce(&mut MessageContext<'_, '_>) + Send>;

/// The context of a check that follows a session. Such checks run in the order of the file.
pub(crate) struct SessionContext<'a, 'r> {
    pub reporter: &'r mut Reporter<'a>,
    pub services: &'a Services,
    pub envelope: &'r Envelope<'a>,
    pub view: &'r SessionView<'r>,
    pub deferred: &'r mut Vec<Deferred>,
}

impl SessionContext<'_, '_> {
    /// Runs `check` on this message later, in parallel with other messages.
    pub fn defer(&mut self, check: impl FnOnce(&mut MessageContext<'_, '_>) + Send + 'static) {
        self.deferred.push(Box::new(check));
    }

    /// Whether the message is a temporary error, after which the probe tried again.
    pub fn was_retried(&self) -> bool {
        self.message.annotations().purpose.as_deref() == Some(mcplumb_schema::purpose::RETRIED)
    }

    /// Whether the file hides when the message was sent, compared with the streams that were open.
    /// If so, the message is counted as skipped, because the caller must leave it out.
    ///
    /// An archive keeps each exchange in one piece, and may put it where it began or where it ended.
    pub fn skip_if_untimed(&mut self) -> bool {
        let is_untimed = is_stored(self.message.context())
            && self.view.stream().is_none_or(Exchange::is_untimed);
        if is_untimed {
            self.skip("in an HTTP archive, which does not show what came before it");
        }
        is_untimed
    }

    /// Whether a logger wrote the message. An archive of HTTP exchanges is no such log.
    pub fn is_in_log(&self) -> bool {
        self.message.context().is_logged && self.message.context().exchange.is_none()
    }

    /// Whether the file shows every message of the session so far, from both sides.
    pub fn is_proven(&self) -> bool {
        self.view.session.is_proven()
    }
}

/// The context of a check of an HTTP exchange. Such checks run in the order of the file.
pub(crate) struct HttpContext<'l, 'r> {
    pub diagnostics: &'r mut Diagnostics<'l>,
    pub exchange: &'r Exchange,
    pub endpoint: &'r Endpoint,
    /// Identifies the endpoint within the file.
    pub endpoint_key: u64,
    /// Lasts as long as the file. A rule must bound what it keeps here.
    pub state: &'r mut TypeMap,
}

/// The hashes of what has been reported about each URL.
#[derive(Default)]
struct ReportedForUrl(Recent<u64, (), 1024>);

impl State for ReportedForUrl {}

impl<'l> HttpContext<'l, '_> {
    /// Reports a problem once for each URL, because it usually affects every response.
    pub fn report(
        &mut self,
        rule: &'static Rule,
        site: Site,
        message: impl Into<String>,
        help: &'static str,
    ) -> DiagnosticGuard<'_, 'l> {
        let message = message.into();
        let (ReportedForUrl(reported), key) =
            (self.state.get(), hash((&self.exchange.url, &message)));
        let is_repeat = reported.get(&key).is_some();
        reported.insert(key, ());
        self.diagnostics.report_at(rule, site, message, help).unless(is_repeat)
    }
}

/// The state of all rules. Each rule uses a private type of its own as the key.
pub(crate) struct RuleState<'s> {
    /// Lasts as long as the session.
    pub session: &'s mut TypeMap,
    /// Lasts as long as the file. A rule must bound what it keeps here.
    pub file: &'s mut TypeMap,
}

/// Lets a rule call `cx.report(..)` on any of the contexts.
macro_rules! deref_to_reporter {
    ($($context:ident),+) => {$(
        impl<'a> Deref for $context<'a, '_> {
            type Target = Reporter<'a>;

            fn deref(&self) -> &Reporter<'a> {
                self.reporter
            }
        }

        impl<'a> DerefMut for $context<'a, '_> {
            fn deref_mut(&mut self) -> &mut Reporter<'a> {
                self.reporter
            }
        }
    )+};
}

deref_to_reporter!(MessageContext, RuleContext, SessionContext);
