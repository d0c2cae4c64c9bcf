use std::fs;
use std::path::Path;
use std::process::Command;

use mcplumb_listing::{Cost, Entries, Listing, read};
use serde_json::{Value, json};

fn tool(name: &str) -> Value {
    json!({"name": name, "inputSchema": {"type": "object"}})
}

fn names(entries: &Option<Entries>) -> String {
    entries.as_ref().map_or("not shown".to_owned(), |entries| {
        entries.keys().map(String::as_str).collect::<Vec<_>>().join(" ")
    })
}

fn request(id: u32, method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
}

fn response(id: u32, result: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "result": result})
}

fn handshake(server: &str, capabilities: Value) -> Value {
    let info = json!({"name": server, "version": "1.2.3"});
    response(
        0,
        json!({"protocolVersion": "2025-11-25", "capabilities": capabilities, "serverInfo": info}),
    )
}

fn traffic(messages: &[Value]) -> Result<Listing, String> {
    let text: String = messages.iter().map(|message| format!("{message}\n")).collect();
    Listing::parse("session.jsonl", &text).map_err(|error| error.to_string())
}

fn read_path(path: &Path) -> Result<Option<Listing>, String> {
    read(&path.to_str().unwrap().parse().unwrap()).map_err(|error| error.to_string())
}

#[test]
fn every_form_gives_the_same_tools() {
    let (a, b) = (tool("a"), tool("b"));
    let result = json!({"tools": [b, a]});
    let schema = json!({"type": "object"});
    let yaml = |name| format!("  - name: {name}\n    inputSchema:\n      type: object\n");
    let dumped = |name| json!({"name": name, "title": null, "input_schema": schema, "meta": null});
    let forms = [
        ("result.json", format!("{result:#}")),
        ("array.json", json!([a, b]).to_string()),
        ("lines.jsonl", format!("{a}\n\n{b}\n")),
        ("response.json", response(1, result.clone()).to_string()),
        ("nested.json", json!({"server": {"listing": result}}).to_string()),
        ("map.json", json!({"tools": {"a": {"inputSchema": schema}, "b": b}}).to_string()),
        (
            "dump.json",
            json!({"tools": [dumped("a"), dumped("b")], "next_cursor": null}).to_string(),
        ),
        ("comments.json", format!("\u{feff}// Tools\r\n[{a},\r\n{b},]")),
        ("tools.yaml", format!("tools:\n{}{}", yaml("a"), yaml("b"))),
        ("client.log", format!("12:00 [info] got {}\n", response(1, result.clone()))),
        ("page.md", format!("# Tools\n\n```json\n{result:#}\n```\n")),
    ];
    let expected = Entries::from([("a".to_owned(), a), ("b".to_owned(), b)]);
    for (name, text) in forms {
        let listing = Listing::parse(name, &text).unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(listing.tools.as_ref(), Some(&expected), "{name}");
        assert_eq!(listing.prompts, None, "{name}");
    }
}

#[test]
fn pages_are_joined_and_the_latest_whole_list_wins() {
    let listing = traffic(&[
        handshake("shop", json!({"tools": {}, "prompts": {}})),
        request(1, "tools/list", json!({})),
        response(1, json!({"tools": [tool("gone")]})),
        request(2, "tools/list", json!({})),
        response(2, json!({"tools": [tool("a")], "nextCursor": "2"})),
        request(3, "tools/list", json!({"cursor": "2"})),
        response(3, json!({"tools": [tool("b")]})),
        request(4, "tools/list", json!({})),
        response(4, json!({"tools": [tool("a")], "nextCursor": "2"})),
    ])
    .unwrap();
    assert_eq!(names(&listing.tools), "a b");
    assert_eq!(names(&listing.prompts), "not shown");
    assert_eq!(names(&listing.templates), "", "the server declares no resources");
    assert_eq!(listing.version.as_deref(), Some("1.2.3"));
}

#[test]
fn a_list_method_that_does_not_exist_lists_nothing() {
    let listing = traffic(&[
        handshake("shop", json!({"resources": {}})),
        request(1, "resources/templates/list", json!({})),
        json!({"jsonrpc": "2.0", "id": 1, "error": {"code": -32601, "message": "no"}}),
    ]);
    assert_eq!(names(&listing.unwrap().templates), "");
}

