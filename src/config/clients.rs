//! How the configuration and the command line name clients.

use mcplumb_lint::Client;
use mcplumb_schema::closest;

use super::named::Name;

const ALL: &str = "all";

/// The clients that one name stands for.
#[derive(Clone, Copy)]
pub struct Clients(pub &'static [Client]);

impl Name for Clients {
    const KIND: &str = "Client";

    fn all() -> Vec<String> {
        Client::ALL.iter().map(|client| client.name()).chain([ALL]).map(str::to_owned).collect()
    }

    fn parse(name: &str) -> anyhow::Result<Self> {
        let known: &[Client] = &Client::ALL;
        if let Some(one) = known.chunks(1).find(|one| one[0].name() == name) {
            return Ok(Self(one));
        }
        let names = Self::all();
        match closest(name, names.iter().map(String::as_str)) {
            _ if name == ALL => Ok(Self(known)),
            Some(close) => anyhow::bail!("unknown client `{name}`: did you mean `{close}`?"),
            None => anyhow::bail!("unknown client `{name}`: choose from {}", names.join(", ")),
        }
    }
}
