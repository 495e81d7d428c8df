//! The rendered workflow, run by tests/e2e/runner against the GitHub stand-in.

use std::io::Write;
use std::process::Command;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::engine::{BASE, BINARY, Engine, Registry, docker, throttling_registry};
use crate::support::event::{admin, manifest, players};
use crate::support::github::{BOT, GITHUB_TOKEN, GitHub, ORG, marker, refusal};
use crate::support::mock::{Answer, Mock};
use crate::support::project::{Project, Ran};
use crate::support::server::{Server, TOKEN};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// The fork `notes`, with the practice app's rubric.
struct Fork {
    project: Project,
    github: GitHub,
}

impl Fork {
    fn new() -> Self {
        let (project, github) = (Project::new(), GitHub::with_repos(&["notes"]));
        Ran::from(Command::new("cp").arg("-R").arg(format!("{ROOT}/examples/demo")).arg(project.path("rubric")))
            .exits(0);
        project.write("checkout/ctf-score.md", marker("ada", "notes", &["search-sqli"], 7));
        Self { project, github }
    }

    /// `registry` takes the place of GitHub's.
    fn render(&self, registry: &str, args: &[&str]) {
        let ran = Ran::from(&mut self.github.command(&self.project, &[&["workflow", "render"], args].concat()));
        self.project.write("workflow.yml", ran.exits(0).stdout.replace("ghcr.io", registry));
    }

    fn runner(&self, author: &str, pr: u64) -> Command {
        self.github.hub().now = Timestamp::now().as_second();
        let pull = json!({"number": pr, "user": {"login": author}, "head": {"sha": "c0ffee"}});
        self.project.write("event.json", json!({"pull_request": pull}).to_string());
        let mut node = Command::new("node");
        node.arg(format!("{ROOT}/tests/e2e/runner/run.js"))
            .args(["workflow.yml", "checkout"].map(|p| self.project.path(p)));
        node.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path))).env("JOB_TOKEN", GITHUB_TOKEN);
        node.env("GITHUB_API_URL", &self.github.mock.url).env("GITHUB_REPOSITORY", format!("{ORG}/notes"));
        node.env("GITHUB_EVENT_PATH", self.project.path("event.json"))
            .env("GITHUB_RUN_ID", "1")
            .env("GITHUB_ACTOR", "ada");
        node
    }

    /// Runs only the scripts, for ada's pull request 7, as if the shell steps gave these outputs.
    fn push(&self, outputs: Value) -> Ran {
        Ran::from(self.runner("ada", 7).env("SHELL_OUTPUTS", outputs.to_string()))
    }

    /// Whether a push that would solve `id` is judged.
    fn is_judged(&self, id: &str) -> bool {
        self.push(report("ada", id)).exits(0).stdout.contains("Step: Judge")
    }

    fn thread(&self, pr: u64) -> Vec<String> {
        let mut comments: Vec<_> =
            self.github.hub().comments.iter().filter(|c| c.pr == pr && c.login == BOT).cloned().collect();
        comments.sort_by_key(|comment| comment.id);
        comments.into_iter().map(|comment| comment.body).collect()
    }

    fn sync(&self, board: &Server) -> Ran {
        let mut sync = self.github.command(&self.project, &["sync", "--once"]);
        Ran::from(sync.env("SCORER_URL", &board.url).env("SCORER_TOKEN", TOKEN))
    }
}

/// The outputs of a judging that solved `id` two minutes ago.
fn report(author: &str, id: &str) -> Value {
    let at = Timestamp::now() - std::time::Duration::from_mins(2);
    let marker = json!({"author": author, "target": "notes", "solved": [id], "pr": 7, "sha": "c0ffee", "judgedAt": at});
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    write!(gzip, "## 🏆 CTF Patch Score\n\n<!-- ctf-score: {marker} -->\n").unwrap();
    json!({"judge": {"report": BASE64_STANDARD.encode(gzip.finish().unwrap())}})
}

