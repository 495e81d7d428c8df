//! What a run looks like to people and to other programs.

mod marker;

pub use marker::{BadMarker, MAX_MARKER, Marker};
