//! Checks Model Context Protocol messages and conversations.
