//! Talks to running Model Context Protocol servers.
