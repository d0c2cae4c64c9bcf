//! The text of a line that is not part of any JSON value.

use super::pass::Pass;
use super::text::Step;
use super::{payload, printed};
use crate::format::Format;
use crate::found::EntryKind;
use crate::json::{ErrorKind, SyntaxError, find_any};

/// Checks what is left of the line that ends at `end`.
#[inline]
pub(crate) fn check(pass: &mut Pass<'_>, end: usize) -> Step<()> {
    let was_mid_line = std::mem::take(&mut pass.history.is_mid_line);
    let is_all_json = pass.line.last_value_end == end && !pass.line.has_prefix;
    if was_mid_line || pass.history.entered > 0 || end == pass.line.start {
        return Ok(());
    }
    if !is_all_json && !pass.line_has_entries() && pass.format() != Some(Format::Json) {
        printed::read_field_list(pass, end)?;
    }
    match pass.format() {
        Some(format @ (Format::Json | Format::Stream)) if !is_all_json => {
            check_only_json(pass, format, end);
        }
        Some(Format::Log | Format::Text) if !pass.line_has_entries() => offer_line(pass, end),
        _ => {}
    }
    Ok(())
}

fn offer_line(pass: &mut Pass<'_>, end: usize) {
    let (start, scope) = (pass.line.start, pass.line.scope);
    let line =
        pass.text.all()[start..find_any(pass.text.as_bytes(), start, *b"\n").min(end)].trim_end();
    if (pass.settings.is_notable)(line) {
        pass.report(start..start + line.len(), &scope, EntryKind::Line);
    }
}

fn check_only_json(pass: &mut Pass<'_>, format: Format, end: usize) {
    let (text, line) = (pass.text.all(), pass.line);
    let rest = text[line.last_value_end..end].trim_start_matches([' ', '\t', ',', '\x1e']);
    let follows_value = match format {
        Format::Json => pass.history.has_json && !pass.history.has_broken,
        _ => line.last_value_end > line.start && !line.has_prefix,
    };
    if follows_value && rest.starts_with(['}', ']', '"']) {
        let kind = ErrorKind::Expected("nothing after the value");
        let error = SyntaxError::new(text, end - rest.len(), kind);
        return pass.report_broken(line.start..end, error, &line.scope);
    }
    if format == Format::Stream
        && follows_value
        && !rest.trim_end().is_empty()
        && pass.line_has_entries()
    {
        return payload::note_suffix(pass);
    }
    let content = text[line.start..end].trim_end();
    let is_comment = ["#", "//"].iter().any(|marker| content.starts_with(marker));
    let has_text = line.has_prefix || line.last_value_end == line.start && !content.is_empty();
    if format == Format::Stream && has_text && !is_comment && !pass.line_has_entries() {
        pass.report(line.start..line.start + content.len(), &line.scope, EntryKind::Noise);
    }
}
