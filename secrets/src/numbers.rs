//! Card, bank and identity numbers, and national telephone numbers: whatever has a fixed layout.

use std::ops::Range;
use std::sync::LazyLock;

use crate::text::{
    is_among, labels, names_a_thing, plain_separator, runs_in_blocks, stands_alone, tail,
};
use crate::{Class, Leak, checksums, phones};

/// An IBAN in groups of four is the longest.
const LONGEST: usize = 42;
const FEWEST_DIGITS: usize = 6;
const SHORTEST: usize = 8;

/// In a layout, `#` is a digit and `A` a capital.
struct Kind {
    what: &'static str,
    check: fn(&[u8]) -> bool,
    /// Layouts that are telling enough on their own.
    layouts: &'static [&'static str],
    /// Layouts that count only after one of `labels`.
    labelled: &'static [&'static str],
    labels: &'static str,
}

const fn kind(
    what: &'static str,
    check: fn(&[u8]) -> bool,
    layouts: &'static [&'static str],
    (labels, labelled): (&'static str, &'static [&'static str]),
) -> Kind {
    Kind { what, check, layouts, labelled, labels }
}

const NO_LABEL: (&str, &[&str]) = ("", &[]);
const NINE: &str = "#########";
const ELEVEN: &str = "###########";
const PHONE: &str = phones::WHAT;

#[rustfmt::skip]
static KINDS: &[Kind] = &[
    kind("a payment card number", checksums::card,
        &["#### #### #### #### ###", "#### #### #### ####", "####-####-####-####",
          "####.####.####.####", "################", "#### ###### #####", "####-######-#####",
          "#### #### #### ###", "####-####-####-###", "###############", "#### ###### ####",
          "####-######-####", "#### #### #### ##", "##############"],
        ("card visa maestro unionpay pan", &["#############", "###################"])),
    kind("a bank routing number", checksums::us_routing, &[], ("routing aba", &[NINE])),
    kind("a bank account number", |_| true, &[],
        ("bank checking savings acct", &["########", NINE, "##########", ELEVEN, "############"])),
    kind("a passport number", |_| true, &[],
        ("passport", &[NINE, "A########", "A#######", "AA#######", "AA######"])),
    kind("a US Social Security number", checksums::us_social_security, &["###-##-####"],
        ("ssn social itin", &[NINE, "### ## ####"])),
    kind("a UK National Insurance number", checksums::uk_national_insurance,
        &["AA######A", "AA ## ## ## A", "AA ###### A"], NO_LABEL),
    kind("an NHS number", checksums::uk_health, &[],
        ("nhs", &["### ### ####", "###-###-####", "##########"])),
    kind("a Belgian national number", checksums::belgium, &["##.##.##-###.##"], NO_LABEL),
    kind("a Brazilian CPF", checksums::brazil, &["###.###.###-##"], ("cpf", &[ELEVEN])),
    kind("a Canadian SIN", checksums::luhn, &[],
        ("sin nas insurance", &["### ### ###", "###-###-###", NINE])),
    kind("a Chinese identity number", checksums::china,
        &["##################", "#################A"], NO_LABEL),
    kind("a Dutch BSN", checksums::netherlands, &[],
        ("bsn burgerservicenummer", &[NINE, "####.##.###"])),
    kind("a Finnish identity code", checksums::finland, &["######-###A"],
        ("hetu henkilötunnus", &["######-####"])),
    kind("a French social security number", checksums::france,
        &["# ## ## ## ### ### ##", "############# ##"],
        ("nir insee sociale social", &["###############"])),
    kind("a German tax number", checksums::germany, &[],
        ("steuer steuerid idnr tax", &[ELEVEN, "## ### ### ###"])),
    kind("an Indian Aadhaar number", checksums::india, &["#### #### ####"],
        ("aadhaar aadhar", &["############", "####-####-####"])),
    kind("an Italian fiscal code", checksums::italy, &["AAAAAA##A##A###A"], NO_LABEL),
    kind("a Polish PESEL", checksums::poland, &[], ("pesel", &[ELEVEN])),
    kind("a Singaporean NRIC", checksums::singapore, &["A#######A"], NO_LABEL),
    kind("a Spanish identity number", checksums::spain,
        &["########A", "########-A", "A#######A", "A-#######-A"], NO_LABEL),
    kind("a Swedish identity number", checksums::sweden, &[],
        ("personnummer pnr", &["######-####", "########-####", "##########", "############"])),
    kind("a Swiss AHV number", checksums::switzerland, &["###.####.####.##"], NO_LABEL),
    // North America and Brazil
    kind(PHONE, |code| code[0] > b'0',
        &["(###) ###-####", "(###)###-####", "(###) ### ####", "###-###-####", "###.###.####"],
        NO_LABEL),
    kind(PHONE, |code| code[0] == b'1' && code[1] >= b'2',
        &["#-###-###-####", "# (###) ###-####"], NO_LABEL),
    kind(PHONE, |code| code[0] > b'0', &["(##) #####-####", "(##) ####-####"], NO_LABEL),
    // Countries that dial one 0 first: most of Europe, Japan and Australia
    kind(PHONE, |code| code[0] == b'0' && code[1] > b'0',
        &["### #### ####", "#### ### ####", "##### ######", "##### ### ###", "(###) #### ####",
          "## ## ## ## ##", "##.##.##.##.##", "### ### ## ##", "### ########", "#### #######",
          "#### ########", "###/########", "####/#######", "##-####-####", "###-####-####",
          "(##) #### ####", "## #### ####", "#### ### ###"],
        NO_LABEL),
];

/// Each layout under the length of its first group, so that a number is compared with few.
static BY_FIRST_GROUP: LazyLock<[Vec<(&str, &Kind)>; LONGEST + 1]> = LazyLock::new(|| {
    let mut table = [const { Vec::new() }; LONGEST + 1];
    for kind in KINDS {
        for layout in kind.layouts.iter().chain(kind.labelled) {
            table[first_group(layout.as_bytes())].push((*layout, kind));
        }
    }
    table
});

fn first_group(layout: &[u8]) -> usize {
    layout.iter().take_while(|symbol| matches!(symbol, b'#' | b'A')).count()
}

/// Each country of the IBAN registry, under the length of its numbers.
const IBAN_LENGTHS: [(usize, &str); 17] = [
    (15, "NO"),
    (16, "BE"),
    (18, "DK FI FK FO GL NL SD"),
    (19, "MK SI"),
    (20, "AT BA EE KZ LT LU MN XK"),
    (21, "CH HR LI LV"),
    (22, "BG BH CR DE GB GE IE ME RS VA"),
    (23, "AE GI IL IQ OM SO TL"),
    (24, "AD CZ ES MD PK RO SA SE SK TN VG"),
    (25, "LY PT ST"),
    (26, "IS TR"),
    (27, "BI DJ FR GR IT MC MR SM"),
    (28, "AL AZ BY CY DO GT HU LB NI PL SV"),
    (29, "BR EG PS QA UA"),
    (30, "JO KW MU YE"),
    (31, "MT SC"),
    (32, "HN LC"),
];

pub(crate) fn find(text: &str, leaks: &mut Vec<Leak>) {
    let mut end = 0;
    for word in runs_in_blocks(text, |byte| byte.is_ascii_digit() | byte.is_ascii_uppercase()) {
        let beside = [word.start.wrapping_sub(1), word.end].map(|at| text.as_bytes().get(at));
        let continues = matches!(text.as_bytes()[..word.start], [.., b'0'..=b'9', b'-' | b'.']);
        if continues || beside.into_iter().flatten().any(u8::is_ascii_lowercase) {
            continue;
        }
        let bracketed = text[..word.start].ends_with('(').then(|| word.start - 1);
        for start in bracketed.into_iter().chain([word.start]) {
            if start >= end
                && let Some(leak) = Candidate::at(text, start).and_then(|it| it.leak())
            {
                end = leak.range.end;
                leaks.push(leak);
            }
        }
    }
}

/// The digits, capitals and separators from one place in a text.
struct Candidate<'a> {
    text: &'a str,
    start: usize,
    layout: [u8; LONGEST],
    length: usize,
}

