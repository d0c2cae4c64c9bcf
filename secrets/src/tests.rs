use base64::Engine;
use fastrand::Rng;
use proptest::prelude::*;

use crate::{Class, Detector, Leak, clues};

const DRAWS: usize = 12;
const SENTENCES: [(&str, &str); 6] = [
    ("", ""),
    ("Résumé: ", "."),
    ("A (", "), 東京"),
    ("<", "> x"),
    ("{\"a\":\"", "\"}"),
    ("x\n", "\ny"),
];

fn random(rng: &mut Rng, alphabet: char, count: usize) -> String {
    let base62 = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
    let alphabet = match alphabet {
        'a' => base62,
        'd' => &base62[..10],
        'n' => &base62[2..10],
        'U' => &base62[..36],
        'l' => &base62[36..],
        'h' => "0123456789abcdef",
        'u' => &format!("{base62}-_"),
        'b' => &format!("{base62}+/"),
        _ => panic!("no alphabet {alphabet}"),
    };
    (0..count).map(|_| char::from(alphabet.as_bytes()[rng.usize(..alphabet.len())])).collect()
}

fn card(rng: &mut Rng, body: &str, error: u32) -> String {
    let body = expand(rng, body);
    let doubled = [0, 2, 4, 6, 8, 1, 3, 5, 7, 9];
    let digits = body.chars().rev().map(|digit| digit.to_digit(10).unwrap()).enumerate();
    let sum: u32 = digits.map(|(at, it)| if at % 2 == 0 { doubled[it as usize] } else { it }).sum();
    format!("{body}{}", (sum * 9 + error) % 10)
}

fn in_fours(text: &str, separator: &str) -> String {
    let groups: Vec<_> = text.as_bytes().chunks(4).map(String::from_utf8_lossy).collect();
    groups.join(separator)
}

fn fill(rng: &mut Rng, hole: &str) -> String {
    let choices: Vec<_> = hole.split('|').collect();
    match hole {
        _ if choices.len() > 1 => choices[rng.usize(..choices.len())].to_owned(),
        "begin" => "-----BEGIN ".to_owned(),
        "uuid" => expand(rng, "{h8}-{h4}-4{h3}-a{h3}-{h12}"),
        "login" => base64::prelude::BASE64_STANDARD.encode(expand(rng, "{l5}:{a9}")),
        "visa" => card(rng, "4{d14}", 0),
        "mastercard" => card(rng, "53{d13}", 0),
        "amex" => card(rng, "37{d12}", 0),
        "bad card" => card(rng, "4{d14}", 1),
        "spaced visa" => in_fours(&fill(rng, "visa"), ["\u{a0}", " "][rng.usize(..2)]),
        "dashed visa" => in_fours(&fill(rng, "visa"), "-"),
        "spaced iban" => in_fours(&fill(rng, "iban"), " "),
        "iban" => {
            let account = random(rng, 'd', 18);
            format!(
                "DE{:02}{account}",
                98 - format!("{account}131400").parse::<u128>().unwrap() % 97
            )
        }
        _ => random(rng, hole.chars().next().unwrap(), hole[1..].parse().unwrap()),
    }
}

/// Fills the holes, innermost first.
fn expand(rng: &mut Rng, template: &str) -> String {
    let Some((before, rest)) = template.rsplit_once('{') else { return template.to_owned() };
    let (hole, after) = rest.split_once('}').unwrap();
    let filled = fill(rng, hole);
    expand(rng, &format!("{before}{filled}{after}"))
}

fn templates() -> impl Iterator<Item = (&'static str, &'static str)> {
    include_str!("cases.txt").split("\n== ").skip(1).flat_map(|section| {
        let (class, lines) = section.split_once('\n').unwrap();
        lines.lines().map(move |line| (class, line))
    })
}

