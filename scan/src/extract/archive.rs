//! HTTP exchanges that are stored as data, as in HAR files and the cassettes of VCR, vcrpy and go-vcr.

use std::ops::Range;

use super::pass::Pass;
use super::scope::Scope;
use super::text::Step;
use crate::context::BodyKind;
use crate::derive::base64;
use crate::envelope::is_message;
use crate::found::{HeadFields, HeaderField, Headers};
use crate::json::{Json, Kind};
use crate::limits::{MAX_LAYERS, Skip};

pub(super) struct StoredExchange<'j> {
    /// The offset that spans count from.
    start: usize,
    pub request: Json<'j>,
    pub response: Json<'j>,
}

impl<'j> StoredExchange<'j> {
    /// The `request` and `response` of a record that has both.
    #[inline]
    pub fn parts(record: Json<'j>) -> Option<(Json<'j>, Json<'j>)> {
        Some((record.get("request")?, record.get("response")?))
    }

    /// Returns `None` if the two are messages or anything else than descriptions of HTTP messages.
    pub fn new(start: usize, request: Json<'j>, response: Json<'j>) -> Option<Self> {
        let is_http = |part: Json<'_>| part.kind() == Kind::Object && !is_message(part);
        let has_http_member = ["url", "uri", "headers"]
            .iter()
            .any(|key| request.get(key).or_else(|| response.get(key)).is_some());
        (is_http(request) && is_http(response) && has_http_member).then_some(Self {
            start,
            request,
            response,
        })
    }

    /// Returns whether the request has a head to report.
    pub fn report_request(&self, pass: &mut Pass<'_>, scope: &Scope) -> bool {
        let Some((range, mut head)) = request_head(self.start, self.request) else { return false };
        self.add_media_type(&mut head, member(self.request, &["postData", "mimeType"]));
        head.has_all_headers &= !scope.in_document;
        pass.report_head(range, scope, head);
        true
    }

    /// Also reads a body that only its `Content-Encoding` shows to be compressed, if the request `had_messages`.
    pub fn report_response(
        &self,
        pass: &mut Pass<'_>,
        scope: &Scope,
        had_messages: bool,
    ) -> Step<()> {
        let (mut body, mut decoded) = (self.body_kind(), None);
        if let Some((content, times)) = self.undecoded_body(body) {
            let text = pass.text.all();
            let decode =
                |budget: &mut _| base64::decode_compressed(text, content.clone(), times, budget);
            decoded = had_messages.then(|| (pass.found.with_budget(decode), content.clone()));
            body = match &decoded {
                Some((Ok(Some(layer)), _)) => Some(BodyKind::of(layer.text.as_bytes())),
                _ => None,
            };
        }
        if let Some((range, mut head)) = response_head(self.start, self.response) {
            self.add_media_type(&mut head, member(self.response, &["content", "mimeType"]));
            head.has_all_headers &= !scope.in_document;
            pass.report_head(range, scope, HeadFields { body, ..head });
        }
        match decoded {
            Some((Ok(Some(layer)), _)) => pass.descend(layer, scope.in_string())?,
            Some((Ok(None), content)) => pass.skip(content.start, Skip::UnknownEncoding, scope),
            Some((Err(limit), content)) => pass.refuse(content, limit),
            None => {}
        }
        Ok(())
    }

    /// The range of a binary body that has a `Content-Encoding`, and how many rounds of gzip or deflate to undo.
    fn undecoded_body(&self, kind: Option<BodyKind>) -> Option<(Range<usize>, usize)> {
        let body = self.body().filter(|_| !kind.is_some_and(BodyKind::may_hold_message));
        let body =
            body.filter(|it| it.as_str().is_some_and(|text| base64::is_binary_body(&text)))?;
        let head = headers(self.start, self.response);
        let fields =
            head.headers.iter().filter(|it| it.name.eq_ignore_ascii_case("content-encoding"));
        let codings: Vec<_> = (fields.flat_map(|field| field.value.split(',')))
            .map(|coding| coding.trim().to_ascii_lowercase())
            .filter(|coding| !["", "identity"].contains(&coding.as_str()))
            .collect();
        let is_known = |coding: &&String| ["gzip", "x-gzip", "deflate"].contains(&coding.as_str());
        let times = codings.iter().rev().take_while(is_known).take(MAX_LAYERS.into()).count();
        (!codings.is_empty()).then(|| (content_range(self.start, body), times))
    }

