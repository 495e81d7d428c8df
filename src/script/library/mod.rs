//! The native functions of `docs/reference.md`, one family to a file.

mod assertions;
mod callback;
mod checkout;
mod codec;
mod guards;
mod hash;
mod http;
mod native;
mod options;
mod patterns;
mod random;
mod registry;
mod response;

pub use native::Fallible;
pub use registry::{module_names, modules, register};
