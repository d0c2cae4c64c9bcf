//! Prints `tools.rs`: a type that stands for each tool, and a call of any of them.

use super::comment::comment;
use super::declare::variant_name;
use crate::lower::{Model, Tool};

pub(super) fn print(model: &Model) -> Option<String> {
    let tools = model.tools.as_ref()?;
    let name = |id| &model.item(id).name;
    let mut text = include_str!("runtime/tools.rs").to_owned();
    for tool @ Tool { marker, .. } in tools {
        text += &format!(
            "
{}#[derive(Debug, Clone, Copy)]
pub struct {marker};

impl McpTool for {marker} {{
    const NAME: &'static str = {:?};
    type Arguments = {};
    type Result = {};
}}
",
            comment(model, &tool.doc, ""),
            tool.name,
            name(tool.arguments),
            tool.result.map_or("Value", |id| name(id)),
        );
    }
    let rows = tools.iter().map(|tool| {
        format!(
            "    {}({}) = {:?},\n",
            variant_name(&tool.variant),
            name(tool.arguments),
            tool.name
        )
    });
    Some(text + &format!("\ntool_calls! {{\n{}}}\n", rows.collect::<String>()))
}
