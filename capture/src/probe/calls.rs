//! The tool calls, prompts and resource reads that a user asks for.

use mcplumb_schema::{meta, method, purpose};
use serde_json::{Map, Value, json};

use super::walk::Walk;
use crate::recording::Mark;
use crate::transport::argument_headers;
use crate::{Error, Server};

/// How often a call is sent while the server answers that it needs more input.
const MAX_ROUNDS: usize = 8;

/// A request to make, and whether it should fail.
#[derive(Debug, Clone, PartialEq)]
pub struct Call {
    method: &'static str,
    params: Value,
    pub fails: bool,
}

impl Call {
    pub fn tool(name: &str, arguments: Map<String, Value>) -> Self {
        Self::new(method::CALL_TOOL, json!({"name": name, "arguments": arguments}))
    }

    pub fn prompt(name: &str, arguments: Map<String, Value>) -> Self {
        Self::new(method::GET_PROMPT, json!({"name": name, "arguments": arguments}))
    }

    pub fn resource(uri: &str) -> Self {
        Self::new(method::READ_RESOURCE, json!({"uri": uri}))
    }

    fn new(method: &'static str, params: Value) -> Self {
        Self { method, params, fails: false }
    }
}

impl Walk {
    pub(super) fn call(&mut self, call: &Call, server: &Server) -> Result<(), Error> {
        // A call that should fail is likely to have a wrong name or wrong arguments.
        let mark = if call.fails {
            Mark::invalid(purpose::FAILING_CALL)
        } else {
            Mark::valid(purpose::CALL)
        };
        let mut request = self.client.prepare(call.method, call.params.clone(), mark);
        if call.method == method::CALL_TOOL
            && server.revision.profile().http.has_routing_headers
            && let Some(tool) = self.tools.iter().find(|tool| tool["name"] == call.params["name"])
        {
            request.delivery.headers =
                argument_headers(&tool["inputSchema"], &call.params["arguments"]);
        }
        let mut continuation = Map::new();
        for round in 0..MAX_ROUNDS {
            let mut request = request.clone();
            request.params.as_object_mut().expect("it is built above").append(&mut continuation);
            let token = format!("call-{}-{round}", self.outcome.calls + 1);
            request.params["_meta"][meta::PROGRESS_TOKEN] = token.into();
            let result = self.client.perform(&request)?.outcome.unwrap_or_default();
            if result["resultType"] != "input_required" {
                self.outcome.calls += 1;
                return Ok(());
            }
            let Some(next) = self.continuation(&result) else { break };
            continuation = next;
        }
        let name = call.params.get("name").unwrap_or(&call.params["uri"]);
        Err(Error::NeedsInput(name.as_str().unwrap_or_default().to_owned()))
    }

    /// Returns the parameters that continue a call, unless the client cannot give the input.
    fn continuation(&self, result: &Value) -> Option<Map<String, Value>> {
        let mut params = Map::new();
        if let Some(requests) = result["inputRequests"].as_object() {
            let responses = requests.iter().map(|(key, request)| {
                Some((key, self.client.serve(request["method"].as_str()?).ok()?))
            });
            params.insert("inputResponses".into(), responses.collect::<Option<_>>()?);
        }
        params.extend(result.get("requestState").map(|it| ("requestState".into(), it.clone())));
        Some(params)
    }
}
