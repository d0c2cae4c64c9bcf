//! Seeded properties: where the diff reports no break, the validator rejects no generated value.

use fastrand::Rng;
use mcplumb_schema::{MethodKind, Revision, Side};
use mcplumb_testkit::Generator;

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
