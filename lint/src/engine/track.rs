//! The first stage: feeds a chunk to the session tracker, and its events to the rules.

use mcplumb_scan::{Chunk, Item, Message};

use crate::context::{Deferred, HttpContext, RuleState, Services, SessionContext};
use crate::diagnostic::{Diagnostic, Diagnostics, Reporter};
use crate::examples::{ExampleTracker, FileOrigin};
use crate::finding::{Finding, Tally};
use crate::head::LatestHead;
use crate::recognize::TypeFolder;
use crate::registry::{EventCheck, Registry};
use crate::rules;
use crate::session::SessionTracker;
use crate::session::http::{Endpoint, Exchange, HttpEvent, HttpTracker};
use crate::subject::{MessageInfo, Subject};
use crate::type_map::TypeMap;

/// How far before a message a marked token may be, and still be shown.
pub(super) const MARK_REACH: usize = 64 << 10;

/// What the first stage has found out about one item.
pub(super) struct TrackedItem<'l> {
    /// Absent unless the item is an MCP message.
    pub info: Option<MessageInfo<'l>>,
    /// Boxed, because most items have none.
    pub output: Option<Box<Output<'l>>>,
}

/// What the rules have left for the next stage.
pub(super) struct Output<'l> {
    pub diagnostics: Diagnostics<'l>,
    pub deferred: Vec<Deferred>,
}

pub(super) struct TrackedChunk<'l> {
    pub items: Vec<TrackedItem<'l>>,
    /// Whether the file has had an MCP message so far.
    pub holds_mcp: bool,
    /// The last [`MARK_REACH`] bytes or more before the chunk.
    pub preceding: String,
}

pub(super) struct Tracking<'l> {
    registry: &'l Registry,
    services: &'l Services,
    tracker: SessionTracker<'l>,
    http: HttpTracker,
    examples: ExampleTracker<'l>,
    file_state: TypeMap,
    preceding: String,
    /// An analysis replaces the rules for messages.
    is_analysis: bool,
    latest_head: Option<LatestHead>,
}

impl<'l> Tracking<'l> {
    pub fn new(
        registry: &'l Registry,
        services: &'l Services,
        folder: Option<&'l TypeFolder<'l>>,
        origin: &'l FileOrigin,
        is_analysis: bool,
    ) -> Self {
        let tracker = SessionTracker::new(&services.schemas, folder, is_analysis);
        let tally = Tally::new(services.audit);
        let examples = ExampleTracker::new(&services.schemas, registry, origin, is_analysis, tally);
        let (http, file_state, preceding) = Default::default();
        let latest_head = is_analysis.then(LatestHead::default);
        Self {
            registry,
            services,
            tracker,
            http,
            examples,
            file_state,
            preceding,
            is_analysis,
            latest_head,
        }
    }