#[test]
fn labelled_cases_are_found_whole_and_nothing_else_is() {
    let mut rng = Rng::with_seed(1);
    let mut wrong = Vec::new();
    for (class, template) in templates() {
        let draws = DRAWS * (1 + template.matches('|').count());
        let mut sentences = SENTENCES.iter().cycle().take(draws);
        wrong.extend(sentences.find_map(|(before, after)| {
            let marked = format!("{before}{}{after}", expand(&mut rng, template));
            let text = marked.replace(['«', '»'], "");
            let leaks = Detector::default().find(&text);
            let is_outranked = |leak: &Leak| {
                let mut graver = leaks.iter().filter(|other| other.class < leak.class);
                graver.any(|it| it.range.start < leak.range.end && leak.range.start < it.range.end)
            };
            let found = leaks
                .iter()
                .filter(|it| !is_outranked(it))
                .map(|it| (format!("{:?}", it.class), &text[it.range.clone()]));
            let expected = marked.split(['«', '»']).nth(1).map(|part| (class.to_owned(), part));
            (!found.clone().eq(expected))
                .then(|| format!("{marked}: {:?}", found.collect::<Vec<_>>()))
        }));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn ordinary_text_gives_no_clue() {
    for text in
        ["", "Deploy Café 12", "branch-17", "Zürich 東京 naïve", "Done, at last. Version 99"]
    {
        assert_eq!(clues::of(text), 0, "{text}");
    }
}

#[test]
fn masking_keeps_columns_and_the_rest() {
    let masked = Detector::default().mask("é josé@müller.de, 10.1.2.3!");
    assert_eq!(masked, "é **************, ********!");
}

#[test]
fn overlapping_leaks_of_different_classes_are_all_found() {
    let leaks = Detector::default().find("password=ann.lee@acme.io");
    let classes: Vec<_> = leaks.iter().map(|leak| leak.class).collect();
    assert_eq!(classes, [Class::Credential, Class::Personal]);
}

#[test]
fn configured_patterns_allow_and_add() {
    let detector =
        Detector::new(&["^support@".into()], &[r"ACME \d*".into(), "z?".into()]).unwrap();
    assert_eq!(detector.mask("support@acme.io ann@acme.io"), "support@acme.io ***********");
    let leaks = detector.find("see ACME 12");
    assert_eq!((leaks.len(), &leaks[0].range, leaks[0].class), (1, &(4..11), Class::Credential));
    assert!(Detector::new(&["(".into()], &[]).is_err());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    /// Shreds of the cases, spliced at any character, reach far more code than random text does.
    #[test]
    fn ranges_are_ordered_and_sound_in_any_text(seed: u64) {
        let mut rng = Rng::with_seed(seed);
        let templates: Vec<_> = templates().collect();
        let mut text = String::new();
        for _ in 0..40 {
            let template = templates[rng.usize(..templates.len())].1;
            let case = expand(&mut rng, template);
            let shred = case.chars().skip(rng.usize(..3)).take(rng.usize(..80));
            text.extend(shred.filter(|c| *c != '«' || seed.is_multiple_of(2)));
        }
        let detector = Detector::default();
        let leaks = detector.find(&text);
        prop_assert!(leaks.iter().all(|it| text.get(it.range.clone()).is_some_and(|it| !it.is_empty())));
        prop_assert!(leaks.windows(2).all(|pair| pair[0].range.start <= pair[1].range.start));
        prop_assert_eq!(detector.mask(&text).chars().count(), text.chars().count());
    }

    #[test]
    fn the_pass_over_a_list_misses_no_leak(before in 0..200usize, after in 0..200usize, seed: u64) {
        let (mut rng, detector) = (Rng::with_seed(seed), Detector::default());
        let filler = |length| "an item ".repeat(25)[..length].to_owned();
        let list = |text: &str| serde_json::json!([filler(before), {"title": text}, filler(after)]);
        prop_assert!(!detector.may_have_leaks(&list("Zürich 12").to_string()));
        for (_, template) in rng.choose_multiple(templates(), 20) {
            let text = expand(&mut rng, template).replace(['«', '»'], "");
            let is_passed_over = !detector.may_have_leaks(&list(&text).to_string());
            prop_assert!(!is_passed_over || detector.find(&text).is_empty(), "{}", text);
        }
    }
}
