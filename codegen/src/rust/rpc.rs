//! Prints `rpc.rs`: the runtime that decodes whole messages, and its tables and constants.

use mcplumb_schema::{MethodKind, Side};

use crate::lower::{Model, names};

pub(super) fn print(model: &Model) -> Option<String> {
    let rpc = model.rpc.as_ref()?;
    let mut text = format!(
        "{}
/// The `id` of a request.
pub type Id = types::{};

/// The newest revision that these types describe.
pub const PROTOCOL_VERSION: &str = {:?};
/// Every revision that these types describe, newest first.
pub const PROTOCOL_VERSIONS: &[&str] = &{:?};

const OMITS_UNKNOWN_ID: bool = {};

",
        include_str!("runtime/rpc.rs"),
        model.item(rpc.id).name,
        rpc.versions[0],
        rpc.versions,
        rpc.omits_unknown_id,
    );
    for (name, code) in &rpc.codes {
        text += &format!("pub const {}: i64 = {code};\n", name.to_uppercase());
    }
    for side in [Side::Client, Side::Server] {
        let (sender, name) = (side.name(), names::pascal(side.name()));
        let [(request, requests), (notification, notifications)] =
            [("Request", MethodKind::Request), ("Notification", MethodKind::Notification)].map(
                |(noun, kind)| {
                    let union = model.definition(&format!("{name}{noun}"));
                    let methods =
                        model.sent_by(side, kind).map(|it| format!("            {:?},\n", it.name));
                    (union.map_or("Never", |id| &model.item(id).name), methods.collect::<String>())
                },
            );
        text += &format!(
            "
/// A message that a {sender} sends.
pub type {name}Message = Message<types::{request}, types::{notification}>;

/// Decodes one line that a {sender} has sent.
pub fn decode_{sender}_message(line: &str) -> Result<{name}Message, DecodeError> {{
    decode_line(
        line,
        &[
{requests}        ],
        &[
{notifications}        ],
    )
}}
"
        );
    }
    Some(text)
}
