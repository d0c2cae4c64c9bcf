//! The kinds of change. Their names are stable: reports and configurations hold them.

use std::fmt;

macro_rules! kinds {
    ($($(#[doc = $meaning:literal])+ $variant:ident = $name:literal,)+) => {
        /// What was done to the schema. Whether that breaks anyone depends on where.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Kind {
            $($(#[doc = $meaning])+ $variant,)+
        }

        impl Kind {
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)+
                }
            }
        }
    };
}

kinds! {
    /// A server no longer offers a tool.
    ToolRemoved = "tool-removed",
    /// A server offers a new tool.
    ToolAdded = "tool-added",
    /// A server no longer offers a prompt.
    PromptRemoved = "prompt-removed",
    /// A server offers a new prompt.
    PromptAdded = "prompt-added",
    /// A server no longer offers a resource template.
    TemplateRemoved = "template-removed",
    /// A server offers a new resource template.
    TemplateAdded = "template-added",
    /// A tool's output no longer has a schema.
    OutputSchemaRemoved = "output-schema-removed",
    /// A tool's output now has a schema.
    OutputSchemaAdded = "output-schema-added",
    /// A tool now requires, allows or forbids being called as a task.
    TaskSupportChanged = "task-support-changed",
    /// A request or notification is new.
    MethodAdded = "method-added",
    /// A request or notification is gone.
    MethodRemoved = "method-removed",
    /// A method travels in another way: as a request, as a notification or in `inputRequests`.
    MethodMoved = "method-moved",
    /// The other side may now send a method too.
    SenderAdded = "sender-added",
    /// One side no longer sends a method.
    SenderRemoved = "sender-removed",
    /// A request may be answered by a further type of result.
    ResultAdded = "result-added",
    /// A request is no longer answered by one of its types of result.
    ResultRemoved = "result-removed",
    /// An error code has a type of its own now.
    ErrorAdded = "error-added",
    /// An error code no longer has a type of its own.
    ErrorRemoved = "error-removed",
    /// Messages may be sent in batches.
    BatchingAdded = "batching-added",
    /// Messages may no longer be sent in batches.
    BatchingRemoved = "batching-removed",
    /// A schema without methods has a new definition.
    DefinitionAdded = "definition-added",
    /// A schema without methods lost a definition.
    DefinitionRemoved = "definition-removed",
    /// An object has a new property that must be there.
    RequiredPropertyAdded = "required-property-added",
    /// A property that had to be there is gone.
    RequiredPropertyRemoved = "required-property-removed",
    /// An optional property is required now.
    PropertyMadeRequired = "property-made-required",
    /// A required property is optional now.
    PropertyMadeOptional = "property-made-optional",
    /// An object has a new optional property.
    PropertyAdded = "property-added",
    /// An optional property is gone.
    PropertyRemoved = "property-removed",
    /// An object now rejects the properties that it does not declare.
    ObjectClosed = "object-closed",
    /// An object now accepts properties that it does not declare.
    ObjectOpened = "object-opened",
    /// A union has a new object or array among its members.
    VariantAdded = "variant-added",
    /// A union lost an object or array from its members.
    VariantRemoved = "variant-removed",
    /// A type allows all that it did, and more.
    TypeWidened = "type-widened",
    /// A type allows a part of what it did.
    TypeNarrowed = "type-narrowed",
    /// A type both gained and lost values.
    TypeChanged = "type-changed",
    /// An enumeration has new values.
    ValueAdded = "value-added",
    /// An enumeration lost values.
    ValueRemoved = "value-removed",
    /// A constant has another value.
    ValueChanged = "value-changed",
    /// A number's lower bound was set, moved or dropped.
    MinimumChanged = "minimum-changed",
    /// A number's upper bound was set, moved or dropped.
    MaximumChanged = "maximum-changed",
    /// A number's `multipleOf` was set, changed or dropped.
    MultipleOfChanged = "multiple-of-changed",
    /// A string's least length was set, moved or dropped.
    MinLengthChanged = "min-length-changed",
    /// A string's greatest length was set, moved or dropped.
    MaxLengthChanged = "max-length-changed",
    /// A string's pattern was set, changed or dropped.
    PatternChanged = "pattern-changed",
    /// An array's least length was set, moved or dropped.
    MinItemsChanged = "min-items-changed",
    /// An array's greatest length was set, moved or dropped.
    MaxItemsChanged = "max-items-changed",
    /// An array's items must now be unique, or may now repeat.
    UniqueItemsChanged = "unique-items-changed",
    /// An object's least size was set, moved or dropped.
    MinPropertiesChanged = "min-properties-changed",
    /// An object's greatest size was set, moved or dropped.
    MaxPropertiesChanged = "max-properties-changed",
    /// An object allows other names for its properties.
    PropertyNamesChanged = "property-names-changed",
    /// A pattern for the names of properties was added or removed.
    PatternPropertiesChanged = "pattern-properties-changed",
    /// A value has a new `not`, `if`, `oneOf`, `contains` or dependency to meet.
    ConditionAdded = "condition-added",
    /// A value no longer has such a condition.
    ConditionRemoved = "condition-removed",
    /// Such a condition allows other values.
    ConditionChanged = "condition-changed",
    /// A string has another `format`, which validation ignores.
    FormatChanged = "format-changed",
    /// A value has another `default`, which validation ignores.
    DefaultChanged = "default-changed",
    /// A type or property is now deprecated.
    Deprecated = "deprecated",
    /// One of a tool's behaviour hints has another value.
    HintChanged = "hint-changed",
    /// A server's description of something, or its instructions, changed.
    DescriptionChanged = "description-changed",
    /// A server no longer declares a capability.
    CapabilityRemoved = "capability-removed",
    /// A server declares a new capability.
    CapabilityAdded = "capability-added",
    /// A title, an icon or something else that no call depends on changed.
    MetadataChanged = "metadata-changed",
    /// A tool's schema is written differently and means the same.
    SchemaRewritten = "schema-rewritten",
    /// A message changed in a way that no single edit accounts for.
    MessageChanged = "message-changed",
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