#[test]
fn a_partial_or_ambiguous_listing_is_refused() {
    let first_page = response(1, json!({"tools": [tool("a")], "nextCursor": "2"}));
    assert!(traffic(&[first_page]).unwrap_err().contains("the page after `nextCursor`"));

    let page = response(1, json!({"tools": [tool("a")]}));
    let later_page = [request(1, "tools/list", json!({"cursor": "2"})), page.clone()];
    assert!(traffic(&later_page).unwrap_err().contains("an earlier page"));

    let [shop, bank] = ["shop", "bank"].map(|name| handshake(name, json!({"tools": {}})));
    let error = traffic(&[shop, page.clone(), bank, page]).unwrap_err();
    assert!(error.contains(r#"several servers, such as "shop" and "bank""#), "{error}");

    let a = tool("a");
    for (text, expected) in [
        (format!("{{\"tools\": [{a}, {{\"name\": \"b\", \"inputS"), "is not valid JSON"),
        (format!("[{a} {}]", tool("b")), "is not valid JSON"),
        (format!("[{a}, ...]"), "a placeholder"),
        (json!([a, {"inputSchema": {}}]).to_string(), "a tool without a string `name`"),
        (json!([a, {"name": "a", "inputSchema": {}}]).to_string(), r#"the tool "a" twice"#),
        (json!({"tools": [{"name": "a", "parameters": {}}]}).to_string(), "is neither"),
        (json!({"format": "mcplumb-snapshot", "version": 2}).to_string(), "upgrade mcplumb"),
        (String::new(), "is neither"),
    ] {
        let error = Listing::parse("tools.json", &text).unwrap_err().to_string();
        assert!(error.starts_with("tools.json ") && error.contains(expected), "{text}: {error}");
    }
}

#[test]
fn a_protocol_schema_is_no_listing() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("schema.json");
    fs::write(&path, json!({"$defs": {"Tool": {"examples": [tool("a")]}}}).to_string()).unwrap();
    assert_eq!(read_path(&path), Ok(None));
    assert_eq!(read(&"2025-11-25".parse().unwrap()).unwrap(), None);
}

#[test]
fn a_folder_is_the_union_of_its_data_files_on_disk_and_in_git() {
    let repository = tempfile::tempdir().unwrap();
    let folder = repository.path().join("tools");
    fs::create_dir_all(folder.join("more")).unwrap();
    let utf16 = format!("\u{feff}{}", tool("b"));
    let utf16: Vec<_> = utf16.encode_utf16().flat_map(u16::to_le_bytes).collect();
    fs::write(folder.join("a.snap"), format!("{:#}", tool("a"))).unwrap();
    fs::write(folder.join("more/b.json"), utf16).unwrap();
    fs::write(folder.join("package.json"), r#"{"name": "shop"}"#).unwrap();
    fs::write(folder.join("README.md"), format!("```json\n{}\n```", tool("example"))).unwrap();
    fs::write(folder.join(".old.json"), tool("hidden").to_string()).unwrap();
    let on_disk = read_path(&folder).unwrap();
    assert_eq!(names(&on_disk.as_ref().unwrap().tools), "a b");

    let git = |args: &[&str]| {
        let output = Command::new("git").args(args).current_dir(&repository).output().unwrap();
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    };
    git(&["init"]);
    git(&["add", "."]);
    let tree = git(&["write-tree"]);
    // No other test of this file depends on the working directory.
    std::env::set_current_dir(folder.join("more")).unwrap();
    assert_eq!(read_path(Path::new(&format!("{tree}:tools"))).unwrap(), on_disk);
    let one = read_path(Path::new(&format!("{tree}:./b.json"))).unwrap();
    assert_eq!(names(&one.unwrap().tools), "b");
    assert!(read_path(Path::new(&format!("{tree}:none"))).unwrap_err().contains("git says"));
    std::env::set_current_dir(std::env::temp_dir()).unwrap();

    fs::write(folder.join("z.json"), r#"{"name": "a", "inputSchema": {}}"#).unwrap();
    assert!(read_path(&folder).unwrap_err().contains(r#"z.json defines the tool "a" differently"#));
    fs::write(folder.join("a.snap"), r#"{"name": "a", "inputSchema": {"#).unwrap();
    assert!(read_path(&folder).unwrap_err().contains("a.snap is not valid JSON"));
}

/// Shuffles every object, and the lists that are sets.
fn shuffle(value: &mut Value, key: &str, rng: &mut fastrand::Rng) {
    match value {
        Value::Object(members) => {
            let mut shuffled: Vec<_> = std::mem::take(members).into_iter().collect();
            rng.shuffle(&mut shuffled);
            shuffled.iter_mut().for_each(|(key, member)| shuffle(member, key, rng));
            members.extend(shuffled);
        }
        Value::Array(items) => {
            if ["tools", "required", "enum"].contains(&key) {
                rng.shuffle(items);
            }
            items.iter_mut().for_each(|item| shuffle(item, "", rng));
        }
        _ => {}
    }
}

#[test]
fn a_snapshot_does_not_depend_on_order_and_reads_back_whole() {
    let mut rng = fastrand::Rng::with_seed(13);
    for _ in 0..200 {
        let properties = json!({
            "size": {"enum": [10, 9, "large", null], "maximum": rng.f64() * 1e38},
            "default": {"items": {"required": ["z", "y"]}, "default": {"type": ["b", "a"]}},
        });
        let schema = json!({"properties": properties, "required": ["size", "default"]});
        let tools = json!([tool("b"), {"inputSchema": schema, "name": "a"}]);
        let mut input = json!({"tools": tools, "capabilities": {"tools": {}, "logging": {}}});
        let listing = Listing::parse("in.json", &input.to_string()).unwrap();
        let snapshot = listing.to_snapshot();
        assert_eq!(Listing::parse("snapshot", &snapshot).unwrap().to_snapshot(), snapshot);

        shuffle(&mut input, "", &mut rng);
        assert_eq!(Listing::parse("in.json", &input.to_string()).unwrap().to_snapshot(), snapshot);

        let written: Value = serde_json::from_str(&snapshot).unwrap();
        let properties = &written["tools"][0]["inputSchema"]["properties"];
        assert_eq!(properties["size"]["enum"], json!([9, 10, null, "large"]));
        assert_eq!(properties["default"]["default"]["type"], json!(["b", "a"]), "data stays");
    }
}

#[test]
fn cost_counts_what_a_model_is_shown() {
    let plain = tool("find_books");
    let mut with_icon = plain.clone();
    with_icon["icons"] = json!([{"src": "data:image/png;base64,AAAA"}]);
    assert_eq!(Cost::of(&plain).bytes, plain.to_string().len());
    assert_eq!(Cost::of(&with_icon), Cost::of(&plain));
    // The o200k vocabulary gives 13.
    assert!((12..=15).contains(&Cost::of(&plain).tokens), "{:?}", Cost::of(&plain));
}
