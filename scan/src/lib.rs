//! Finds JSON-RPC messages in fixtures, documents and logs.
