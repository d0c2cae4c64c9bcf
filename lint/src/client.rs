//! The clients and model APIs whose restrictions are known.

use std::fmt;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Client {
    Claude,
    OpenAi,
    /// OpenAI's API with `strict: true`, where the restrictions of [`Self::OpenAi`] hold too.
    OpenAiStrict,
    Gemini,
    VsCode,
    Cursor,
    Bedrock,
}

impl Client {
    pub const ALL: [Self; 7] = [
        Self::Claude,
        Self::OpenAi,
        Self::OpenAiStrict,
        Self::Gemini,
        Self::VsCode,
        Self::Cursor,
        Self::Bedrock,
    ];

    /// The name in a configuration or on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::OpenAi => "openai",
            Self::OpenAiStrict => "openai-strict",
            Self::Gemini => "gemini",
            Self::VsCode => "vscode",
            Self::Cursor => "cursor",
            Self::Bedrock => "bedrock",
        }
    }

    /// Whether this client has every restriction of `other`.
    pub(crate) fn includes(self, other: Self) -> bool {
        self == other || (self, other) == (Self::OpenAiStrict, Self::OpenAi)
    }
}

/// The name in a sentence.
impl fmt::Display for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Claude => "Claude",
            Self::OpenAi => "OpenAI",
            Self::OpenAiStrict => "OpenAI in strict mode",
            Self::Gemini => "Gemini",
            Self::VsCode => "VS Code",
            Self::Cursor => "Cursor",
            Self::Bedrock => "Bedrock",
        })
    }
}
