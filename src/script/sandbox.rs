//! The engine with its limits, and one run of one script in it.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, LazyLock};

use anyhow::anyhow;
use parking_lot::Mutex;
use rayon::{ThreadPool, ThreadPoolBuilder};
use rhai::{Dynamic, Engine, EvalAltResult, Module, ModuleResolver, OptimizationLevel, Position, Scope};
use serde_json::Value as Json;

use super::compile::Script;
use super::host::Host;
use super::library::{self, Fallible, Needed};
use super::outcome::{Block, Outcome, Site, Stop};
use super::suite::{Modules, module_name};
use super::{blocks, memory};
use crate::net::MAX_BODY;

pub const DISABLED: [&str; 3] = ["eval", "try", "catch"];
/// A body that is not UTF-8 can triple as it is decoded.
pub const MAX_STRING: usize = 3 * MAX_BODY;
pub const MAX_ITEMS: usize = 1 << 20;
const MAX_OPERATIONS: u64 = 10_000_000;
const MAX_MEMORY: isize = 128 << 20;
/// Bounds a chain of closures, which Rhai frees recursively, to what the stack holds.
const MAX_ALLOCATIONS: isize = 400_000;
const MAX_CALL_DEPTH: usize = 48;
const MAX_NESTING: usize = 96;
/// Room for the deepest calls times the deepest expressions. Untouched pages cost nothing.
const STACK: usize = if cfg!(debug_assertions) { 256 << 20 } else { 64 << 20 };

/// Threads that scripts may run on.
pub fn thread_pool(threads: usize) -> anyhow::Result<ThreadPool> {
    let pool = ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK).build();
    pool.map_err(|error| anyhow!("cannot start threads for scripts: {error}: see `ulimit -v`, `-d` and `-u`"))
}

/// Runs `work` where there is stack to parse the deepest script, with a thread for each core.
pub fn compiling<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    static POOL: LazyLock<ThreadPool> = LazyLock::new(|| thread_pool(0).expect("the system starts a few threads"));
    POOL.install(work)
}

/// Cheap enough to build for each script, which spares threads from waiting on each other's locks.
pub fn engine(needed: Needed) -> Engine {
    let mut engine = Engine::new_raw();
    library::register(&mut engine, needed);
    for symbol in DISABLED {
        engine.disable_symbol(symbol);
    }
    engine
        // The optimiser deletes branches before they are linted, and would delete the blocks' markers.
        .set_optimization_level(OptimizationLevel::None)
        .set_strict_variables(true)
        .set_fail_on_invalid_map_property(true)
        .set_max_operations(MAX_OPERATIONS)
        .set_max_call_levels(MAX_CALL_DEPTH)
        .set_max_expr_depths(MAX_NESTING, MAX_NESTING)
        .set_max_string_size(MAX_STRING)
        // A blob counts as an array.
        .set_max_array_size(MAX_BODY + MAX_ITEMS)
        .set_max_map_size(MAX_ITEMS);
    engine
}

/// What a native function finds behind its context's tag.
#[derive(Clone)]
pub struct Running {
    pub host: Arc<Host>,
    /// The source's name and the position of the call that failed first.
    failed_at: Arc<Mutex<Option<(String, Position)>>>,
}

impl Running {
    pub fn stop(&self, stop: Stop, source: Option<&str>, at: Position) -> Box<EvalAltResult> {
        if !self.host.is_stopped() && !at.is_none() {
            *self.failed_at.lock() = Some((source.unwrap_or_default().to_owned(), at));
        }
        self.host.latch(stop);
        EvalAltResult::ErrorTerminated(Dynamic::UNIT, at).into()
    }
}

/// The outcome, and the script's last value.
pub fn run(script: &Script, modules: &Arc<Modules>, host: &Arc<Host>, params: &Json) -> (Outcome, Json) {
    run_then(script, modules, host, params, None)
}

/// A function of a script, and its arguments.
pub type Entry<'a> = (&'a str, &'a [Json]);

/// As `run`, but an entry is called after the script's statements, and gives the value.
pub fn run_then(
    script: &Script,
    modules: &Arc<Modules>,
    host: &Arc<Host>,
    params: &Json,
    entry: Option<Entry>,
) -> (Outcome, Json) {
    let running = Running { host: host.clone(), failed_at: Arc::default() };
    let evaluate = AssertUnwindSafe(|| evaluate(script, modules, &running, params, entry));
    let result = catch_unwind(evaluate).unwrap_or_else(|_| Err("the script made the interpreter panic".into()));

    let block = host.block();
    let unfinished = script.site_of(Block::Precondition).is_some() && block != Block::Finished;
    if let Err(error) = &result {
        let (source, cause) = innermost(error, "");
        drop(running.stop(Stop::misuse(describe(cause)), Some(source), cause.position()));
    } else if unfinished {
        host.latch(Stop::misuse(format!("the check left `{}` early, by `return` or `exit`", block.name())));
    }

    let mut outcome = host.finish();
    if let Some(failure) = &mut outcome.failure {
        let in_helper = |(source, at): &(String, Position)| modules.get(source).map(|module| module.site(*at));
        let failed_at = running.failed_at.lock().take();
        let outermost = result.as_ref().err().map(|error| error.position()).filter(|at| !at.is_none());
        let in_check: Option<Site> = outermost.map(|at| script.site(at));
        (failure.site, failure.caller) = match (failed_at.as_ref().and_then(in_helper), failed_at) {
            (Some(site), _) => (Some(site), in_check),
            (None, Some((_, at))) => (Some(script.site(at)), None),
            (None, None) => (script.site_of(block), None),
        };
    }
    (outcome, result.unwrap_or_default())
}

