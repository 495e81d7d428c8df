//! Tests through the binary that need only Rust.

#[path = "../support/mod.rs"]
mod support;
