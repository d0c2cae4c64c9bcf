//! One input field: what was typed, which suggestions fit it, and what accepting would submit.

use mcplumb_types::v2025_11_25::CompletionValue;
use serde::Deserialize;
use serde_json::Value;

#[derive(Debug, Clone, PartialEq)]
pub struct Suggestion {
    value: String,
    pub label: String,
    pub description: Option<String>,
}

impl Suggestion {
    pub fn plain(value: &str) -> Self {
        Self { value: value.to_owned(), label: value.to_owned(), description: None }
    }

    /// An item of an unknown shape gives its `value` if it has one, and never spoils the others.
    fn decode(item: &Value) -> Option<Self> {
        match CompletionValue::deserialize(item) {
            Ok(CompletionValue { value, title, description }) => {
                Some(Self { value, label: title, description })
            }
            Err(_) => item.get("value").unwrap_or(item).as_str().map(Self::plain),
        }
    }

    fn either_field(&self, fits: impl Fn(&str) -> bool) -> bool {
        fits(&self.value.to_lowercase()) || fits(&self.label.to_lowercase())
    }
}

/// What the server has for some typed text.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Offer {
    suggestions: Vec<Suggestion>,
    /// What the user should know about the list.
    note: Option<String>,
}

impl Offer {
    pub fn of(suggestions: impl Iterator<Item = Suggestion>) -> Self {
        Self { suggestions: suggestions.collect(), note: None }
    }

    pub fn decode(result: &Value) -> Self {
        let completion = &result["completion"];
        let items = completion["values"].as_array().into_iter().flatten();
        let note = (completion["hasMore"] == true).then(|| "there are more: keep typing".into());
        Self { note, ..Self::of(items.filter_map(Suggestion::decode)) }
    }

    pub fn unavailable(reason: &str) -> Self {
        Self { suggestions: Vec::new(), note: Some(format!("{reason}: type the value")) }
    }
}

#[derive(Default)]
pub struct Field {
    typed: String,
    /// The latest offer, and whether it is for `typed`.
    latest: Offer,
    is_current: bool,
    /// The offer for no text. It lets titles be found when the server matches values alone.
    opening: Vec<Suggestion>,
    /// 0 is the first row, and -1 the typed text itself.
    cursor: isize,
}

impl Field {
    pub fn typed(&self) -> &str {
        &self.typed
    }

    pub fn is_stale(&self) -> bool {
        !self.is_current
    }

    pub fn note(&self) -> Option<&str> {
        if self.is_current { self.latest.note.as_deref() } else { Some("...") }
    }

    pub fn edit(&mut self, change: impl FnOnce(&mut String)) {
        change(&mut self.typed);
        (self.is_current, self.cursor) = (false, 0);
    }

    pub fn show(&mut self, offer: Offer) {
        if self.typed.is_empty() {
            self.opening.clone_from(&offer.suggestions);
        }
        (self.latest, self.is_current) = (offer, true);
    }

    pub fn move_by(&mut self, rows: isize) {
        self.cursor = (self.cursor + rows).clamp(-1, self.rows().len().cast_signed() - 1);
    }

    /// What holds the typed text, in the server's order. Failing that, the server's loose matches.
    pub fn rows(&self) -> Vec<&Suggestion> {
        let typed = self.typed.to_lowercase();
        let offered = &self.latest.suggestions;
        let is_new = |item: &&Suggestion| offered.iter().all(|other| other.value != item.value);
        let known = offered.iter().chain(self.opening.iter().filter(is_new));
        let rows: Vec<_> =
            known.filter(|item| item.either_field(|text| text.contains(&typed))).collect();
        if !rows.is_empty() {
            return rows;
        }
        let is_scattered_in = |text: &str| {
            let mut text = text.chars();
            typed.chars().all(|wanted| text.any(|found| found == wanted))
        };
        offered.iter().filter(|item| item.either_field(is_scattered_in)).collect()
    }

    pub fn selected(&self) -> Option<usize> {
        Some(usize::try_from(self.cursor).ok()?.min(self.rows().len().checked_sub(1)?))
    }

    /// Always a value or the user's own text, never a title.
    pub fn submission(&self) -> &str {
        self.selected().map_or(&self.typed, |row| &self.rows()[row].value)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn offer(values: &Value) -> Offer {
        Offer::decode(&json!({"completion": {"values": values}}))
    }

    #[test]
    fn client_vectors() {
        let file: Value = serde_json::from_str(include_str!("../../vectors/client.json")).unwrap();
        for vector in file["vectors"].as_array().unwrap() {
            let mut field = Field::default();
            field.edit(|typed| *typed += vector["typed"].as_str().unwrap());
            field.show(offer(&vector["values"]));
            let shown = field.rows().into_iter().map(|row| match &row.description {
                Some(description) => json!({"label": row.label, "description": description}),
                None => json!({"label": row.label}),
            });
            assert_eq!(shown.collect::<Value>(), vector["shown"], "{}", vector["name"]);
            assert_eq!(field.submission(), vector["submitted"], "{}", vector["name"]);
        }
    }

    #[test]
    fn a_title_is_found_though_the_server_matches_values_alone() {
        let mut field = Field::default();
        field.show(offer(
            &json!([{"value": "1", "title": "Oslo"}, {"value": "2", "title": "Rome"}]),
        ));
        field.edit(|typed| *typed += "rom");
        field.show(offer(&json!([])));
        assert_eq!(field.submission(), "2");
        field.move_by(-1);
        assert_eq!(field.submission(), "rom");
    }
}