impl<'a> Candidate<'a> {
    fn at(text: &'a str, start: usize) -> Option<Self> {
        let symbols = text[start..].chars().map_while(|c| match plain_separator(c) {
            '0'..='9' => Some(b'#'),
            'A'..='Z' => Some(b'A'),
            c @ (' ' | '-' | '.' | '/' | '(' | ')') => Some(c as u8),
            _ => None,
        });
        let mut candidate = Self { text, start, layout: [0; LONGEST], length: 0 };
        let mut digits = 0;
        for (slot, symbol) in candidate.layout.iter_mut().zip(symbols) {
            *slot = symbol;
            candidate.length += 1;
            digits += usize::from(symbol == b'#');
        }
        (digits >= FEWEST_DIGITS && candidate.length >= SHORTEST).then_some(candidate)
    }

    fn leak(&self) -> Option<Leak> {
        let layouts = BY_FIRST_GROUP[first_group(&self.layout)].iter();
        let mut fitting = layouts.filter(|(layout, _)| self.layout.starts_with(layout.as_bytes()));
        self.iban().or_else(|| fitting.find_map(|(layout, kind)| self.read_as(kind, layout)))
    }

    fn read_as(&self, kind: &Kind, layout: &str) -> Option<Leak> {
        let before = &self.text[..self.start];
        let range = self.checked(layout.len(), kind.check)?;
        let is_labelled = labels(before).any(|it| is_among(it, kind.labels));
        let is_serial = || {
            let is_numbered = before.ends_with('#') && !layout.contains('-');
            !layout.contains(' ') && (is_numbered || names_a_thing(before))
        };
        let is_telling = || kind.layouts.contains(&layout) && !is_serial();
        // A label may be joined to its number, as in `SSN-…`.
        let is_whole = if is_labelled && tail(before, 2).starts_with(char::is_alphabetic) {
            stands_alone(&self.text[self.start..], &(0..range.len()))
        } else {
            stands_alone(self.text, &range)
        };
        (is_whole && (is_labelled || is_telling()) && !self.is_among_groups(layout))
            .then(|| Class::Personal.at(range, kind.what))
    }