fn evaluate(
    script: &Script,
    modules: &Arc<Modules>,
    running: &Running,
    params: &Json,
    entry: Option<Entry>,
) -> Fallible<Json> {
    let mut engine = engine(modules.values().fold(script.needs, |needs, module| needs.with(module.needs)));
    engine.set_default_tag(Dynamic::from(running.clone()));
    engine.set_module_resolver(Resolver { modules: modules.clone(), loaded: Mutex::default() });
    let (printer, debugger) = (running.host.clone(), running.host.clone());
    engine.on_print(move |text| printer.note(text)).on_debug(move |text, _, _| debugger.note(text));
    watch(&mut engine, running.host.clone());

    let params = rhai::serde::to_dynamic(params)?.into_read_only();
    let setup = rhai::serde::to_dynamic(&*running.host.world.setup)?.into_read_only();
    let running = running.clone();
    // As with the token hook, "deprecated" means only that it may change.
    #[allow(deprecated)]
    engine.on_var(move |name, local_index, context| match name {
        // A closure captures a variable by its name alone.
        _ if local_index != 0 || context.scope().contains(name) => Ok(None),
        "params" => Ok(Some(params.clone())),
        "setup" => Ok(Some(setup.clone())),
        "lane" => Ok(Some(Dynamic::from_int(running.host.world.lane as i64).into_read_only())),
        "lanes" => Ok(Some(Dynamic::from_int(running.host.world.lanes as i64).into_read_only())),
        _ => match blocks::marked_by(name).map(|block| running.host.enter(block)) {
            Some(Err(stop)) => Err(running.stop(stop, None, Position::NONE)),
            Some(Ok(())) => Ok(Some(Dynamic::UNIT)),
            None => Ok(None),
        },
    });
    let value: Dynamic = match entry {
        None => engine.eval_ast_with_scope(&mut Scope::new(), &script.ast)?,
        Some((name, arguments)) => {
            let arguments = arguments.iter().map(rhai::serde::to_dynamic).collect::<Fallible<Vec<_>>>()?;
            engine.call_fn(&mut Scope::new(), &script.ast, name, arguments)?
        }
    };
    // A script that ends in a request has no value to give.
    Ok(if value.is_variant() { Json::Null } else { super::plain::to_json(&value)? })
}

/// Ends the script once it has failed, or used up its memory or time.
fn watch(engine: &mut Engine, host: Arc<Host>) {
    let baseline = memory::balance();
    engine.on_progress(move |operations| {
        let (bytes, blocks) = memory::balance();
        if bytes.wrapping_sub(baseline.0) > MAX_MEMORY || blocks.wrapping_sub(baseline.1) > MAX_ALLOCATIONS {
            let limits = format!("{} MiB or {MAX_ALLOCATIONS} allocations", MAX_MEMORY >> 20);
            host.latch(Stop::misuse(format!("the script holds more than {limits}")));
        }
        if let Some(Err(stop)) = (operations % 64 == 0).then(|| host.remaining()) {
            host.latch(stop);
        }
        host.is_stopped().then_some(Dynamic::UNIT)
    });
}

fn innermost<'a>(error: &'a EvalAltResult, source: &'a str) -> (&'a str, &'a EvalAltResult) {
    match error {
        EvalAltResult::ErrorInFunctionCall(_, called, inner, _) => {
            innermost(inner, if called.is_empty() { source } else { called })
        }
        EvalAltResult::ErrorInModule(name, inner, _) => innermost(inner, name),
        _ => (source, error),
    }
}

fn describe(error: &EvalAltResult) -> String {
    let text = error.to_string();
    let text = text.strip_suffix(&format!(" ({})", error.position())).unwrap_or(&text);
    text[..text.floor_char_boundary(400)].to_owned()
}

/// Evaluates modules afresh for each run, so that no state passes between checks.
struct Resolver {
    modules: Arc<Modules>,
    loaded: Mutex<HashMap<String, Arc<Module>>>,
}

impl ModuleResolver for Resolver {
    fn resolve(&self, engine: &Engine, _: Option<&str>, path: &str, at: Position) -> Fallible<Arc<Module>> {
        let name = module_name(path);
        if let Some(module) = self.loaded.lock().get(name) {
            return Ok(module.clone());
        }
        let script = self.modules.get(name).ok_or_else(|| EvalAltResult::ErrorModuleNotFound(path.to_owned(), at))?;
        let module = Module::eval_ast_as_new(Scope::new(), &script.ast, engine)
            .map_err(|error| EvalAltResult::ErrorInModule(name.to_owned(), error, at))?;
        Ok(self.loaded.lock().entry(name.to_owned()).or_insert(Arc::new(module)).clone())
    }
}
