//! Jest and Vitest keep each snapshot in a template literal.

use crate::derive::quoted::Quoting;
use crate::extract::pass::Pass;
use crate::extract::strings;
use crate::extract::text::{NEARBY, Step};

const ASSIGNMENT: &str = "`] = `";

pub(super) fn read_line(pass: &mut Pass<'_>, start: usize) -> Step<Option<usize>> {
    let line = pass.text.rest_of_line(start, NEARBY)?;
    let Some(at) = line.find(ASSIGNMENT).filter(|_| line.starts_with("exports[`")) else {
        return Ok(None);
    };
    strings::read_quoted(pass, start + at + ASSIGNMENT.len(), Quoting::TEMPLATE).map(Some)
}
