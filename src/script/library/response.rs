//! A response, as scripts see it.

use std::sync::{Arc, OnceLock};

use rhai::{Array, Dynamic, ImmutableString, Module};
use serde_json::Value as Json;

use super::native::{Context, Fallible, broken, misuse};
use crate::net::Response;
use crate::script::outcome::excerpt;

/// Behind an `Arc`, because Rhai copies arguments deeply and measures them on every method call.
#[derive(Clone)]
pub struct Answer(Arc<Decoded>);

struct Decoded {
    response: Arc<Response>,
    text: OnceLock<ImmutableString>,
    json: OnceLock<Option<Json>>,
}

impl Answer {
    pub fn new(response: Arc<Response>) -> Self {
        Self(Arc::new(Decoded { response, text: OnceLock::new(), json: OnceLock::new() }))
    }

    pub fn response(&self) -> &Response {
        &self.0.response
    }

    pub fn text(&self) -> ImmutableString {
        self.0.text.get_or_init(|| self.response().text().as_ref().into()).clone()
    }

    fn at(&self, ctx: &Context, pointer: &str) -> Fallible<Option<&Json>> {
        if !pointer.is_empty() && !pointer.starts_with('/') {
            return Err(misuse(ctx, format!("{pointer:?} is not a JSON pointer: write \"/{pointer}\"")));
        }
        if self.0.json.get().is_none() {
            let json = super::json::read(ctx, self.text().trim_start_matches('\u{feff}').as_bytes())?;
            self.0.json.get_or_init(|| json.ok());
        }
        Ok(self.0.json.get().and_then(|json| json.as_ref()?.pointer(pointer)))
    }

    fn json(&self, ctx: &Context, pointer: &str) -> Fallible<Dynamic> {
        let value = self.at(ctx, pointer)?.ok_or_else(|| {
            let (status, body) = (self.response().status, excerpt(&self.text()));
            broken(ctx, format!("no JSON value at {pointer:?} in the {status} answer {body}"))
        })?;
        rhai::serde::to_dynamic(value)
    }
}

pub fn register(module: &mut Module) {
    module.set_custom_type::<Answer>("Response");
    module.set_getter_fn("status", |answer: &mut Answer| Ok(i64::from(answer.response().status)));
    module.set_getter_fn("ok", |answer: &mut Answer| Ok((200..300).contains(&answer.response().status)));
    module.set_getter_fn("text", |answer: &mut Answer| Ok(answer.text()));
    module.set_getter_fn("bytes", |answer: &mut Answer| Ok(answer.response().body.clone()));
    module.set_getter_fn("ms", |answer: &mut Answer| Ok(answer.response().elapsed.as_millis() as i64));
    module.set_native_fn("header", |ctx: Context, answer: Answer, name: &str| {
        let response = answer.response();
        let value = response.header(name).map(String::from);
        value.ok_or_else(|| broken(&ctx, format!("the {} answer has no `{name}` header", response.status)))
    });
    module.set_native_fn("headers", |answer: Answer, name: &str| {
        Ok(answer.response().header_values(name).map(|value| value.into_owned().into()).collect::<Array>())
    });
    module.set_native_fn("has_header", |answer: Answer, name: &str| Ok(answer.response().header(name).is_some()));
    module.set_native_fn("json", |ctx: Context, answer: Answer| answer.json(&ctx, ""));
    module.set_native_fn("json", |ctx: Context, answer: Answer, pointer: &str| answer.json(&ctx, pointer));
    module.set_native_fn("has", |ctx: Context, answer: Answer, pointer: &str| Ok(answer.at(&ctx, pointer)?.is_some()));
}
