//! The demo, the guide and the author's tools.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use crate::support::mock::Mock;
use crate::support::project::{Project, Ran};
use crate::support::rubrics::exploit;

const GUIDE: &str = include_str!("../../docs/writing-checks.md");

fn fenced(page: &'static str, language: &str) -> impl Iterator<Item = &'static str> {
    page.split("```").skip(1).step_by(2).filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

/// Runs a line as a user would type it.
fn shell(project: &Project, line: &str) -> Ran {
    let binary = std::path::Path::new(env!("CARGO_BIN_EXE_ctfscore")).parent().unwrap();
    let path = format!("{}:{}", binary.display(), std::env::var("PATH").unwrap());
    Ran::from(Command::new("sh").args(["-c", line]).current_dir(project.path("")).env_clear().env("PATH", path))
}

#[test]
fn the_demo_shows_that_only_real_fixes_score() {
    let ran = Project::new().run(&["demo", "--no-serve"]);
    ran.exits(0).says("0 of 18    ┆ 0 of 18 ┆ 0 of 18    ┆ 18 of 18").says("0 findings in 72 runs");
}

#[test]
fn the_guide_takes_an_empty_folder_through_every_gate() {
    let project = Project::new();
    let commands: Vec<_> = fenced(GUIDE, "sh").next().unwrap().lines().collect();
    assert!(commands.len() <= 6);
    let script = commands.join(" &&\n");
    let ran = shell(&project, &script);
    ran.exits(0);
    assert_eq!(ran.stdout.matches("0 findings in 1 ").count(), 4, "{}", ran.stdout);
}

#[test]
fn every_check_in_the_guide_fails_on_the_practice_app_and_passes_on_its_fix() {
    let scripts: Vec<_> = fenced(GUIDE, "rhai").chain(fenced(include_str!("../../README.md"), "rhai")).collect();
    assert!(scripts.len() >= 3);
    for script in scripts {
        let project = Project::with_checks("", &[("a", script)]);
        for (gate, state) in [("stock", ""), ("mutants", ""), ("patched", "--fixed all")] {
            shell(&project, &format!("ctfscore verify {gate} --start 'ctfscore demo --app 127.0.0.1:$PORT {state}'"))
                .exits(0);
        }
    }
}

#[test]
fn the_yaml_tutorial_passes_only_on_the_fixed_app() {
    let rubric = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/tutorial");
    for (gate, state) in [("stock", ""), ("stock", "--gutted all"), ("patched", "--fixed all")] {
        let start = format!("ctfscore demo --app 127.0.0.1:$PORT {state}");
        shell(&Project::new(), &format!("ctfscore verify {gate} --rubric '{rubric}' --start '{start}'")).exits(0);
    }
}

#[test]
fn new_adds_to_a_target_and_overwrites_nothing() {
    let project = Project::new();
    project.run(&["new", "shop", "--health", "/ping"]).exits(0);
    project.write("rubric/shop.toml", project.read("rubric/shop.toml").trim_end().replace('\n', "\r\n"));
    project.write("rubric/shop/mine.rhai", exploit("assert(true);"));
    project.run(&["new", "shop", "mine", "--name", "Say \"hi\" \\ {points}", "--points", "3"]).exits(0);
    project.run(&["lint"]).exits(0);
    project.run(&["list"]).says("shop: 2 challenges, 4 points").says("Say \"hi\" \\ {points}").says("First check");
    assert_eq!(project.read("rubric/shop/mine.rhai"), exploit("assert(true);"));
    assert!(!project.read("rubric/shop.toml").replace("\r\n", "").contains('\n'));
    project.run(&["new", "shop", "mine"]).exits(2).says("already has");
    project.run(&["new", "../shop"]).exits(2).says("not an id");
}

#[test]
fn watch_runs_again_after_each_edit_and_outlives_a_typo() {
    let (project, app) =
        (Project::with_checks("", &[("a", exploit(r#"assert(http::get("/gone").ok);"#))]), Mock::reflecting());
    let (reader, writer) = std::io::pipe().unwrap();
    let mut command = project.command(&["run", "--watch", "--app-url", &app.url]);
    let mut child = command.stdout(writer.try_clone().unwrap()).stderr(Stdio::from(writer)).spawn().unwrap();
    drop(command);
    let mut lines = BufReader::new(reader).lines().map(Result::unwrap);
    let mut next_run = || lines.by_ref().take_while(|line| !line.starts_with("Watching")).collect::<String>();

    // In one step, so that each edit is exactly one change.
    let save =
        |script| std::fs::rename(project.write("draft", script).path("draft"), project.path("rubric/app/a.rhai"));
    let first = next_run();
    save(exploit("asert(true);")).unwrap();
    let second = next_run();
    save(exploit(r#"assert(http::get("/echo").ok);"#)).unwrap();
    let third = next_run();
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(
        first.contains("1 vulnerable") && second.contains("1 problem") && third.contains("1 patched"),
        "{first}\n{second}\n{third}"
    );
}

#[test]
fn editor_files_and_completions_cover_the_library_and_the_commands() {
    let project = Project::new();
    project.run(&["editor", "defs"]).exits(0);
    assert!(project.read("defs/http.d.rhai").contains("fn get(path: ?, options: ?) -> Response;"));
    assert!(
        project
            .read("defs/ctfscore.d.rhai")
            .contains("/// the status code.\nfn get status(response: Response) -> int;")
    );
    assert!(project.read("defs/jwt.d.rhai").starts_with("module jwt;"));
    project.run(&["completions", "bash"]).exits(0).says("--app-url").says("mutants");
}

#[test]
fn every_help_has_an_example() {
    let mut pending = vec![Vec::<String>::new()];
    while let Some(command) = pending.pop() {
        let args: Vec<_> = command.iter().map(String::as_str).chain(["--help"]).collect();
        let help = Project::new().run(&args);
        help.exits(0).says("Example");
        let listed =
            help.stdout.split("Commands:\n").nth(1).unwrap_or_default().lines().take_while(|line| !line.is_empty());
        let names = listed.filter(|line| !line.starts_with("   ")).filter_map(|line| line.split_whitespace().next());
        pending.extend(names.filter(|name| *name != "help").map(|name| [&command[..], &[name.to_owned()]].concat()));
    }
}
