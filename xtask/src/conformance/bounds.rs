//! The linter on huge and broken input, under caps on memory and time.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::process::{Command, Stdio};
use std::thread;

use anyhow::{Context as _, Result, ensure};
use serde_json::{Map, Value, json};

use crate::context::Context;
use crate::measure::{Cost, measure};

const MB: usize = 1_000_000;
/// The megabytes that a run may hold, unless one message is larger than that.
const STREAMING: f64 = 64.0;
const LARGE_MESSAGE: f64 = 256.0;
/// Ten times the input may take this many times the CPU time: ten, and room for noise.
const TENFOLD: f64 = 15.0;
/// These end a run that has gone wrong: 2 GB of data, and two minutes.
const CAPS: &str = "ulimit -d 2000000; exec timeout 120";

const LOG: &str = "input.log";
const FAULT: &str = r#"{"jsonrpc":"2.0","id":1,"result":{"completion":{"values":[45]}}}"#;
const FAULT_RULE: &str = "non-string-completion-value";

/// Texts, each repeated to fill so many bytes. `<n>` stands for the number of the copy.
type Input = Vec<(String, usize)>;

pub struct Case {
    pub name: &'static str,
    /// The name of the input, if it is read from a file.
    file: &'static str,
    pub input: Input,
    pub exit_code: i32,
    /// What the report must mention.
    says: &'static [&'static str],
    memory: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Via {
    File,
    Pipe,
}

pub fn run(cx: &Context) -> Result<()> {
    let mut outcomes = Vec::new();
    for (case, via) in endless(cx)? {
        outcomes.push(scales(cx, case, via));
    }
    for case in broken().into_iter().chain(cassettes()) {
        outcomes.push(check(cx, &case, Via::File).map(drop));
    }
    outcomes.extend([cyclic_schema(cx), full_disk(cx)]);
    let faults: Vec<_> =
        outcomes.into_iter().filter_map(Result::err).map(|it| format!("{it:#}")).collect();
    ensure!(faults.is_empty(), "{}", faults.join("\n"));
    Ok(())
}

/// 100 MB each, for [`scales`] to multiply.
pub fn endless(cx: &Context) -> Result<Vec<(Case, Via)>> {
    let traffic = |options| -> Result<_> { Ok(fs::read_to_string(cx.traffic(options)?)?) };
    let case = |name, text, exit_code, says| Case {
        name,
        file: LOG,
        input: vec![(text, 100 * MB)],
        exit_code,
        says,
        memory: STREAMING,
    };
    let clean = traffic("--mb 5 --revision 2025-11-25")?;
    let faulty = traffic("--mb 5 --mix responses --fault-every 1")?;
    let params = json!({"name": "find", "arguments": {"query": "word ".repeat(40)}});
    let request = json!({"jsonrpc": "2.0", "id": "<n>", "method": "tools/call", "params": params});
    let entry =
        |session| format!("{}\n", json!({"session": format!("s{session}"), "message": request}));
    Ok(vec![
        (
            case("500 sessions, no request answered", (0..500).map(entry).collect(), 0, &[]),
            Via::Pipe,
        ),
        (case("clean traffic", clean.clone(), 0, &[]), Via::File),
        (case("clean traffic", clean, 0, &[]), Via::Pipe),
        (case("an error in every message", faulty, 1, &[FAULT_RULE]), Via::Pipe),
        (case("no request answered", format!("{request}\n"), 0, &[]), Via::Pipe),
    ])
}

