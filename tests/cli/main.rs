//! Tests through the binary that need only Rust.

#[path = "../support/mod.rs"]
mod support;

mod admin;
mod admin_files;
mod classroom;
mod reference;
mod sandbox;
mod serve;
mod serve_faults;
