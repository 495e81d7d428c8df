//! A script's value as JSON.

use rhai::{Array, Dynamic, Map};
use serde_json::Value as Json;

const MAX_DEPTH: usize = 128;

/// Refuses what Rhai would write as a type's name, or follow for ever: a closure can hold itself.
pub fn to_json(value: &Dynamic) -> Result<Json, String> {
    check(value, 0)?;
    serde_json::to_value(value).map_err(|error| error.to_string())
}

fn check(value: &Dynamic, depth: usize) -> Result<(), String> {
    if depth > MAX_DEPTH {
        return Err(format!("a value is nested more than {MAX_DEPTH} deep"));
    }
    if value.is_variant() || value.is_fnptr() {
        return Err("a response, session, range or closure is not plain data".to_owned());
    }
    match (value.read_lock::<Array>(), value.read_lock::<Map>()) {
        (Some(items), _) => items.iter().try_for_each(|item| check(item, depth + 1)),
        (_, Some(map)) => map.values().try_for_each(|item| check(item, depth + 1)),
        _ => Ok(()),
    }
}
