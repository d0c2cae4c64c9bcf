//! Answers each question through `from_str`, and insists that `from_value` agrees.
#![allow(deprecated)]

use std::error::Error;
use std::fmt::Debug;

use serde::de::DeserializeOwned;
use serde::Serialize;
use serde_json::{json, Value};

fn answer<T: Serialize + DeserializeOwned + PartialEq + Debug>(text: &str) -> Value {
    // `Value` sorts its keys, so this also reads them in another order.
    let value: Value = serde_json::from_str(text).unwrap();
    match (serde_json::from_str::<T>(text), serde_json::from_value::<T>(value)) {
        (Ok(decoded), Ok(again)) if decoded == again => {
            let shown = format!("{decoded:?}");
            let variant = shown.split('(').next();
            json!({"json": serde_json::to_string(&decoded).unwrap(), "variant": variant})
        }
        (Err(error), Err(_)) => json!({"error": error.to_string()}),
        answers => panic!("from_str and from_value disagree on {text}: {answers:?}"),
    }
}

macro_rules! table {
    ($($schema:ident { $($name:ident)* })*) => {
        fn find(schema: &str, name: &str) -> Option<fn(&str) -> Value> {
            match (schema, name) {
                $($((stringify!($schema), stringify!($name)) => Some(answer::<subjects::$schema::$name>),)*)*
                _ => None,
            }
        }
    };
}

include!("table.rs");

fn main() -> Result<(), Box<dyn Error>> {
    for line in std::io::read_to_string(std::io::stdin())?.lines() {
        let question: Value = serde_json::from_str(line)?;
        let field = |key: &str| question[key].as_str().unwrap_or_default();
        let answer = find(field("schema"), field("type")).ok_or(line)?;
        println!("{}", answer(field("json")));
    }
    Ok(())
}
