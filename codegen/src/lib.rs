//! Generates typed code from a Model Context Protocol schema.
