//! Just enough of JavaScript's syntax to tell the literal parts of an object from the computed ones.

/// Bounds the search for the end of an expression, which starts again at each nested brace.
const MAX_EXPRESSION: usize = 2 << 10;
pub(super) const ASSERTION: &str = "as const";

/// The length of the value that starts `rest`, if it is computed. The error is where it stops being an expression.
pub(super) fn computed_length(rest: &str) -> Result<Option<usize>, usize> {
    if rest.starts_with(|first: char| first.is_whitespace() || "{[/".contains(first)) {
        return Ok(None);
    }
    let bytes = &rest.as_bytes()[..rest.floor_char_boundary(MAX_EXPRESSION)];
    let expression = rest[..expression_length(bytes)?].trim_end();
    let value = expression.strip_suffix(ASSERTION).unwrap_or(expression).trim_end();
    let is_string = string_length(value.as_bytes()) == Some(value.len())
        && !(value.starts_with('`') && value.contains(['$', '\n']));
    let is_word = ["true", "false", "null", "undefined"].contains(&value);
    let is_literal = is_string || is_word || crate::json::is_number(value);
    Ok((!is_literal && !value.is_empty()).then_some(expression.len()))
}

/// The name of a shorthand property, as in `{ name, title }`.
pub(super) fn shorthand(rest: &str) -> Option<&str> {
    let (name, after) = rest.split_at(rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_')?);
    (!name.is_empty() && after.trim_start().starts_with([',', '}'])).then_some(name)
}

/// The length up to the comma, bracket or comment that ends an expression.
fn expression_length(bytes: &[u8]) -> Result<usize, usize> {
    let (mut at, mut depth) = (0, 0_usize);
    loop {
        match (&bytes[at..], depth) {
            ([b',' | b')' | b']' | b'}', ..] | [b'/', b'/' | b'*', ..], 0) => return Ok(at),
            ([] | [b'`', b'`', b'`', ..], _) | ([b';', ..], 0) => return Err(at),
            ([b'"' | b'\'' | b'`', ..], _) => at += string_length(&bytes[at..]).ok_or(at)? - 1,
            ([b'(' | b'[' | b'{', ..], _) => depth += 1,
            ([b')' | b']' | b'}', ..], _) => depth -= 1,
            _ => {}
        }
        at += 1;
    }
}

/// The length of the string that starts `bytes`, with its quotes.
fn string_length(bytes: &[u8]) -> Option<usize> {
    let quote = *bytes.first().filter(|first| b"\"'`".contains(first))?;
    let mut at = 1;
    loop {
        match *bytes.get(at)? {
            b'\\' => at += 2,
            b'\n' if quote != b'`' => return None,
            byte if byte == quote => return Some(at + 1),
            _ => at += 1,
        }
    }
}
