//! A target with all its scripts compiled and linted.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use rayon::prelude::*;
use serde_json::Value as Json;

use super::compile::{Kind, Script};
use super::host::{Host, World};
use super::lint::{self, Import};
use super::outcome::Outcome;
use super::{probes, sandbox};
use crate::rubric::{Folder, Problem, Problems, ScriptRef, Target, Test};

/// Helper modules, by the name under which [`module_name`] files them.
pub type Modules = HashMap<String, Script>;

pub fn module_name(path: &str) -> &str {
    path.trim_start_matches("./").trim_end_matches(".rhai")
}

pub struct Suite<'a> {
    pub target: &'a Target,
    checks: HashMap<&'a str, Script>,
    setup: Option<Script>,
    modules: Arc<Modules>,
}

impl<'a> Suite<'a> {
    pub fn compile(target: &'a Target) -> Result<Self, Problems> {
        let mut files = BTreeMap::new();
        for challenge in &target.challenges {
            if let Test::Script { script, .. } = &challenge.test {
                files.entry(&*script.file).or_insert(script);
            }
        }
        let wanted = files.into_values().map(|script| (script, Kind::Check));
        let wanted: Vec<_> = wanted.chain(target.setup.iter().map(|script| (script, Kind::Plain))).collect();
        sandbox::compiling(|| Self::compile_all(target, &wanted))
    }

    fn compile_all(target: &'a Target, wanted: &[(&'a ScriptRef, Kind)]) -> Result<Self, Problems> {
        let load = |&(named, kind): &(&'a ScriptRef, Kind)| {
            let source = target.checks.read(&named.file).map_err(|problem| missing(target, named, problem))?;
            let script = Script::compile(source, &named.file, kind)?;
            Ok((named, kind, lint::imports(&script.ast), script))
        };
        let (scripts, problems): (Vec<_>, Vec<Problem>) = wanted
            .par_iter()
            .map(load)
            .partition_map(|loaded| loaded.map_or_else(rayon::iter::Either::Right, rayon::iter::Either::Left));

        let mut loader = Loader::new(&target.checks, problems);
        for (_, _, imports, script) in &scripts {
            loader.load_imports(script, imports);
        }
        let Loader { modules, mut problems, .. } = loader;
        let module = |path: &str| modules.get(module_name(path));
        problems.par_extend(
            scripts.par_iter().flat_map_iter(|(_, _, imports, script)| lint::unknown_names(script, imports, module)),
        );

        let mut suite = Self { target, checks: HashMap::new(), setup: None, modules: Arc::new(modules) };
        for (named, kind, _, script) in scripts {
            match kind {
                Kind::Check => drop(suite.checks.insert(&named.file, script)),
                Kind::Plain => suite.setup = Some(script),
            }
        }
        Problems(problems).or(suite)
    }

    /// Runs the check of the challenge at this place in the catalogue.
    pub fn check(&self, index: usize, world: World) -> Outcome {
        let challenge = &self.target.challenges[index];
        let host = Host::new(world, challenge.id.as_str());
        match &challenge.test {
            Test::Script { script, params } => {
                sandbox::run(&self.checks[&*script.file], &self.modules, &host, params).0
            }
            Test::Probes(list) => probes::run(&host, list, &self.target.manifest),
        }
    }

    /// Runs the setup script, if there is one, for the value that checks see as `setup`.
    pub fn set_up(&self, world: World) -> Result<Json, Box<Outcome>> {
        let nothing = Json::Object(Default::default());
        let Some(script) = &self.setup else { return Ok(nothing) };
        match sandbox::run(script, &self.modules, &Host::new(world, "<setup>"), &nothing) {
            (outcome, _) if outcome.failure.is_some() => Err(Box::new(outcome)),
            (_, Json::Null) => Ok(nothing),
            (_, value) => Ok(value),
        }
    }

    /// Every script that a challenge, the setup or an import names.
    pub fn files(&self) -> impl Iterator<Item = &std::path::Path> {
        self.checks.values().chain(&self.setup).chain(self.modules.values()).map(|script| &*script.source.path)
    }

    /// Where a challenge's `exploit` block stands, or else its manifest entry.
    pub fn site_of(&self, index: usize) -> super::Site {
        let challenge = &self.target.challenges[index];
        let in_script = match &challenge.test {
            Test::Script { script, .. } => self.checks[&*script.file].site_of(super::Block::Exploit),
            Test::Probes(_) => None,
        };
        in_script.unwrap_or_else(|| super::Site { source: self.target.manifest.clone(), span: challenge.span.clone() })
    }
}

