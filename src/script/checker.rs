//! A game's checker: a script with the functions `put`, `get` and `check`.

use std::sync::Arc;

use rhai::Position;
use serde_json::Value as Json;

use super::compile::{Kind, Script};
use super::host::{Host, World};
use super::outcome::{Outcome, Site};
use super::sandbox;
use super::suite::{Loader, Modules};
use crate::net::Dialer;
use crate::rubric::{Folder, Problems};

const FUNCTIONS: [(&str, &[&str]); 3] =
    [("put", &["flag", "store"]), ("get", &["flag", "store", "state"]), ("check", &[])];

pub struct CheckerScript {
    script: Script,
    modules: Arc<Modules>,
}

impl CheckerScript {
    pub fn compile(folder: &Folder, file: &str) -> Result<Self, Problems> {
        sandbox::compiling(|| {
            let script = Script::compile(folder.read(file)?, file, Kind::Plain)?;
            let mut loader = Loader::new(folder, Vec::new());
            loader.link(&script);
            for (name, parameters) in FUNCTIONS {
                if !script.ast.iter_functions().any(|f| f.name == name && f.params.len() == parameters.len()) {
                    let message = format!("the checker has no `fn {name}({})`", parameters.join(", "));
                    loader
                        .problems
                        .push(site_of(&script, name).problem(message).hint("a checker has `put`, `get` and `check`"));
                }
            }
            Problems(loader.problems).or(Self { script, modules: Arc::new(loader.modules) })
        })
    }

    /// Calls one of the three functions, which must look at the service and assert, as a block must.
    pub fn call(
        &self,
        name: &str,
        arguments: &[Json],
        params: &Json,
        world: World,
        dialer: &Arc<Dialer>,
    ) -> (Outcome, Json) {
        let host = Host::new(world, name);
        host.dialer.get_or_init(|| dialer.clone());
        let (mut outcome, value) =
            sandbox::run_then(&self.script, &self.modules, &host, params, Some((name, arguments)));
        dialer.close_all();
        if let (None, Err(stop)) = (&outcome.failure, host.did_its_job(name)) {
            (outcome.verdict, outcome.failure) = (stop.verdict_in(outcome.reached), Some(*stop.failure));
        }
        outcome.failure.iter_mut().for_each(|failure| _ = failure.site.get_or_insert_with(|| self.site_of(name)));
        (outcome, value)
    }

    /// Where a function is defined.
    pub fn site_of(&self, name: &str) -> Site {
        site_of(&self.script, name)
    }
}

fn site_of(script: &Script, name: &str) -> Site {
    let (head, start) = (format!("fn {name}("), script.site(Position::START));
    let span = script.source.text.find(&head).map(|at| at..at + head.len() - 1);
    Site { span: span.unwrap_or(start.span), ..start }
}
