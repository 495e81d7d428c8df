//! The manifest's `[boot]` section.

use std::collections::BTreeMap;

use super::{Fields, Id};

#[derive(Debug, Default)]
pub struct Boot {
    pub required: bool,
    pub port: Option<u16>,
    pub needs_build: bool,
    pub memory_mb: Option<u32>,
    pub env: BTreeMap<String, String>,
    pub services: Vec<Service>,
}

/// A container beside the app, such as its database.
#[derive(Debug)]
pub struct Service {
    pub name: Id,
    pub image: String,
    pub env: BTreeMap<String, String>,
}

impl Boot {
    pub(super) fn read(fields: &mut Fields) -> Option<Self> {
        Some(Self {
            required: fields.flag("required"),
            port: fields.optional("port", "the port that the app listens on"),
            needs_build: fields.flag("needs_build"),
            memory_mb: fields.optional("memory_mb", "the app's memory cap in MiB"),
            env: environment(fields),
            services: fields.tables("service", |fields| {
                let name = fields.required("name", "the host name that the app knows it by");
                let image = fields.required("image", "a Docker image");
                let env = environment(fields);
                Some(Service { name: name?, image: image?, env })
            }),
        })
    }
}

fn environment(fields: &mut Fields) -> BTreeMap<String, String> {
    fields.optional("env", r#"a table of strings, such as { PORT = "80" }"#).unwrap_or_default()
}