    /// A HAR file repeats the media type beside the body, and some tools record it only there.
    fn add_media_type(&self, head: &mut HeadFields, media_type: Option<Json<'_>>) {
        let is_valid = |value: &Json<'_>| head.headers.is_empty() && value.raw().contains('/');
        if let Some(value) = media_type.filter(is_valid) {
            add_header(&mut head.headers, self.start, "Content-Type", value);
        }
    }

    fn body(&self) -> Option<Json<'j>> {
        let places: [&[&str]; 5] = [
            &["content", "text"],
            &["body", "string"],
            &["body", "base64_string"],
            &["body"],
            &["content"],
        ];
        let mut values = places.iter().filter_map(|path| member(self.response, path));
        values.find(|value| value.kind() == Kind::String)
    }

    fn body_kind(&self) -> Option<BodyKind> {
        let body = self.body()?;
        // Most bodies show their kind before their first escape.
        if let kind @ (BodyKind::Json | BodyKind::Events) =
            BodyKind::of(&body.raw().as_bytes()[1..])
        {
            return Some(kind);
        }
        let text = body.as_str()?;
        let size = member(self.response, &["content", "size"]).and_then(Json::as_f64);
        let was_dropped = text.is_empty() && size.is_some_and(|size| size != 0.0);
        (!was_dropped).then(|| match BodyKind::of(text.as_bytes()) {
            BodyKind::Other => base64::body_kind(&text),
            kind => kind,
        })
    }
}

/// The head of a request that has a `method`, and the range of that method.
pub(super) fn request_head(start: usize, request: Json<'_>) -> Option<(Range<usize>, HeadFields)> {
    let method = request.get("method")?;
    let name = method.as_str().filter(|name| name.bytes().all(|b| b.is_ascii_alphabetic()))?;
    let url = request.get("url").or_else(|| request.get("uri")).and_then(Json::as_str);
    let head = HeadFields {
        method: Some(name.to_ascii_uppercase()),
        url: url.map(Into::into),
        ..headers(start, request)
    };
    Some((content_range(start, method), head))
}

/// The head of a response that has a status code, and the range of that code.
pub(super) fn response_head(
    start: usize,
    response: Json<'_>,
) -> Option<(Range<usize>, HeadFields)> {
    let places: [&[&str]; 5] =
        [&["status"], &["status", "code"], &["code"], &["status_code"], &["statusCode"]];
    let (value, status) = places.iter().find_map(|path| {
        let value = member(response, path)?;
        // A browser records 0 for a request that failed.
        Some((value, value.raw().parse().ok().filter(|code| (100..600).contains(code))?))
    })?;
    Some((
        content_range(start, value),
        HeadFields { status: Some(status), ..headers(start, response) },
    ))
}

/// Reads `headers`, which is a list of names and values or a map to one or more values.
fn headers(start: usize, part: Json<'_>) -> HeadFields {
    let Some(stored) = part.get("headers") else { return HeadFields::default() };
    let listed = stored.items().filter_map(|item| item.get("name").zip(item.get("value")));
    let headers = Headers::with_capacity(stored.len(), stored.raw().len());
    let mut head =
        HeadFields { headers, has_all_headers: !stored.is_empty(), ..HeadFields::default() };
    for (name, values) in listed.chain(stored.members()) {
        let name = name.as_str().unwrap_or_default();
        let single = Some(values).filter(|value| value.kind() != Kind::Array);
        for value in values.items().chain(single) {
            // A mock server's stub has patterns in place of values.
            head.has_all_headers &= add_header(&mut head.headers, start, &name, value);
        }
    }
    head
}

/// Returns false if `value` is not a string or a number.
fn add_header(headers: &mut Headers, start: usize, name: &str, value: Json<'_>) -> bool {
    let text = value.as_str().or_else(|| value.as_f64().map(|_| value.raw().into()));
    let range = content_range(start, value);
    text.map(|text| headers.push(HeaderField { name, value: &text, range })).is_some()
}

#[inline]
fn member<'j>(value: Json<'j>, path: &[&str]) -> Option<Json<'j>> {
    path.iter().try_fold(value, |value, key| value.get(key))
}

/// The range of a value, without its quotes if it is a string.
pub(super) fn content_range(start: usize, value: Json<'_>) -> Range<usize> {
    let quotes = usize::from(value.kind() == Kind::String);
    start + value.span().start + quotes..start + value.span().end - quotes
}
