//! The server's tools, by name.

use serde_json::Value;

use super::types::*;

/// A tool, which knows its name and its types.
pub trait McpTool {
    /// The value of `name` in `tools/call`.
    const NAME: &'static str;
    /// The type of `arguments`.
    type Arguments: serde::Serialize + serde::de::DeserializeOwned;
    /// The type of `structuredContent`. It is `Value` if the tool has no `outputSchema`.
    type Result: serde::Serialize + serde::de::DeserializeOwned;
}

/// Why a name and arguments are not a [`ToolCall`].
#[derive(Debug)]
pub enum ToolCallError {
    /// No tool has this name.
    UnknownTool(String),
    /// The arguments do not meet the tool's `inputSchema`.
    InvalidArguments(serde_json::Error),
}

impl std::fmt::Display for ToolCallError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::UnknownTool(name) => write!(f, "unknown tool {name:?}"),
            Self::InvalidArguments(error) => write!(f, "invalid arguments: {error}"),
        }
    }
}

impl std::error::Error for ToolCallError {}

macro_rules! tool_calls {
    ($($variant:ident($arguments:ty) = $name:literal,)*) => {
        /// A call of one of the tools. It is encoded as the tool's arguments.
        #[derive(Debug, Clone, PartialEq)]
        pub enum ToolCall {
            $($variant($arguments),)*
        }

        impl ToolCall {
            /// The name of every tool.
            pub const NAMES: &'static [&'static str] = &[$($name),*];

            /// Decodes the `arguments` of the tool `name`. Null stands for no arguments.
            pub fn new(name: &str, arguments: Value) -> std::result::Result<Self, ToolCallError> {
                let arguments = if arguments.is_null() { serde_json::json!({}) } else { arguments };
                match name {
                    $($name => serde_json::from_value(arguments)
                        .map(Self::$variant)
                        .map_err(ToolCallError::InvalidArguments),)*
                    _ => Err(ToolCallError::UnknownTool(name.to_owned())),
                }
            }

            /// The tool's name.
            pub fn name(&self) -> &'static str {
                match *self {
                    $(Self::$variant(_) => $name,)*
                }
            }
        }

        impl serde::Serialize for ToolCall {
            fn serialize<S: serde::Serializer>(&self, output: S) -> std::result::Result<S::Ok, S::Error> {
                match *self {
                    $(Self::$variant(ref arguments) => serde::Serialize::serialize(arguments, output),)*
                }
            }
        }
    };
}
