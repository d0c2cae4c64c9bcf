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
    /// An array's limit was set, moved or dropped.
    MaxItemsChanged = "max-items-changed",
    /// A string has another `format`, which validation ignores.
    FormatChanged = "format-changed",
    /// A value has another `default`, which validation ignores.
    DefaultChanged = "default-changed",
    /// A message changed in a way that no single edit accounts for.
    MessageChanged = "message-changed",
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