    fn iban(&self) -> Option<Leak> {
        let country = self.layout.starts_with(b"AA##").then(|| &self.text[self.start..][..2])?;
        let (length, _) =
            IBAN_LENGTHS.iter().find(|(_, countries)| is_among(country, countries))?;
        let mut places = (0..self.length).filter(|at| matches!(self.layout[*at], b'#' | b'A'));
        let range = self.checked(places.nth(length - 1)? + 1, checksums::iban)?;
        stands_alone(self.text, &range).then(|| Class::Personal.at(range, "an IBAN"))
    }

    /// The first `length` characters, if they pass `check`.
    fn checked(&self, length: usize, check: fn(&[u8]) -> bool) -> Option<Range<usize>> {
        let range = self.start..self.end(length);
        let code = self.text[range.clone()].bytes().filter(u8::is_ascii_alphanumeric);
        check(&code.collect::<Vec<_>>()).then_some(range)
    }

    fn end(&self, length: usize) -> usize {
        self.start + self.text[self.start..].chars().take(length).map(char::len_utf8).sum::<usize>()
    }

    /// Whether `layout` matched a mere stretch of a longer number that is written in groups.
    fn is_among_groups(&self, layout: &str) -> bool {
        let Some((first, _)) = layout.split_once(' ').filter(|_| layout.starts_with('#')) else {
            return false;
        };
        let is_group = |word: Option<&str>| {
            word.is_some_and(|word| word.len() == first.len() && word.parse::<u64>().is_ok())
        };
        let before = tail(&self.text[..self.start], LONGEST).strip_suffix(' ');
        let after = self.text[self.end(layout.len())..self.end(self.length)].strip_prefix(' ');
        is_group(before.and_then(|before| before.rsplit(|c: char| !c.is_alphanumeric()).next()))
            || is_group(after.and_then(|after| after.split(' ').next()))
    }
}
