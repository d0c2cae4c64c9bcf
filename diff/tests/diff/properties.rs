//! Seeded properties: where the diff reports no break, the validator rejects no generated value.

use fastrand::Rng;
use mcplumb_schema::{MethodKind, Revision, Side};
use mcplumb_testkit::{Generator, random_schema, random_value};

use super::*;

/// `MCPLUMB_SEEDS=1000 cargo test` searches further.
fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("MCPLUMB_SEEDS").map_or(usual, |count| count.parse().unwrap())
}

/// Returns how many values were checked.
fn assert_sound(documents: [&Value; 2], diff: &Diff, seed: u64, values: usize) -> usize {
    let unexplained = |kind| kind == Kind::MessageChanged;
    assert!(
        diff.changes.iter().all(|it| it.undecided.is_empty() && !unexplained(it.kind)),
        "seed {seed}: {diff:#?}"
    );
    let (schemas, oracles) = (documents.map(load), documents.map(Oracle::new));
    let mut checked = 0;
    for (sender, receiver) in [(0, 1), (1, 0)] {
        let mut generator = Generator::new(&schemas[sender], seed);
        for method in schemas[sender].methods() {
            let Some(twin) = schemas[receiver].method(&method.name) else { continue };
            let asker = method.senders[0];
            let mut sent = vec![(asker, method.definition, twin.definition)];
            sent.extend(method.result.zip(twin.result).map(|(own, its)| (asker.other(), own, its)));
            for (side, own, its) in sent {
                let reader = Receiver::ALL[2 * receiver + usize::from(side == Side::Client)];
                let mut breaks = diff.changes.iter().flat_map(|change| &change.breaks);
                if breaks.any(|proof| proof.receiver == reader && proof.method == method.name) {
                    continue;
                }
                let is_enveloped =
                    own == method.definition && method.kind != MethodKind::InputRequest;
                let (own, its) =
                    (schemas[sender].definition(own), schemas[receiver].definition(its));
                for mut value in generator.values(&own.node, values) {
                    if is_enveloped {
                        value["jsonrpc"] = json!("2.0");
                        value.as_object_mut().unwrap().entry("id").or_insert(json!(1));
                    }
                    if oracles[sender].accepts(&own.name, &value)
                        && let Err(fault) = oracles[receiver].check(&its.name, &value)
                    {
                        panic!("seed {seed}: {reader} reject {value}: {fault}\n{diff:#?}");
                    }
                    checked += 1;
                }
            }
        }
    }
    checked
}

/// The pointers of the properties and items in a schema, those of the envelope aside.
fn places(schema: &Value, at: String, found: &mut Vec<String>) {
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        if !["jsonrpc", "id", "method", "params"].contains(&name.as_str()) {
            found.push(mcplumb_schema::pointer_to(&format!("{at}/properties"), name));
        }
        places(property, mcplumb_schema::pointer_to(&format!("{at}/properties"), name), found);
    }
    if schema["items"].is_object() {
        found.push(format!("{at}/items"));
    }
}

fn mutate(document: &mut Value, rng: &mut Rng) {
    let mut found = Vec::new();
    for (name, definition) in document["$defs"].as_object().unwrap() {
        places(definition, format!("/$defs/{name}"), &mut found);
    }
    let mut place = rng.choice(found).unwrap();
    let edit = rng.u8(..7);
    let (owner, name) = place.rsplit_once("/properties/").unwrap_or_default();
    let name = json!(name.replace("~1", "/"));
    if edit < 3 && !place.ends_with("/items") {
        place = owner.to_owned();
    }
    let node = document.pointer_mut(&place).unwrap();
    let mut required = node["required"].as_array().cloned().unwrap_or_default();
    match edit {
        0 if node["properties"].is_object() => {
            match required.iter().position(|each| *each == name) {
                Some(index) => drop(required.remove(index)),
                None => required.push(name),
            }
            node["required"] = required.into();
        }
        1 if node["properties"].is_object() => node["properties"]["added"] = random_type(rng, 1),
        2 if node["properties"].is_object() && !required.contains(&name) => {
            node["properties"].as_object_mut().unwrap().remove(name.as_str().unwrap());
        }
        3 => *node = json!({"anyOf": [node, random_type(rng, 2)]}),
        4 => node[*rng.choice(&["minimum", "maximum", "maxItems"]).unwrap()] = json!(rng.u8(..3)),
        _ if node["properties"].is_object() => node["additionalProperties"] = json!(false),
        _ => *node = random_type(rng, 2),
    }
}

/// Few names and values, so that the members of a union often overlap.
fn random_type(rng: &mut Rng, depth: usize) -> Value {
    let inner = |rng: &mut Rng| random_type(rng, depth - 1);
    match rng.u8(..if depth == 0 { 5 } else { 13 }) {
        0 => of(rng.choice(["string", "boolean", "null", "number"]).unwrap()),
        1 => json!({"const": rng.bool()}),
        2 => json!({"enum": rng.choose_multiple([json!(0), json!(1), json!("a"), json!(true)], 2)}),
        3 => json!({"type": "integer", "minimum": rng.u8(..2), "maximum": rng.u8(1..3)}),
        4 => of("boolean"),
        5 => list(inner(rng)),
        6 => with(list(inner(rng)), "maxItems", json!(rng.u8(..3))),
        7 => with(of("object"), "additionalProperties", inner(rng)),
        8 | 9 => json!({"anyOf": (0..rng.u8(2..5)).map(|_| inner(rng)).collect::<Vec<_>>()}),
        choice => {
            let [a, b] = [["a", "a?"], ["b", "b?"]].map(|names| rng.choice(names).unwrap());
            let properties = json!({a: inner(rng), b: inner(rng)});
            if choice == 10 { closed(properties) } else { object(properties) }
        }
    }
}

