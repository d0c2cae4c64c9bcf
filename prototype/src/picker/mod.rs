//! A terminal client that fills in a prompt or resource template by completion.

mod completer;
mod field;
mod screen;

use std::ffi::OsString;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use crossterm::event::{self, Event, KeyCode, KeyModifiers};
use iri_string::spec::UriSpec;
use iri_string::template::UriTemplateStr;
use iri_string::template::simple_context::SimpleContext;
use mcplumb_capture::{Client, Endpoint, Limits, Server, Target, end_servers_on_signal};
use serde_json::{Map, Value, json};

use completer::Completer;
use field::{Field, Offer, Suggestion};
use screen::{Screen, inert};

const TICK: Duration = Duration::from_millis(15);
/// A person sets the pace, so only the wait for each answer is limited.
const LIMITS: Limits =
    Limits { timeout: Duration::from_secs(30), max_requests: usize::MAX, max_time: Duration::MAX };

type Arguments = Map<String, Value>;

pub fn run(command: Vec<OsString>) -> Result<()> {
    end_servers_on_signal()?;
    let mut client = Client::new(Endpoint::Command(command.into()), LIMITS)?;
    let server = client.connect(None)?;
    let targets = client.targets(&server)?;
    ensure!(!targets.is_empty(), "the server lists no prompt and no resource template");
    let Some((target, arguments)) = fill_in(&mut client, &server, &targets)? else { return Ok(()) };

    let (method, params) = request_for(target, &arguments)?;
    println!("{method} {}\n", inert(&params.to_string()));
    let result = client.call(method, &params)?.outcome;
    let result = result.map_err(|refusal| anyhow!("the server answered with {refusal}"))?;
    let parts = ["messages", "contents"].iter().filter_map(|key| result[key].as_array()).flatten();
    for part in parts {
        let text = part.get("content").unwrap_or(part)["text"].as_str();
        text.unwrap_or("(not text)").lines().for_each(|line| println!("{}", inert(line)));
    }
    Ok(())
}

/// Returns `None` if the user leaves.
fn fill_in<'a>(
    client: &mut Client,
    server: &Server,
    targets: &'a [Target],
) -> Result<Option<(&'a Target, Arguments)>> {
    let mut screen = Screen::open()?;
    let menu = Offer::of(targets.iter().map(|target| Suggestion::plain(&target.name)));
    let target = loop {
        let heading = "Choose a prompt or a resource template";
        let Some(name) = ask(&mut screen, heading, |_| Some(menu.clone()))? else {
            return Ok(None);
        };
        if let Some(target) = targets.iter().find(|target| target.name == name) {
            break target;
        }
    };

    let mut completer = Completer::new(client);
    let (mut arguments, no_context) = (Arguments::new(), Arguments::new());
    for name in &target.arguments {
        let context = if server.takes_context() { &arguments } else { &no_context };
        let chosen = ask(&mut screen, &format!("{}: {name}", target.name), |typed| {
            if !server.may_complete() {
                return Some(Offer::unavailable("the server has no completions"));
            }
            completer.offer(&target.completion_params(name, typed, context), Instant::now())
        })?;
        match chosen {
            None => return Ok(None),
            Some(value) if value.is_empty() => {}
            Some(value) => drop(arguments.insert(name.clone(), value.into())),
        }
    }
    Ok(Some((target, arguments)))
}

/// Reads one value. `offer_for` must not block, and gives `None` until it has an answer.
fn ask(
    screen: &mut Screen,
    heading: &str,
    mut offer_for: impl FnMut(&str) -> Option<Offer>,
) -> Result<Option<String>> {
    let mut field = Field::default();
    let mut accepted = false;
    screen.draw(heading, &field)?;
    loop {
        if field.is_stale()
            && let Some(offer) = offer_for(field.typed())
        {
            field.show(offer);
            screen.draw(heading, &field)?;
        }
        // A quick typist's Enter is meant for the answer to what was typed.
        if accepted && !field.is_stale() {
            return Ok(Some(field.submission().to_owned()));
        }
        if accepted {
            // Further keys stay queued for the next field.
            std::thread::sleep(TICK);
        }
        if accepted || !event::poll(TICK)? {
            continue;
        }
        if let Event::Key(key) = event::read()?
            && !key.is_release()
        {
            match (key.code, key.modifiers == KeyModifiers::CONTROL) {
                (KeyCode::Esc, _) | (KeyCode::Char('c' | 'd'), true) => return Ok(None),
                (KeyCode::Enter | KeyCode::Tab, _) => accepted = true,
                (KeyCode::Up, _) => field.move_by(-1),
                (KeyCode::Down, _) => field.move_by(1),
                (KeyCode::Backspace, _) => field.edit(|typed| _ = typed.pop()),
                (KeyCode::Char('u'), true) => field.edit(String::clear),
                (KeyCode::Char(character), false) => field.edit(|typed| typed.push(character)),
                _ => {}
            }
        }
        screen.draw(heading, &field)?;
    }
}

fn request_for(target: &Target, arguments: &Arguments) -> Result<(&'static str, Value)> {
    if target.is_prompt {
        return Ok(("prompts/get", json!({"name": target.name, "arguments": arguments})));
    }
    let mut variables = SimpleContext::new();
    for (name, value) in arguments {
        variables.insert(name, value.as_str().unwrap_or_default());
    }
    let uri = UriTemplateStr::new(&target.name)?.expand::<UriSpec, _>(&variables)?.to_string();
    Ok(("resources/read", json!({"uri": uri})))
}