/// Points at the manifest when a script is not there at all.
fn missing(target: &Target, named: &ScriptRef, problem: Problem) -> Problem {
    if target.checks.holds(&named.file) {
        return problem;
    }
    let message = format!("the script {} is missing", problem.path().display());
    let problem = Problem::new(&target.manifest, named.span.clone(), message).key(named.key);
    let problem = problem.hint("create it, or name another with `check`");
    match crate::rubric::nearest(&named.file, target.checks.scripts().iter().map(String::as_str)) {
        Some(near) => problem.hint(format!("did you mean `{near}`?")),
        None => problem,
    }
}

/// Follows imports depth first, so that each module is linted once those it needs are there.
pub(super) struct Loader<'a> {
    folder: &'a Folder,
    pub modules: Modules,
    failed: Vec<String>,
    open: Vec<String>,
    pub problems: Vec<Problem>,
}

impl<'a> Loader<'a> {
    const MAX_DEPTH: usize = 16;

    pub fn new(folder: &'a Folder, problems: Vec<Problem>) -> Self {
        Self { folder, modules: Modules::new(), failed: Vec::new(), open: Vec::new(), problems }
    }

    /// Loads what a script imports, and lints its calls.
    pub fn link(&mut self, script: &Script) {
        let imports = lint::imports(&script.ast);
        self.load_imports(script, &imports);
        self.problems.extend(lint::unknown_names(script, &imports, |path| self.modules.get(module_name(path))));
    }

    fn load_imports(&mut self, script: &Script, imports: &[Import]) {
        for import in imports {
            let at = |message: String| script.site(import.at).problem(message);
            let result = match import.path.as_deref().map(module_name) {
                None => Err(at("an import's path must be a plain string".to_owned())),
                Some(name) if self.modules.contains_key(name) || self.failed.iter().any(|bad| bad == name) => Ok(()),
                Some(name) if self.open.iter().any(|open| open == name) => Err(at(format!("`{name}` imports itself"))),
                Some(_) if self.open.len() == Self::MAX_DEPTH => Err(at("imports are nested too deeply".to_owned())),
                Some(name) => self.load(name, at),
            };
            self.problems.extend(result.err());
        }
    }

    fn load(&mut self, name: &str, at: impl Fn(String) -> Problem) -> Result<(), Problem> {
        let standard = Folder::embedded("stdlib");
        let (folder, stem) = name.strip_prefix("std/").map_or((self.folder, name), |stem| (&standard, stem));
        let file = format!("{stem}.rhai");
        if !folder.holds(&file) {
            let standard = standard.scripts().into_iter().map(|file| format!("std/{file}"));
            let known: Vec<_> = standard.chain(self.folder.scripts()).collect();
            return Err(at(format!("cannot import `{name}`: imports come from `std/` and the target's own folder"))
                .suggest(name, known.iter().map(|file| module_name(file))));
        }
        let script = folder.read(&file).and_then(|source| Script::compile(source, name, Kind::Plain));
        let script = script.inspect_err(|_| self.failed.push(name.to_owned()))?;
        self.open.push(name.to_owned());
        self.link(&script);
        self.open.pop();
        self.modules.insert(name.to_owned(), script);
        Ok(())
    }
}
