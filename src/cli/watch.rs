//! `run --watch`.

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use anstream::eprintln;
use anyhow::Context;

use super::exit::Exit;
use super::terminal::{DIM, show_error};
use crate::rubric::{Folder, Rubric};

const POLL: Duration = Duration::from_millis(200);

/// Runs `once` now and after every change. An error is shown, and waits for the edit that mends it.
pub fn forever(rubric: &Folder, once: impl Fn() -> anyhow::Result<Exit>) -> anyhow::Result<Exit> {
    rubric.disk_path().context("the built-in rubric never changes, so there is nothing to watch")?;
    loop {
        let folders: Vec<_> = Rubric::salvage(rubric).0.targets.into_iter().map(|target| target.checks).collect();
        let before = snapshot(rubric, &folders);
        if let Err(error) = once() {
            show_error(&error);
        }
        eprintln!("{DIM}Watching for changes; Ctrl-C ends it.{DIM:#}");
        while snapshot(rubric, &folders) == before {
            std::thread::sleep(POLL);
        }
        // An editor may empty the file before it writes it.
        std::thread::sleep(POLL / 4);
        eprintln!();
    }
}

/// Polling a few hundred files is cheap, and works on the mounted folders where change events do not arrive.
fn snapshot(rubric: &Folder, checks: &[Folder]) -> Vec<(PathBuf, Option<(SystemTime, u64)>)> {
    let manifests = rubric.entries().unwrap_or_default().into_iter().map(|(name, _)| name);
    let manifests = manifests.filter(|name| Rubric::is_manifest(name)).map(|name| (rubric, name));
    let scripts = checks.iter().flat_map(|folder| folder.scripts().into_iter().map(move |name| (folder, name)));
    let paths = manifests.chain(scripts).filter_map(|(folder, name)| Some(folder.disk_path()?.join(name)));
    let stamp = |path: &PathBuf| fs::metadata(path).and_then(|file| Ok((file.modified()?, file.len()))).ok();
    paths.map(|path| (stamp(&path), path)).map(|(stamp, path)| (path, stamp)).collect()
}