/// Each ends with an ordinary fault, which shows that the rest of the file was still checked.
fn broken() -> Vec<Case> {
    let case = |name, pieces: &[(&str, usize)], says, memory| {
        let pieces = pieces.iter().copied().chain([("\n", 1), (FAULT, 1), ("\n", 1)]);
        let input = pieces.map(|(text, bytes)| (text.to_owned(), bytes)).collect();
        Case { name, file: LOG, input, exit_code: 1, says, memory }
    };
    let image = |bytes| {
        let start = r#"{"jsonrpc":"2.0","id":2,"result":{"content":[{"type":"image","data":""#;
        [(start, 1), ("QUJD", bytes), (r#"","mimeType":"image/png"}]}}"#, 1)]
    };
    let start = (r#"{"jsonrpc":"2.0","id":2,"result":{"deep":"#, 1);
    let dense = FAULT.replace("45", &["1"; 100].join(",")) + "\n";
    let (open, close) = FAULT.split_at(FAULT.len() - "45]}}}".len());
    let crowded = [(open, 1), ("1,", 2 * MB), (close, 1)];
    let refused = &["limit-exceeded", FAULT_RULE];
    vec![
        case("unmatched braces", &[("{", 20 * MB)], &[FAULT_RULE], STREAMING),
        case("unmatched brackets", &[("[", 20 * MB)], &[FAULT_RULE], STREAMING),
        case("objects left open", &[("{\"a\":", 20 * MB)], &[FAULT_RULE], STREAMING),
        case(
            "an object left open on each line",
            &[("{\"a\":\n", 20 * MB)],
            &[FAULT_RULE],
            STREAMING,
        ),
        case(
            "a string left open",
            &[("{\"a\":\"", 1), ("\\\\", 20 * MB)],
            &[FAULT_RULE],
            LARGE_MESSAGE,
        ),
        case("a fault every two bytes", &[(&dense, 2 * MB)], &[FAULT_RULE], STREAMING),
        case("a million faults in one message", &crowded, &[FAULT_RULE], LARGE_MESSAGE),
        case("deep nesting", &[start, ("[", MB), ("]", MB), ("}}", 1)], refused, STREAMING),
        case("a 20 MB image", &image(20 * MB), &["1 error"], LARGE_MESSAGE),
        case("a 300 MB image", &image(300 * MB), refused, LARGE_MESSAGE),
        case("an outputSchema with a cycle", &[(&tool_call(1), 1)], &[FAULT_RULE], STREAMING),
        case("an outputSchema that explodes", &[(&tool_call(60), 1)], &[FAULT_RULE], STREAMING),
    ]
}

/// Each ends with an ordinary fault, which is written as YAML.
fn cassettes() -> Vec<Case> {
    let case = |name, item: &str, bytes, says, memory| {
        let fault = "- {jsonrpc: '2.0', id: 1, result: {completion: {values: [45]}}}\n";
        let pieces = [("interactions:\n", 1), (item, bytes), (fault, 1)];
        let input = pieces.map(|(text, bytes)| (text.to_owned(), bytes)).into();
        Case { name, file: "input.yaml", input, exit_code: 1, says, memory }
    };
    let exchange = r#"- request:
    body: '{"jsonrpc":"2.0","id":"a<n>","method":"ping"}'
    method: POST
    uri: http://localhost/mcp
  response:
    body:
      string: "event: message\r\ndata: {\"jsonrpc\":\"2.0\",\"id\":\"a<n>\",\
        \"result\":{}}\r\n\r\n"
    status: {code: 200}
"#;
    let anchored = exchange.replace("status:", "status: &s<n>") + "  again: *s<n>\n";
    let broken = "- a: b: {jsonrpc: '2.0'}\n- c\n";
    vec![
        case("a cassette", exchange, 200 * MB, &["1 error"], STREAMING),
        case(
            "a cassette with an anchor in each exchange",
            &anchored,
            20 * MB,
            &["1 error"],
            STREAMING,
        ),
        case(
            "YAML with an error in every other item",
            broken,
            5 * MB,
            &[FAULT_RULE],
            LARGE_MESSAGE,
        ),
    ]
}

/// A tool is listed and called. Each of its schema's levels refers twice to the next; the last of
/// several accepts nothing, and an only one refers to itself.
fn tool_call(levels: usize) -> String {
    let to = |level: usize| json!({"$ref": format!("#/$defs/{}", level % levels)});
    let level = |at: usize| match at + 1 {
        next if next < levels || at == 0 => {
            (at.to_string(), json!({"anyOf": [to(next), to(next)]}))
        }
        _ => (at.to_string(), Value::Bool(false)),
    };
    let table: Map<_, _> = (0..levels).map(level).collect();
    let schema = json!({"type": "object", "properties": {"a": to(0)}, "$defs": table});
    let tool = json!({"name": "t", "inputSchema": {"type": "object"}, "outputSchema": schema});
    let output =
        json!({"content": [{"type": "text", "text": "{\"a\":1}"}], "structuredContent": {"a": 1}});
    let messages = [
        json!({"jsonrpc": "2.0", "id": 2, "method": "tools/list"}),
        json!({"jsonrpc": "2.0", "id": 2, "result": {"tools": [tool]}}),
        json!({"jsonrpc": "2.0", "id": 3, "method": "tools/call", "params": {"name": "t"}}),
        json!({"jsonrpc": "2.0", "id": 3, "result": output}),
    ];
    messages.map(|message| message.to_string()).join("\n")
}

fn scales(cx: &Context, mut case: Case, via: Via) -> Result<()> {
    let small = check(cx, &case, via)?;
    case.input.iter_mut().for_each(|(_, bytes)| *bytes *= 10);
    let ratio = check(cx, &case, via)?.cpu / small.cpu;
    ensure!(ratio <= TENFOLD, "{}: ten times the input took {ratio:.0} times as long", case.name);
    Ok(())
}

fn check(cx: &Context, case: &Case, via: Via) -> Result<Cost> {
    let file = cx.scratch.join(case.file);
    let cost = if via == Via::File {
        write(&case.input, File::create(&file)?)?;
        let outcome = capped(cx, "", &format!("lint {}", case.file), Stdio::null());
        fs::remove_file(file)?;
        outcome?
    } else {
        let (reader, writer) = io::pipe()?;
        thread::scope(|scope| {
            let feeding = scope.spawn(|| write(&case.input, writer));
            let outcome = capped(cx, "", "lint -", reader.into())?;
            let fed = feeding.join().expect("writing does not panic");
            fed.with_context(|| format!("{}: ended early: {}", case.name, outcome.stderr))
                .map(|()| outcome)
        })?
    };
    let report = &cost.stderr;
    let size = case.input.iter().map(|(_, bytes)| bytes).sum::<usize>() / MB;
    let name = format!("{} ({size} MB, {via:?})", case.name);
    println!("{name}: {:.2} s of CPU, {:.0} MB", cost.cpu, cost.memory);
    ensure!(
        cost.exit_code == Some(case.exit_code) && case.says.iter().all(|it| report.contains(it)),
        "{name} should exit with {} and say {:?}, and gave {:?}:\n{report:.2000}",
        case.exit_code,
        case.says,
        cost.exit_code
    );
    ensure!(cost.memory < case.memory, "{name} took more than {} MB", case.memory);
    Ok(cost)
}

pub fn write(input: &Input, to: impl Write) -> io::Result<()> {
    let mut to = BufWriter::with_capacity(1 << 16, to);
    for (text, bytes) in input {
        let copies = bytes.div_ceil(text.len());
        if text.contains("<n>") {
            let mut numbered = (0..copies).map(|n| text.replace("<n>", &n.to_string()));
            numbered.try_for_each(|copy| to.write_all(copy.as_bytes()))?;
        } else {
            let block = text.repeat((MB / text.len()).clamp(1, copies));
            let (blocks, rest) =
                (copies * text.len() / block.len(), copies * text.len() % block.len());
            (0..blocks).try_for_each(|_| to.write_all(block.as_bytes()))?;
            to.write_all(&block.as_bytes()[..rest])?;
        }
    }
    to.flush()
}

/// Runs `mcplumb ARGUMENTS` in the scratch folder, after the shell commands in `setup`. All that it
/// prints is taken as its standard error.
fn capped(cx: &Context, setup: &str, arguments: &str, stdin: Stdio) -> Result<Cost> {
    let script = format!("{setup}\n{CAPS} \"$0\" {arguments} >&2");
    let mut shell = Command::new("sh");
    shell.args(["-c", &script]).arg(cx.mcplumb()?).current_dir(&cx.scratch);
    measure(&shell, stdin)
}

fn cyclic_schema(cx: &Context) -> Result<()> {
    let table = json!({"A": {"$ref": "#/$defs/B"}, "B": {"allOf": [{"$ref": "#/$defs/A"}]}});
    fs::write(cx.scratch.join("cycle.json"), json!({"$defs": table}).to_string())?;
    let Cost { exit_code, stderr: said, .. } =
        capped(cx, "", "lint --spec cycle.json -", Stdio::null())?;
    ensure!(exit_code == Some(2) && said.contains("form a cycle"), "a cyclic schema: {said}");
    Ok(())
}

/// A cap on the size of files fails a write part of the way through, as a full disk does.
fn full_disk(cx: &Context) -> Result<()> {
    let folder = cx.scratch.join("full");
    let text = format!("{FAULT}\n").repeat(1000);
    fs::create_dir(&folder)?;
    fs::write(folder.join("faults.jsonl"), &text)?;
    let setup = "trap '' XFSZ; ulimit -f 8";
    let Cost { exit_code, stderr: said, .. } =
        capped(cx, setup, "lint --fix full/faults.jsonl", Stdio::null())?;
    ensure!(exit_code == Some(2), "--fix on a full disk should fail: {said:.2000}");
    let is_intact = fs::read_to_string(folder.join("faults.jsonl"))? == text;
    ensure!(is_intact && fs::read_dir(folder)?.count() == 1, "--fix on a full disk left its mark");
    Ok(())
}
