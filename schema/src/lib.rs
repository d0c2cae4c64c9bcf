//! The revisions of the Model Context Protocol, and one model for any of its schemas.