#[test]
fn a_pull_request_ends_on_the_leaderboard() {
    let (engine, registry, fork) = (Engine::take(), Registry::start(), Fork::new());
    let board = Server::leaderboard(&fork.project);
    let (image, built) = engine.build_scorer(&fork.project, "rubric");
    built.exits(0);
    let scorer = registry.push(&image, "event/score:latest");
    fork.render(&registry.host, &["--event-url", &board.url]);
    std::fs::copy(BINARY, fork.project.path("checkout/app")).unwrap();
    let submit = |author, pr, lines: &str, fixed: &str| {
        let dockerfile = format!("FROM {BASE}\nCOPY app /app\n{lines}\nCMD /app demo --app 0.0.0.0:8080 {fixed}\n");
        fork.project.write("checkout/Dockerfile", dockerfile);
        // Even a runner that is logged in lends the build nothing.
        let ran = Ran::from(fork.runner(author, pr).env("DOCKER_CONFIG", registry.folder.path("logged-in")));
        (ran, fork.thread(pr).pop().unwrap())
    };

    let (ran, comment) = submit("ada", 7, "", "");
    ran.exits(1).says("This runner holds a private rubric");
    assert!(comment.contains("not because of your patch"), "{comment}");
    engine.remove_images();

    let (ran, comment) = submit("eve", 6, &format!("COPY --from={scorer} /opt/ctfscore /loot"), "");
    ran.exits(1).says("auth").never_says("Step: Judge");
    assert!(comment.contains("does not build"), "{comment}");

    let throttling = throttling_registry();
    let (ran, comment) = submit("eve", 6, &format!("FROM {}/base", throttling.url.trim_start_matches("http://")), "");
    assert!(comment.contains("a registry did not deliver a base image"), "{comment}{ran:?}");

    let (ran, comment) = submit("bob", 8, "", "");
    ran.exits(0).never_says("/notes/");
    assert!(comment.contains("**0 / 9** challenges patched"), "{comment}");

    let step = ["--build-image", BASE, "--build-command", "echo \"it's\" > made", "--build-arg", "A=b c"];
    fork.render(&registry.host, &[&["--event-url", &board.url], &step[..]].concat());
    let uses_step = "ARG A\nCOPY made /\nRUN [ \"$A $(cat /made)\" = \"b c it's\" ]";
    let (ran, comment) = submit("ada", 7, uses_step, "--fixed note-idor --fixed greeting-xss");
    ran.exits(0);
    assert!(comment.contains("**2 / 9** challenges patched") && comment.contains(&board.url), "{comment}");
    assert_eq!(fork.thread(7).len(), 1);

    fork.github.hub().now += 600;
    fork.sync(&board).exits(0).says("Event/notes: 2 recorded, 1 no-marker\n");
    assert_eq!(players(&board), ["ada:4"]);
}