    pub fn track(&mut self, chunk: &Chunk) -> TrackedChunk<'l> {
        self.examples.begin_chunk();
        let track = |item| {
            let head = self.latest_head.as_mut().and_then(|latest| latest.track(&item, chunk));
            let mut tracked = match item {
                Item::Message(message) => self.message(chunk, message),
                other => self.other(chunk, &other),
            };
            if let Some((info, head)) = tracked.info.as_mut().zip(head) {
                info.head = Some(head);
            }
            tracked
        };
        let items = chunk.items().map(track).collect();
        let own = tail(chunk.text(), MARK_REACH);
        let next = [tail(&self.preceding, MARK_REACH.saturating_sub(own.len())), own].concat();
        let preceding = std::mem::replace(&mut self.preceding, next);
        TrackedChunk { items, holds_mcp: self.tracker.holds_mcp, preceding }
    }

    fn message(&mut self, chunk: &Chunk, message: Message<'_>) -> TrackedItem<'l> {
        let Self { registry, services, is_analysis, .. } = *self;
        let mut reporter = Reporter { message, diagnostics: Diagnostics::new(&registry.levels) };
        reporter.diagnostics.policy = self.examples.policy(chunk, message);
        let mut deferred = Vec::new();
        let file = &mut self.file_state;
        let carrier = self.http.carrier(message);
        let is_refusal = carrier.is_some_and(|it| it.is_refusal);
        let mut info =
            self.tracker.track(message, carrier, &mut |event, envelope, view, session| {
                // An HTTP error needs no id, so its body is not a response that the rules should pair.
                if is_analysis || is_refusal {
                    return;
                }
                let (reporter, deferred) = (&mut reporter, &mut deferred);
                let mut cx = SessionContext { reporter, services, envelope, view, deferred };
                let mut state = RuleState { session, file };
                let mut run = |checks: &[EventCheck]| {
                    checks.iter().for_each(|check| check(event, &mut state, &mut cx));
                };
                run(&registry.event_checks);
                if !event.is_routine() || message.context().in_batch {
                    run(&registry.unusual_event_checks);
                }
                registry.method_event_checks.get(event.method()).inspect(|checks| run(checks));
            });
        self.examples.refine(message, &mut info, reporter.diagnostics.policy.as_deref_mut());
        let diagnostics = &mut reporter.diagnostics;
        if is_refusal || message.context().invalid {
            info = info.map(|_| MessageInfo::new(Subject::Other, None));
            let policy = diagnostics.policy.take();
            (*diagnostics, deferred) = (Diagnostics::new(&registry.levels), Vec::new());
            diagnostics.policy = policy;
        }
        if !is_analysis && (info.is_some() || message.context().invalid) {
            self.http.track_message(message, &mut http_checks(registry, file, diagnostics));
        }
        TrackedItem { info, output: output(diagnostics, &mut deferred, registry) }
    }

    fn other(&mut self, chunk: &Chunk, item: &Item<'_>) -> TrackedItem<'l> {
        match item {
            Item::Skipped { channel, .. } => {
                self.tracker
                    .lose_message(Some(*channel).filter(|_| !self.http.has_several_sessions));
            }
            Item::Broken { .. } | Item::Refused { .. } => self.tracker.lose_message(None),
            Item::Noise { .. } => self.tracker.pass_noise(),
            _ => {}
        }
        let mut diagnostics = Diagnostics::new(&self.registry.levels);
        self.examples.track_item(chunk, item, &mut diagnostics);
        if let Item::Http(head) = item
            && !self.is_analysis
        {
            let mut checks = http_checks(self.registry, &mut self.file_state, &mut diagnostics);
            if let Some((session, id)) = self.http.track_head(*head, &mut checks) {
                self.tracker.refuse(head.context().channel, session, id);
            }
        }
        for check in &self.registry.item_checks {
            check(item, &mut self.file_state, self.services, &mut diagnostics);
        }
        TrackedItem { info: None, output: output(&mut diagnostics, &mut Vec::new(), self.registry) }
    }

    /// Lets the rules settle what they were still waiting for. The findings are about whole blocks.
    pub fn finish(mut self, tally: &mut Tally) -> (Vec<Diagnostic>, Vec<Finding>) {
        let mut diagnostics = Diagnostics::new(&self.registry.levels);
        for check in &self.registry.end_checks {
            if let Some((reason, count)) =
                check(&mut self.file_state, self.services, &mut diagnostics)
            {
                tally.skip(reason, count);
            }
        }
        diagnostics.skipped.iter().for_each(|reason| tally.skip(reason, 1));
        rules::report_limits(&mut diagnostics);
        (diagnostics.list, self.examples.finish(tally))
    }
}

/// Passes each event of an HTTP exchange to the rules.
fn http_checks(
    registry: &Registry,
    state: &mut TypeMap,
    diagnostics: &mut Diagnostics<'_>,
) -> impl FnMut(HttpEvent<'_>, &Exchange, &Endpoint, u64) {
    move |event, exchange, endpoint, endpoint_key| {
        let mut cx = HttpContext { diagnostics, exchange, endpoint, endpoint_key, state };
        if let HttpEvent::Response(head) = event {
            registry.http_response_checks.iter().for_each(|check| check(head, &mut cx));
        }
        registry.http_checks.iter().for_each(|check| check(event, &mut cx));
    }
}

/// Takes its arguments by reference, because copying them would cost more than the test.
#[inline(always)]
fn output<'l>(
    diagnostics: &mut Diagnostics<'_>,
    deferred: &mut Vec<Deferred>,
    registry: &'l Registry,
) -> Option<Box<Output<'l>>> {
    (!diagnostics.is_empty() || diagnostics.policy.is_some() || !deferred.is_empty()).then(|| {
        let diagnostics = diagnostics.take(&registry.levels);
        Box::new(Output { diagnostics, deferred: std::mem::take(deferred) })
    })
}

/// The last `length` bytes or slightly more, in whole characters.
fn tail(text: &str, length: usize) -> &str {
    &text[text.floor_char_boundary(text.len().saturating_sub(length))..]
}
