//! Decides questions about patterns, by running their automata side by side.

use std::collections::{BTreeSet, VecDeque};

use foldhash::HashMap;
use mcplumb_schema::Pattern;
use regex_automata::MatchKind;
use regex_automata::hybrid::LazyStateID;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson;
use regex_automata::util::start;
use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind, Look};

use super::GaveUp;

/// The memory of one automaton.
const MAX_BYTES: usize = 16 << 20;
/// The transitions of all automata together, for one question.
const MAX_TRANSITIONS: usize = 1_000_000;
/// States times lengths, which also limits the length of a witness.
const MAX_VISITS: usize = 4_000_000;
const TRANSITIONS_PER_STEP: usize = 100;
const TOO_COMPLEX: GaveUp = GaveUp::new("the patterns are too complex to compare");

/// The strings that match every `required` pattern, fail one in each list of `avoided`, and are
/// not `excluded`.
pub(super) struct Language<'a> {
    pub required: &'a [&'a Pattern],
    pub avoided: &'a [Vec<&'a Pattern>],
    pub excluded: &'a [&'a str],
}

/// The automata built so far, which several comparisons may share.
#[derive(Default)]
pub(crate) struct Automata {
    /// The parts of each pattern, or `None` if automata cannot express it.
    by_source: HashMap<String, Option<Vec<Part>>>,
    all: Vec<Automaton>,
}

/// An automaton, by its index, and whether it must match.
type Part = (usize, bool);

struct Automaton {
    dfa: DFA,
    cache: Cache,
    /// The sets of characters that it tells apart from all others.
    classes: Vec<ClassUnicode>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum State {
    Running(LazyStateID),
    /// A pattern may match anywhere, so what follows a match is of no account.
    Decided(bool),
}

/// The product of several automata. State 0 is the start.
struct Graph {
    edges: Vec<Vec<(char, usize)>>,
    accepting: Vec<bool>,
}

impl Automata {
    /// The shortest and plainest string of the language with a length from `least` to `most`.
    /// A pattern that automata cannot express is taken to match or fail as needed.
    pub(super) fn shortest(
        &mut self,
        language: &Language,
        least: usize,
        most: usize,
        steps: &mut usize,
    ) -> Result<Option<String>, GaveUp> {
        let mut required: Vec<_> =
            language.required.iter().filter_map(|it| self.parts(it)).flatten().collect();
        let avoided = language.avoided.iter().filter_map(|patterns| {
            Some(patterns.iter().map(|it| self.parts(it)).collect::<Option<Vec<_>>>()?.concat())
        });
        let avoided: Vec<_> = avoided.collect();
        let kept = self.all.len();
        if !language.excluded.is_empty() {
            let choices =
                language.excluded.iter().map(|text| Hir::literal(text.as_bytes())).collect();
            let whole =
                vec![Hir::look(Look::Start), Hir::alternation(choices), Hir::look(Look::End)];
            self.all.push(Automaton::new(&Hir::concat(whole)).ok_or(TOO_COMPLEX)?);
            required.push((kept, false));
        }
        let graph = self.product(&required, &avoided, steps);
        self.all.truncate(kept);
        graph?.shortest(least, most, steps)
    }

    fn parts(&mut self, pattern: &Pattern) -> Option<Vec<Part>> {
        if let Some(parts) = self.by_source.get(pattern.as_str()) {
            return parts.clone();
        }
        let parts = without_lookaheads(pattern.as_str()).into_iter().map(|(source, must_match)| {
            let hir =
                regex_syntax::parse(&jsonschema_regex::to_standard_regex(&source).ok()?).ok()?;
            self.all.push(Automaton::new(&hir)?);
            Some((self.all.len() - 1, must_match))
        });
        let parts: Option<Vec<_>> = parts.collect();
        self.by_source.insert(pattern.to_string(), parts.clone());
        parts
    }