#[test]
fn the_image_serves_by_default_and_gates_a_rubric_as_the_action_does() {
    let (engine, fork) = (Engine::take(), Fork::new());
    fork.project.write("vacuous/app.yaml", manifest("app", [("a", 1)])).write("faulty/app.yaml", "target: app");
    let (_, built) = engine.build_scorer(&fork.project, "faulty");
    // Only the older builder passes a command's exit code on.
    assert_ne!(built.says("`challenges` is missing").code, Some(0));
    engine.build_scorer(&fork.project, "vacuous").1.exits(1).says("empty-200");

    let manifest = format!("checks = \"../checks/notes\"\n{}", fork.project.read("rubric/notes.toml"));
    fork.project.write("mine/rubric/notes.toml", manifest).write("mine/checks/.keep", "");
    std::fs::rename(fork.project.path("rubric/notes"), fork.project.path("mine/checks/notes")).unwrap();
    let (image, built) = engine.build_scorer(&fork.project, "mine/rubric");
    built.exits(0);

    let action: Value = serde_saphyr::from_str(include_str!("../../.github/actions/sweep/action.yml")).unwrap();
    for (rubric, code) in [("mine/rubric", 0), ("faulty", 2), ("vacuous", 1)] {
        let mut step = Command::new("bash");
        step.args(["-ec", action["runs"]["steps"][0]["run"].as_str().unwrap()]).env("IMAGE", &image);
        Ran::from(step.env("RUBRIC_DIR", rubric).env("GITHUB_WORKSPACE", fork.project.path(""))).exits(code);
    }

    docker(&["network", "create", "--internal", "ctfscore-test-event"]);
    let run = ["run", "--network=ctfscore-test-event", "--user=65534", "--env=SCORER_TOKEN=t"];
    docker(&[&run[..], &["--detach", "--name=ctfscore-test-board", &image]].concat());
    let fetch = "for try in $(seq 100); do wget -qO- ctfscore-test-board:4000/challenges && break; sleep 0.2; done";
    assert!(docker(&[&run[..], &["--rm", BASE, "sh", "-c", fetch]].concat()).contains(r#""counts":{"notes":9}"#));
}

#[test]
fn the_cooldown_is_the_leaderboards_or_else_the_rendered_one() {
    let fork = Fork::new();
    let board = Server::leaderboard(&fork.project);
    fork.render("", &["--event-url", &board.url, "--cooldown-minutes", "1"]);
    admin(&fork.project, &["cooldown", "30"]);
    crate::engine::eventually(|| (board.json("/api/public/scoring")["cooldownMinutes"] == 30).then_some(()));
    assert!(fork.is_judged("note-idor"));
    let score = fork.thread(7);
    for _ in 0..2 {
        assert!(!fork.is_judged("search-sqli"));
        let thread = fork.thread(7);
        assert!(thread.len() == 2 && thread[0] == score[0] && thread[1].contains("On cooldown"), "{thread:?}");
    }

    // The score is two minutes old, and the notes did not start the clock again.
    let broken = Mock::new(|_| Answer::ok(r#"{"cooldownMinutes": null}"#));
    fork.render("", &["--event-url", &broken.url, "--cooldown-minutes", "30"]);
    assert!(!fork.is_judged("search-sqli"));
    fork.render("", &["--cooldown-minutes", "1"]);
    assert!(fork.is_judged("search-sqli"));
    assert_eq!(fork.thread(7).len(), 2);

    // Nothing was polled in between, and the second push undid the first one's fix.
    fork.sync(&board).exits(0).says("2 recorded");
    assert_eq!(players(&board), ["ada:5"]);
}

#[test]
fn the_bots_comment_is_found_among_look_alikes_and_beyond_the_first_page() {
    let fork = Fork::new();
    fork.render("", &["--cooldown-minutes", "30"]);
    let planted =
        marker("ada", "notes", &["search-sqli"], 7).replace(r#""pr""#, r#""judgedAt":"2999-01-01T00:00:00Z","pr""#);
    let plant = |count| (0..count).for_each(|_| _ = fork.github.hub().post("notes", 7, "github-actions", &planted));
    plant(130);
    fork.push(json!({"judge": {"fault": "app"}}));
    assert!(fork.thread(7)[0].contains("the app did not start"));
    plant(100);
    assert!(fork.is_judged("note-idor"));
    assert!(matches!(&fork.thread(7)[..], [only] if only.contains("note-idor")));
    assert!(!fork.is_judged("note-idor"));
    assert_eq!(fork.github.hub().comments.iter().filter(|comment| comment.body == planted).count(), 230);
}

#[test]
fn a_report_about_somebody_else_is_not_posted_and_a_failure_to_fold_loses_nothing() {
    let fork = Fork::new();
    fork.render("", &["--cooldown-minutes", "0"]);
    fork.push(report("eve", "note-idor")).exits(1).says("not about this pull request");
    assert_eq!(fork.thread(7), [""; 0]);
    fork.github.intercept(|_, asked| (asked.path() == "/graphql").then(|| refusal(403, "Forbidden")));
    assert!(fork.is_judged("note-idor") && fork.is_judged("note-idor"));
    assert!(fork.github.mock.asked().last().unwrap().body.contains("minimizeComment"));
}

#[test]
fn a_rate_limit_delays_a_scores_comment_and_does_not_lose_it() {
    let fork = Fork::new();
    fork.render("", &[]);
    let secondary = || refusal(403, "You have exceeded a secondary rate limit").header("Retry-After: 1");
    let spent =
        refusal(403, "API rate limit exceeded").header("X-RateLimit-Remaining: 0").header("X-RateLimit-Reset: 1");
    // From the last: the cooldown's list, the poster's list and its second try, and the comment.
    let mut answers = vec![Some(secondary()), None, Some(spent), Some(secondary())];
    fork.github.intercept(move |_, _| answers.pop()?);
    assert!(fork.is_judged("note-idor"));
    assert!(matches!(&fork.thread(7)[..], [only] if only.contains("note-idor")));
    assert_eq!(fork.github.hub().statuses, [403, 403, 200, 403, 201]);
}

#[test]
fn every_workflow_passes_actionlint() {
    let project = Project::new();
    let stock = ctfscore::rubric::Rubric::load(&ctfscore::rubric::Folder::embedded("rubric")).unwrap();
    let mut actionlint = Command::new("actionlint");
    for target in &stock.targets {
        let mut render =
            project.command(&["workflow", "render", "--org=event", "--out=.", "--target", target.name.as_str()]);
        render.args(target.boot.services.iter().map(|service| format!("--service-image={}=image", service.name)));
        Ran::from(render.args(["--build-image=tools", "--build-command=make \"all\"\n# done"])).exits(0);
        actionlint.arg(project.path(&format!("{}.ctf-score.yml", target.name)));
    }
    // Without shellcheck, actionlint passes over the shell steps in silence.
    Ran::from(Command::new("shellcheck").args(["src/boot/reaper.sh", "tools/build-static"]).current_dir(ROOT)).exits(0);
    let own = std::fs::read_dir(format!("{ROOT}/.github/workflows")).unwrap().map(|entry| entry.unwrap().path());
    Ran::from(actionlint.args(own).arg("examples/rubric-ci/gates.yml").current_dir(ROOT)).exits(0);
}
