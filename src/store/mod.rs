//! SQLite: how any database is opened and written, and the tables of each kind.

mod schema;
mod writer;

pub use schema::Schema;
pub use writer::{Pending, Writer};
