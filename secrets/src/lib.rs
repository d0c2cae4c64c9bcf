//! Finds and masks credentials, personal data and internal names in text.
//!
//! A [`Detector`] does three jobs, from the most precise to the most cautious:
//!
//! - [`Detector::find_credentials`] reports only what is nearly never wrong, in any text.
//! - [`Detector::find`] reports every class of leak in a short label, such as a title.
//! - [`Detector::sensitive`] says what to hide when quoting a file, and errs towards hiding.
//!
//! A [`Redactor`] masks a program's output. Every search looks a bounded distance around a
//! candidate, so time is linear in the text.

mod assignments;
mod certain;
mod checksums;
mod clues;
mod commands;
mod detector;
mod email;
mod escapes;
mod key_lines;
mod leak;
mod long_words;
mod lookalikes;
mod names;
mod numbers;
mod phones;
mod places;
pub mod ranges;
mod redactor;
mod structure;
#[cfg(test)]
mod tests;
mod text;
mod tokens;

pub use detector::Detector;
pub use leak::{Class, Leak};
pub use names::{is_distinctive, is_secret_variable};
pub use redactor::Redactor;
pub use text::is_plain;
