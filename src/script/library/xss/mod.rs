//! `xss::`: whether a browser would run what a page reflects.

mod delivery;
mod javascript;
mod policy;
mod runs;
mod sinks;

pub use runs::module;
