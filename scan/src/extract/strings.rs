//! Messages inside strings.

use std::ops::Range;

use memchr::{memchr, memrchr_iter};

use super::pass::Pass;
use super::payload;
use super::pieces::{Pieces, Shape};
use super::scope::Scope;
use super::text::{NEARBY, Step};
use crate::derive::quoted::Quoting;
use crate::derive::{Layer, base64};
use crate::found::Syntax;
use crate::limits::MAX_SIZE;

/// Scans the JSON string at `range`, quotes included. If it `is_in_record`, the next records may continue it.
#[inline]
pub(super) fn read_member(
    pass: &mut Pass<'_>,
    range: Range<usize>,
    scope: Scope,
    is_in_record: bool,
) -> Step<()> {
    let content = range.start + 1..range.end - 1;
    let text = pass.text.all();
    let scope = scope.in_string();
    if memchr(b'{', text[content.clone()].as_bytes()).is_some() {
        let mut layer = pass.found.new_layer();
        layer.unquote(text, content.clone(), Quoting::JSON);
        scan_content(pass, layer, content, Some(Quoting::JSON).filter(|_| is_in_record), scope)
    } else if pass.settings.sieve.is_base64_body(&text[content.clone()]) {
        read_base64(pass, content, scope)
    } else {
        Ok(())
    }
}

fn read_base64(pass: &mut Pass<'_>, content: Range<usize>, scope: Scope) -> Step<()> {
    let text = pass.text.all();
    match pass.found.with_budget(|budget| base64::decode(text, content.clone(), budget)) {
        Ok(Some(layer)) => pass.descend(layer, scope)?,
        Ok(None) => {}
        Err(limit) => pass.refuse(content, limit),
    }
    Ok(())
}

/// Scans the string that the bracket at `at` is in.
pub(super) fn read_enclosing(pass: &mut Pass<'_>, at: usize, quoting: Quoting) -> Step {
    let before = pass.text_before(at).as_bytes();
    let quote =
        memrchr_iter(quoting.quote(), before).find(|&quote| !before[..quote].ends_with(b"\\"));
    // Some logs escape without quoting.
    let content = quote.map_or(at, |quote| at - before.len() + quote + 1);
    read_quoted(pass, content, quoting)
}

/// Scans the string whose content starts at `start`.
pub(crate) fn read_quoted(pass: &mut Pass<'_>, start: usize, quoting: Quoting) -> Step {
    let mut layer = pass.found.new_layer();
    let limit = pass.text.floor_char_boundary(start + 2 * MAX_SIZE);
    let end = layer.unquote(&pass.text, start..limit, quoting);
    let is_closed = pass.text.rest_of_line(end, 2)?.as_bytes().first() == Some(&quoting.quote());
    let next = end + usize::from(is_closed);
    if quoting == Quoting::TEMPLATE {
        pass.descend(layer, pass.scope)?;
    } else {
        let mut scope = Scope { is_body: false, ..pass.scope_around(start..next)? };
        let is_json = is_closed && quoting == Quoting::JSON && pass.text[..start].ends_with('"');
        if is_json
            && layer.text.starts_with(['{', '['])
            && payload::is_whole(pass, start - 1..next)?
        {
            (scope.syntax, scope.on_wire) = (Syntax::Quoted, true);
        }
        scan_content(pass, layer, start..end, Some(quoting).filter(|_| is_closed), scope)?;
    }
    pass.line.last_value_end = next;
    Ok(next)
}

/// Scans a string's content. If it has a `quoting`, similar strings on the next lines may continue it.
fn scan_content(
    pass: &mut Pass<'_>,
    layer: Layer,
    content: Range<usize>,
    quoting: Option<Quoting>,
    scope: Scope,
) -> Step<()> {
    let scope = Scope { is_logged: true, ..scope };
    let Some(quoting) = quoting.filter(|_| content.start - pass.line.start <= NEARBY) else {
        return pass.descend(layer, scope);
    };
    let mut pieces = None;
    pass.descend_and_extend(layer, scope, |pass, layer, open| {
        let suffix = pass.text.rest_of_line(content.end, NEARBY)?;
        if suffix.len() + char::MAX_LEN_UTF8 > NEARBY {
            return Ok(false);
        }
        let prefix = &pass.text.all()[pass.line.start..content.start];
        let shape = Shape { prefix, quoted: Some((quoting, suffix)) };
        let next_line = pass.text.next_line(content.end)?;
        pieces.get_or_insert(Pieces { shape, next_line, margin: None }).gather(pass, layer, open)
    })
}