#[test]
fn verdicts_on_mutated_revisions_are_sound() {
    let documents = Revision::ALL.map(|revision| Schema::load(revision.name()).unwrap().to_json());
    let (mut breaking, mut checked) = (0, 0);
    for seed in seeds(12) {
        let mut rng = Rng::with_seed(seed);
        let old = &documents[seed as usize % documents.len()];
        let mut new = old.clone();
        (0..6).for_each(|_| mutate(&mut new, &mut rng));
        let diff = compared(old, &new);
        breaking += usize::from(!diff.passes());
        checked += assert_sound([old, &new], &diff, seed, 8);
    }
    assert!(breaking > 5 && checked > 5000, "{breaking} breaking, {checked} values");
}

#[test]
fn verdicts_on_overlapping_and_recursive_unions_are_sound() {
    let mut checked = 0;
    for seed in seeds(300) {
        let mut rng = Rng::with_seed(seed);
        let mut members: Vec<_> = (0..6).map(|_| random_type(&mut rng, 2)).collect();
        members.push(object(json!({"a": to("Value"), "b?": random_type(&mut rng, 1)})));
        members.push(list(to("Value")));
        let [old, new] = [3, 6].map(|count| {
            let value = json!({"anyOf": rng.choose_multiple(&members, count)});
            protocol(json!({"Value": value, "GetResult": object(json!({"value": to("Value")}))}))
        });
        checked += assert_sound([&old, &new], &compared(&old, &new), seed, 30);
    }
    assert!(checked > 10_000);
}

/// Four definitions with any keywords, and the same with one keyword or definition changed.
fn random_edit(rng: &mut Rng) -> [Value; 2] {
    let old = Value::from_iter((0..4).map(|n| (format!("D{n}"), random_schema(rng, 2, n, 4))));
    let (mut new, index) = (old.clone(), rng.usize(..4).max(rng.usize(..4)));
    let mut target = &mut new[format!("D{index}")];
    while rng.bool()
        && let Some(key) =
            ["not", "items", "then", "if", "contains"].into_iter().find(|it| target[it].is_object())
    {
        target = &mut target[key];
    }
    let other = random_schema(rng, 2, index, 4);
    match (rng.u8(..3), target.as_object_mut().unwrap()) {
        (0, _) => *target = other,
        (1, keywords) if !keywords.is_empty() => {
            let key = keywords.keys().nth(rng.usize(..keywords.len())).unwrap().clone();
            keywords.remove(&key);
        }
        (_, keywords) => keywords.extend(other.as_object().unwrap().clone()),
    }
    [old, new]
}

/// Under a double negation nothing is a sender's declaration, so a verdict of compatible is a
/// claim about every value, which the validator can refute with any.
#[test]
fn verdicts_on_any_keywords_are_sound() {
    let (mut compatible, mut breaking, mut undecided) = (0, 0, 0);
    for seed in seeds(400) {
        let mut rng = Rng::with_seed(seed);
        let result = object(json!({"value": {"not": {"not": to("D3")}}}));
        let documents =
            random_edit(&mut rng).map(|all| protocol(with(all, "GetResult", result.clone())));
        let diff = compared(&documents[0], &documents[1]);
        let oracles = documents.each_ref().map(Oracle::new);
        for (sender, reader) in [(0, Receiver::NewClient), (1, Receiver::OldClient)] {
            if receivers(&diff).contains(&reader) {
                breaking += 1;
                continue;
            }
            if diff.changes.iter().flat_map(|it| &it.undecided).any(|it| it.receiver == reader) {
                undecided += 1;
                continue;
            }
            compatible += 1;
            let schema = load(&documents[sender]);
            let mut values = Generator::new(&schema, seed)
                .with_unknown_keys()
                .values(&schema.find("D3").unwrap().node, 10);
            values.extend((0..150).map(|_| random_value(&mut rng, 2)));
            for value in values.iter().filter(|it| oracles[sender].accepts("D3", it)) {
                assert!(
                    oracles[1 - sender].accepts("D3", value),
                    "seed {seed}: {reader} reject {value}"
                );
            }
        }
    }
    assert!(
        compatible > 200 && breaking > 100 && undecided * 100 <= breaking,
        "{compatible}, {breaking}, {undecided}"
    );
}

/// Here the edits are inside the sender's own types, so each break must be put down to one. Values
/// without objects cannot have an undeclared property.
#[test]
fn edits_to_any_keywords_explain_their_breaks() {
    let (mut decided, mut unexplained) = (0, Vec::new());
    for seed in seeds(400) {
        let mut rng = Rng::with_seed(seed);
        let documents = random_edit(&mut rng)
            .map(|all| protocol(with(all, "GetResult", object(json!({"value": to("D3")})))));
        let diff = compared(&documents[0], &documents[1]);
        match diff
            .changes
            .iter()
            .all(|it| it.undecided.is_empty() && it.kind != Kind::MessageChanged)
        {
            true => decided += 1,
            false => unexplained.push(seed),
        }
        assert!(compared(&documents[1], &documents[1]).changes.is_empty(), "seed {seed}");
        if diff.passes() {
            let [old, new] = documents.each_ref().map(Oracle::new);
            let values = (0..150)
                .map(|_| random_value(&mut rng, 2))
                .filter(|it| !it.to_string().contains("{\""));
            for value in values {
                assert_eq!(
                    old.accepts("D3", &value),
                    new.accepts("D3", &value),
                    "seed {seed}: {value}"
                );
            }
        }
    }
    assert!(unexplained.len() * 100 <= decided, "{unexplained:?}");
}
