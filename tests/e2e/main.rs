//! Tests that need Docker, Caddy, Node or a browser: `cargo test --test e2e`. A missing tool fails them.

#[path = "../support/mod.rs"]
mod support;
