//! Which names Python and pydantic leave free, and where the output's own names come from.

use crate::lower::Field;
use crate::words::has_word;

/// Everything that the output may import, in the sections and the order that ruff wants.
pub const IMPORTS: &[&[(&str, &[&str])]] = &[
    &[("typing", &["Annotated", "Any", "Literal", "TypeAlias"])],
    &[
        ("pydantic", &["Field", "StrictBool"]),
        ("typing_extensions", &["TypeAliasType", "deprecated"]),
    ],
    &[
        ("._checks", &["Checked", "check_strict", "checked_model"]),
        (
            "._runtime",
            &[
                "ABSENT",
                "Absent",
                "ClosedModel",
                "Exactly",
                "ExtensibleModel",
                "JsonInteger",
                "JsonNumber",
                "KeepsNulls",
                "MapModel",
                "MaybeAbsent",
                "MethodInfo",
                "NoValue",
                "NullAsDefault",
                "NullOrOmitted",
                "Omittable",
                "OneOf",
                "OpenModel",
                "ToolInfo",
                "UnknownValue",
                "When",
                "Within",
                "constant",
                "fallback",
                "reads_as",
            ],
        ),
    ],
];

/// The imports that are for the package's users too.
pub const EXPORTS: [&str; 4] = ["ABSENT", "Absent", "UnknownValue", "check_strict"];

/// The names that no type may take.
pub fn reserved() -> Vec<&'static str> {
    let imported = IMPORTS.iter().copied().flatten().flat_map(|(_, names)| *names);
    imported.copied().chain(["False", "None", "True", "METHODS", "TOOLS"]).collect()
}

const KEYWORDS: &str = "and as assert async await break class continue def del elif else except \
    finally for from global if import in is lambda nonlocal not or pass raise return try while \
    with yield";

/// An attribute would hide these from the rest of its class.
const USED_IN_CLASSES: &str = "checked_model constant dict fallback float list reads_as str";

const BASE_MODEL: &str = "construct copy from_orm json mro parse_file parse_obj parse_raw register \
    schema schema_json update_forward_refs validate model_computed_fields model_config \
    model_construct model_copy model_dump model_dump_json model_extra model_fields \
    model_fields_set model_json_schema model_parametrized_name model_post_init model_rebuild \
    model_validate model_validate_json model_validate_strings with_extra";

pub fn attribute(field: &Field) -> String {
    let is_taken =
        [KEYWORDS, USED_IN_CLASSES, BASE_MODEL].iter().any(|it| has_word(it, &field.name));
    let suffix = if is_taken { "_" } else { "" };
    format!("{}{suffix}", field.name)
}

/// The wire key that `_camel_case` in the runtime derives from an attribute.
pub fn default_alias(attribute: &str) -> String {
    let mut words = attribute.split('_');
    let mut alias = words.next().unwrap_or_default().to_owned();
    for (first, rest) in words.filter_map(|word| word.split_at_checked(1)) {
        alias += &(first.to_ascii_uppercase() + rest);
    }
    alias
}
