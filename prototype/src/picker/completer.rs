//! Asks the server no more than it must: debounces, cancels and caches.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use mcplumb_capture::{Client, Error, Reply};
use serde_json::Value;

use super::field::Offer;

const DEBOUNCE: Duration = Duration::from_millis(80);
const PATIENCE: Duration = Duration::from_secs(3);

/// The part of a client that completion needs. Nothing in it blocks.
pub trait Wire {
    fn request(&mut self, params: &Value) -> Result<usize, Error>;
    fn answer(&mut self, id: usize) -> Result<Option<Reply>, Error>;
    fn cancel(&mut self, id: usize) -> Result<(), Error>;
}

impl Wire for Client {
    fn request(&mut self, params: &Value) -> Result<usize, Error> {
        Client::request(self, "completion/complete", params)
    }

    fn answer(&mut self, id: usize) -> Result<Option<Reply>, Error> {
        self.poll(id, Duration::ZERO)
    }

    fn cancel(&mut self, id: usize) -> Result<(), Error> {
        Client::cancel(self, id)
    }
}

pub struct Completer<'a, W> {
    wire: &'a mut W,
    /// By a request's whole parameters: its reference, argument, value and context.
    cache: HashMap<Value, Offer>,
    wanted: Option<Wanted>,
}

struct Wanted {
    params: Value,
    since: Instant,
    request: Option<usize>,
}

impl<'a, W: Wire> Completer<'a, W> {
    pub fn new(wire: &'a mut W) -> Self {
        Self { wire, cache: HashMap::new(), wanted: None }
    }

    /// The offer for `params`, or `None` for now: call again.
    pub fn offer(&mut self, params: &Value, now: Instant) -> Option<Offer> {
        self.advance(params, now)
            .unwrap_or_else(|error| Some(Offer::unavailable(&error.to_string())))
    }

    fn advance(&mut self, params: &Value, now: Instant) -> Result<Option<Offer>, Error> {
        let outdated = self.wanted.take_if(|wanted| wanted.params != *params);
        if let Some(id) = outdated.and_then(|wanted| wanted.request) {
            self.wire.cancel(id)?;
        }
        if let Some(offer) = self.cache.get(params) {
            return Ok(Some(offer.clone()));
        }
        let fresh = || Wanted { params: params.clone(), since: now, request: None };
        let wanted = self.wanted.get_or_insert_with(fresh);
        let waited = now - wanted.since;
        let id = match wanted.request {
            Some(id) => id,
            // The opening list is asked for at once: nobody is typing yet.
            None if waited < DEBOUNCE && params["argument"]["value"] != "" => return Ok(None),
            None => *wanted.request.insert(self.wire.request(params)?),
        };
        let offer = match self.wire.answer(id)?.map(|reply| reply.outcome) {
            None if waited < PATIENCE => return Ok(None),
            None => {
                self.wire.cancel(id)?;
                Offer::unavailable("the server is slow to answer")
            }
            Some(Err(refusal)) => Offer::unavailable(&refusal.to_string()),
            Some(Ok(result)) => {
                self.cache.entry(params.clone()).or_insert(Offer::decode(&result)).clone()
            }
        };
        self.wanted = None;
        Ok(Some(offer))
    }
}

#[cfg(test)]
mod tests {
    use mcplumb_capture::Refusal;
    use serde_json::json;

    use super::*;

    /// Never answers `slow`, and refuses `bad`.
    #[derive(Default)]
    struct Log(Vec<String>);

    impl Wire for Log {
        fn request(&mut self, params: &Value) -> Result<usize, Error> {
            self.0.push(params["argument"]["value"].as_str().unwrap().into());
            Ok(self.0.len() - 1)
        }

        fn answer(&mut self, id: usize) -> Result<Option<Reply>, Error> {
            let outcome = match self.0[id].as_str() {
                "slow" => return Ok(None),
                "bad" => Err(Refusal::from(&json!({"code": -32603, "message": "No"}))),
                _ => Ok(json!({})),
            };
            Ok(Some(Reply { outcome, line: 0, latency: Duration::ZERO }))
        }

        fn cancel(&mut self, id: usize) -> Result<(), Error> {
            self.0.push(format!("cancel {}", self.0[id]));
            Ok(())
        }
    }

    /// Each step is a time in milliseconds, the typed text and a context.
    fn play(steps: &[(u64, &str, &str)]) -> (Vec<String>, Option<Offer>) {
        let (mut log, start, mut last) = (Log::default(), Instant::now(), None);
        let mut completer = Completer::new(&mut log);
        for &(at, typed, context) in steps {
            let params = json!({"argument": {"value": typed}, "context": context});
            last = completer.offer(&params, start + Duration::from_millis(at));
        }
        (log.0, last)
    }

    #[test]
    fn quick_typing_sends_one_request() {
        assert_eq!(play(&[(0, "a", ""), (50, "a", ""), (60, "ab", ""), (140, "ab", "")]).0, ["ab"]);
    }

    #[test]
    fn an_answer_is_reused_in_the_same_context_only() {
        assert_eq!(play(&[(0, "", "x"), (1, "a", "x"), (2, "", "x"), (3, "", "y")]).0, ["", ""]);
    }

    #[test]
    fn an_outdated_request_is_cancelled() {
        let (sent, _) = play(&[(0, "slow", ""), (80, "slow", ""), (90, "slower", "")]);
        assert_eq!(sent, ["slow", "cancel slow"]);
    }

    #[test]
    fn a_failure_gives_free_text_and_is_not_cached() {
        let (sent, last) = play(&[0, 80, 90, 170].map(|at| (at, "bad", "")));
        assert_eq!((sent.len(), last), (2, Some(Offer::unavailable("error -32603: \"No\""))));
        let (_, last) = play(&[0, 80, 3000].map(|at| (at, "slow", "")));
        assert_eq!(last, Some(Offer::unavailable("the server is slow to answer")));
    }
}
