//! Reference patches: one `<id>.patch` for each challenge, applied to a copy of the app's source.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, bail, ensure};
use tempfile::TempDir;

use crate::rubric::Target;

pub struct Patch {
    /// Its challenge's place in the catalogue.
    pub challenge: usize,
    pub path: PathBuf,
}

/// In catalogue order.
pub fn patches_in(folder: &Path, target: &Target) -> anyhow::Result<Vec<Patch>> {
    let mut patches = Vec::new();
    for entry in folder.read_dir().with_context(|| format!("cannot read {}", folder.display()))? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("patch")) {
            let id = path.file_stem().unwrap_or_default().to_string_lossy();
            patches.push(Patch { challenge: target.position(&id).with_context(|| path.display().to_string())?, path });
        }
    }
    ensure!(!patches.is_empty(), "{} holds no <id>.patch", folder.display());
    patches.sort_by_key(|patch| patch.challenge);
    Ok(patches)
}

/// A temporary copy of `source` with the patch applied.
pub fn patched_copy(source: &Path, patch: &Path) -> anyhow::Result<TempDir> {
    let copy = TempDir::with_prefix("ctfscore-")?;
    run(Command::new("cp").arg("-a").arg(source.join(".")).arg(copy.path())).context("cannot copy the source")?;
    // With no repository, git applies the paths as written, wherever the source or the copy happens to lie.
    let mut git = Command::new("git");
    git.args(["apply", "--ignore-whitespace"]).arg(patch.canonicalize()?).current_dir(copy.path());
    run(git.env("GIT_DIR", copy.path().join("no repository"))).context("the patch does not apply")?;
    Ok(copy)
}

fn run(command: &mut Command) -> anyhow::Result<()> {
    let output = command.output().with_context(|| format!("cannot run {}", command.get_program().display()))?;
    if !output.status.success() {
        bail!("{}", String::from_utf8_lossy(&output.stderr).trim().replace('\n', "; "));
    }
    Ok(())
}
