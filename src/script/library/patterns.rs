//! `regex::`.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;
use regex::{Captures, NoExpand, Regex};
use rhai::{Dynamic, Module};

use super::guards::{items, within};
use super::native::{Context, Fallible, broken, host, misuse, stop, text_of};
use crate::script::outcome::excerpt;
use crate::script::sandbox::MAX_STRING;

const CACHED: usize = 128;

pub fn module() -> Module {
    let mut module = Module::new();
    module.set_native_fn("is_match", |ctx: Context, text: Dynamic, pattern: &str| {
        Ok(compiled(&ctx, pattern)?.is_match(&text_of(&ctx, &text)?))
    });
    module.set_native_fn("find", |ctx: Context, text: Dynamic, pattern: &str| {
        let text = text_of(&ctx, &text)?;
        let found = compiled(&ctx, pattern)?.captures(&text).map(wanted_part);
        found.ok_or_else(|| broken(&ctx, format!("nothing matches /{pattern}/ in {}", excerpt(&text))))
    });
    module.set_native_fn("find_all", |ctx: Context, text: Dynamic, pattern: &str| {
        let (text, regex) = (text_of(&ctx, &text)?, compiled(&ctx, pattern)?);
        count_matches(&ctx, &regex, &text)?;
        items(&ctx, regex.captures_iter(&text).map(wanted_part))
    });
    module.set_native_fn("replace", |ctx: Context, text: Dynamic, pattern: &str, to: &str| {
        let (text, regex) = (text_of(&ctx, &text)?, compiled(&ctx, pattern)?);
        within(&ctx, count_matches(&ctx, &regex, &text)?.saturating_mul(to.len()), MAX_STRING)?;
        Ok(regex.replace_all(&text, NoExpand(to)).into_owned())
    });
    module.set_native_fn("escape", |text: &str| Ok(regex::escape(text)));
    module
}

/// Compiling costs more than most checks do, and the levels of one family share their patterns.
pub fn compiled(ctx: &Context, pattern: &str) -> Fallible<Arc<Regex>> {
    static CACHE: LazyLock<Mutex<HashMap<String, Arc<Regex>>>> = LazyLock::new(Mutex::default);
    if let Some(regex) = CACHE.lock().get(pattern) {
        return Ok(regex.clone());
    }
    let regex = Arc::new(Regex::new(pattern).map_err(|error| misuse(ctx, error.to_string()))?);
    let mut cache = CACHE.lock();
    if cache.len() == CACHED {
        cache.clear();
    }
    cache.insert(pattern.to_owned(), regex.clone());
    Ok(regex)
}

/// One search is linear, but each of many may scan the rest of the text, so the clock is read between them.
fn count_matches(ctx: &Context, regex: &Regex, text: &str) -> Fallible<usize> {
    let host = host(ctx);
    let counted = regex.find_iter(text).try_fold(0, |count, _| host.remaining().map(|_| count + 1));
    counted.map_err(|reason| stop(ctx, reason))
}

/// The first group that took part, or else the whole match.
fn wanted_part(captures: Captures) -> String {
    captures.iter().skip(1).flatten().next().map_or(&captures[0], |group| group.as_str()).to_owned()
}