    fn product(
        &mut self,
        required: &[Part],
        avoided: &[Vec<Part>],
        steps: &mut usize,
    ) -> Result<Graph, GaveUp> {
        let used: BTreeSet<_> =
            required.iter().chain(avoided.iter().flatten()).map(|it| it.0).collect();
        let used = Vec::from_iter(used);
        let alphabet = alphabet(used.iter().flat_map(|index| &self.all[*index].classes).collect());
        // Whether a string may be in the language, given what is known of each automaton's answer.
        let is_possible = |answers: &[Option<bool>]| {
            let answer = |(index, must_match): &Part| {
                answers[used.partition_point(|it| it < index)].map(|matches| matches == *must_match)
            };
            required.iter().all(|part| answer(part) != Some(false))
                && avoided.iter().all(|parts| parts.iter().any(|part| answer(part) != Some(true)))
        };
        let start: Option<Vec<_>> = used.iter().map(|index| self.all[*index].start()).collect();
        let mut states = vec![start.ok_or(TOO_COMPLEX)?];
        let mut numbers = HashMap::from_iter([(states[0].clone(), 0)]);
        let mut graph = Graph { edges: Vec::new(), accepting: Vec::new() };
        while let Some(state) = states.get(graph.edges.len()).cloned() {
            *steps += (alphabet.len() * used.len()).div_ceil(TRANSITIONS_PER_STEP);
            if states.len() * alphabet.len() > MAX_TRANSITIONS {
                return Err(TOO_COMPLEX);
            }
            let at_end =
                used.iter().zip(&state).map(|(index, it)| self.all[*index].matches(*it).map(Some));
            graph
                .accepting
                .push(is_possible(&at_end.collect::<Option<Vec<_>>>().ok_or(TOO_COMPLEX)?));
            let mut edges: Vec<(char, usize)> = Vec::new();
            for &letter in &alphabet {
                let next =
                    used.iter().zip(&state).map(|(index, it)| self.all[*index].next(*it, letter));
                let next: Vec<_> = next.collect::<Option<_>>().ok_or(TOO_COMPLEX)?;
                if is_possible(&next.iter().map(State::answer).collect::<Vec<_>>()) {
                    let number = *numbers.entry(next).or_insert_with_key(|next| {
                        states.push(next.clone());
                        states.len() - 1
                    });
                    if edges.iter().all(|(_, target)| *target != number) {
                        edges.push((letter, number));
                    }
                }
            }
            graph.edges.push(edges);
        }
        Ok(graph)
    }
}

impl State {
    fn answer(&self) -> Option<bool> {
        match self {
            Self::Running(_) => None,
            Self::Decided(matches) => Some(*matches),
        }
    }
}

impl Automaton {
    fn new(hir: &Hir) -> Option<Self> {
        let nfa = thompson::Config::new()
            .which_captures(thompson::WhichCaptures::None)
            .nfa_size_limit(Some(MAX_BYTES));
        let nfa = thompson::Compiler::new().configure(nfa).build_from_hir(hir).ok()?;
        // Clearing the cache would invalidate the states that are held, so it must fail instead.
        let config = DFA::config()
            .match_kind(MatchKind::All)
            .cache_capacity(MAX_BYTES)
            .minimum_cache_clear_count(Some(0));
        let dfa = DFA::builder().configure(config).build_from_nfa(nfa).ok()?;
        let mut classes = Vec::new();
        collect_classes(hir, &mut classes)?;
        Some(Self { cache: dfa.create_cache(), dfa, classes })
    }

    fn start(&mut self) -> Option<State> {
        self.dfa.start_state(&mut self.cache, &start::Config::new()).ok().map(State::Running)
    }

    fn next(&mut self, state: State, letter: char) -> Option<State> {
        let State::Running(mut id) = state else { return Some(state) };
        for (index, byte) in letter.encode_utf8(&mut [0; 4]).bytes().enumerate() {
            id = self.dfa.next_state(&mut self.cache, id, byte).ok()?;
            // A match shows one byte late, and counts only between characters.
            if (id.is_match() && index == 0) || id.is_dead() {
                return Some(State::Decided(id.is_match()));
            }
        }
        Some(State::Running(id))
    }

    /// Whether the pattern matches if the string ends here.
    fn matches(&mut self, state: State) -> Option<bool> {
        match state {
            State::Running(id) => {
                Some(self.dfa.next_eoi_state(&mut self.cache, id).ok()?.is_match())
            }
            State::Decided(matches) => Some(matches),
        }
    }
}

impl Graph {
    /// A breadth-first search over states and lengths. All lengths from `least` on are alike.
    fn shortest(
        mut self,
        least: usize,
        most: usize,
        steps: &mut usize,
    ) -> Result<Option<String>, GaveUp> {
        self.drop_dead_ends();
        // A state, and the letter and the visit that led to it.
        let mut visits = vec![(0, ' ', 0)];
        let mut seen_at = vec![None; self.edges.len()];
        let (mut start, mut length) = (0, 0);
        while start < visits.len() && length <= most {
            let layer = start..visits.len();
            if length >= least
                && let Some(end) = layer.clone().find(|it| self.accepting[visits[*it].0])
            {
                let path = std::iter::successors(Some(end), |it| Some(visits[*it].2)).take(length);
                let letters: Vec<_> = path.map(|it| visits[it].1).collect();
                return Ok(Some(letters.into_iter().rev().collect()));
            }
            if visits.len() > MAX_VISITS {
                *steps += MAX_VISITS / TRANSITIONS_PER_STEP;
                return Err(GaveUp::TOO_LARGE);
            }
            (start, length) = (layer.end, length + 1);
            for visit in layer {
                for &(letter, next) in &self.edges[visits[visit].0] {
                    if seen_at[next].replace(length.min(least)) != Some(length.min(least)) {
                        visits.push((next, letter, visit));
                    }
                }
            }
        }
        Ok(None)
    }

    fn drop_dead_ends(&mut self) {
        let mut sources = vec![Vec::new(); self.edges.len()];
        for (state, edges) in self.edges.iter().enumerate() {
            edges.iter().for_each(|(_, target)| sources[*target].push(state));
        }
        let mut is_live = self.accepting.clone();
        let mut open: VecDeque<_> = (0..is_live.len()).filter(|state| is_live[*state]).collect();
        while let Some(state) = open.pop_front() {
            open.extend(
                sources[state].iter().filter(|it| !std::mem::replace(&mut is_live[**it], true)),
            );
        }
        self.edges.iter_mut().for_each(|edges| edges.retain(|(_, target)| is_live[*target]));
    }
}

/// `None` for an expression about bytes, which ECMA-262 does not have.
fn collect_classes(hir: &Hir, classes: &mut Vec<ClassUnicode>) -> Option<()> {
    let class = |ranges: &[(char, char)]| {
        ClassUnicode::new(ranges.iter().map(|it| ClassUnicodeRange::new(it.0, it.1)))
    };
    match hir.kind() {
        HirKind::Literal(literal) => {
            classes.extend(str::from_utf8(&literal.0).ok()?.chars().map(|it| class(&[(it, it)])));
        }
        HirKind::Class(Class::Unicode(set)) => classes.push(set.clone()),
        HirKind::Class(Class::Bytes(set)) => classes.push(set.to_unicode_class()?),
        HirKind::Look(Look::Start | Look::End) => {}
        HirKind::Look(_) => classes.extend([
            class(&[('0', '9'), ('A', 'Z'), ('_', '_'), ('a', 'z')]),
            class(&[('\n', '\n')]),
            class(&[('\r', '\r')]),
        ]),
        kind => return kind.subs().iter().try_for_each(|sub| collect_classes(sub, classes)),
    }
    Some(())
}

/// One character for each set that none of the classes divides, the most readable ones first.
fn alphabet(mut classes: Vec<&ClassUnicode>) -> Vec<char> {
    let ends = |class: &ClassUnicode| Vec::from_iter(class.iter().map(|it| (it.start(), it.end())));
    classes.sort_by_cached_key(|class| ends(class));
    classes.dedup();
    let ranges = classes.iter().flat_map(|class| class.iter());
    let cuts = ranges.flat_map(|it| [Some(it.start()), (it.end()..=char::MAX).nth(1)]).flatten();
    let mut letters: Vec<_> = cuts.chain(['\0', ' ', '-', '1', 'A', 'a', 'é']).collect();
    let rank = |letter: &char| match letter {
        'a'..='z' => 0,
        '1'..='9' => 1,
        '0' | 'A'..='Z' => 2,
        '-' | ' ' => 3,
        _ if letter.is_ascii_graphic() => 4,
        _ if letter.is_alphanumeric() => 5,
        _ => 6,
    };
    letters.sort_by_key(|letter| (rank(letter), *letter));
    letters.dedup();
    let mut sets = BTreeSet::new();
    letters.retain(|letter| {
        let holds = |class: &ClassUnicode| {
            let ranges = class.ranges();
            ranges
                .get(ranges.partition_point(|it| it.end() < *letter))
                .is_some_and(|it| it.start() <= *letter)
        };
        let members: Vec<_> = (0..classes.len()).filter(|index| holds(classes[*index])).collect();
        sets.insert(members)
    });
    letters
}

/// Rewrites `^(?=A)(?!B)C`, which is how lookaheads are mostly used, as three patterns that must
/// match or fail. Any other pattern is its own only part.
fn without_lookaheads(source: &str) -> Vec<(String, bool)> {
    let mut parts = Vec::new();
    let mut rest = source.strip_prefix('^').unwrap_or_default();
    while let Some(body) = rest.strip_prefix("(?=").or(rest.strip_prefix("(?!"))
        && let Some(end) = find_unnested(body, ')')
    {
        parts.push((format!("^(?:{})", &body[..end]), rest.starts_with("(?=")));
        rest = &body[end + 1..];
    }
    if parts.is_empty()
        || rest.starts_with(['*', '+', '?', '{'])
        || find_unnested(rest, '|').is_some()
    {
        return vec![(source.to_owned(), true)];
    }
    parts.push((format!("^{rest}"), true));
    parts
}

/// Where `wanted` first stands outside of every group and class.
fn find_unnested(source: &str, wanted: char) -> Option<usize> {
    let (mut depth, mut in_class) = (0, false);
    let mut letters = source.char_indices();
    while let Some((index, letter)) = letters.next() {
        match letter {
            '\\' => drop(letters.next()),
            '[' | ']' => in_class = letter == '[',
            _ if in_class => {}
            _ if letter == wanted && depth == 0 => return Some(index),
            '(' => depth += 1,
            ')' => depth -= 1,
            _ => {}
        }
    }
    None
}
