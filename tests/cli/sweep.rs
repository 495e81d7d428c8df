//! `sweep` catches free points, and never reports a zero that it did not measure.

use serde_json::{Value, json};

use crate::support::project::{Project, Ran};
use crate::support::rubrics::{HEALTHY, exploit};

fn sound(path: &str) -> String {
    format!(
        r#"precondition {{ assert_contains(http::get("{path}"), "real data"); }}
           exploit {{ assert_missing(http::get("{path}?attack"), "secret"); }}"#
    )
}

fn sweep(project: &Project, args: &[&str]) -> Ran {
    project.run(&[&["sweep", "--json", "out.json"], args].concat())
}

#[test]
fn the_shipped_rubrics_sweep_clean() {
    let example = |name| format!("{}/examples/{name}", env!("CARGO_MANIFEST_DIR"));
    for rubric in ["builtin".to_owned(), example("demo"), example("tutorial"), example("source/rubric")] {
        Project::new().run(&["lint", "--rubric", &rubric]).exits(0);
        Project::new().run(&["sweep", "--rubric", &rubric]).exits(0).says("0 findings");
    }
}

#[test]
fn each_personality_catches_its_own_kind_of_vacuous_check() {
    let kinds = [
        ("empty-200", r#"res.text == "{}""#),
        ("not-found", "res.status == 404"),
        ("server-error", "res.status >= 500"),
        ("unauthorized", "res.status == 401"),
        ("forbidden", "res.status == 403"),
        ("login-redirect", "res.status == 302"),
        ("html-shell", r#"res.ok && "<html" in res.text"#),
        ("echo", r#""<my payload>" in res.text"#),
    ];
    let script = |name, holds| {
        exploit(&format!(r#"let res = http::post("/{name}", #{{ form: #{{ q: "<my payload>" }} }}); assert({holds});"#))
    };
    let project = Project::with_checks("", &kinds.map(|(name, holds)| (name, script(name, holds))));
    sweep(&project, &[]).exits(1).says("8 findings").says("`echo` passes against a useless app, under echo");
    assert_eq!(project.results().len(), 8);
    for (result, (name, _)) in project.results().iter().zip(kinds) {
        let paths: Vec<_> = result["paths"].as_array().unwrap().iter().map(Value::to_string).collect();
        let expected = json!({
            "targetName": "app", "personality": name, "total": 8, "vacuous": [name], "requests": 8,
            "paths": result["paths"], "aborted": false,
        });
        assert_eq!((result, paths.len()), (&expected, 8));
    }
    sweep(&project, &["--personality", "echo", "--personality", "not-found"]).exits(1).says("2 findings");
}

#[test]
fn a_pass_without_a_request_is_named_as_such() {
    let project = Project::with_checks("", &[("a", exploit(r#"assert(http::get("/health").ok);"#))]);
    sweep(&project, &[]).exits(1).says("`a` passes without any request");
}

#[test]
fn a_target_stuck_at_a_login_is_not_measured_until_it_has_a_handshake() {
    let logs_in =
        |path| format!("let sid = {{ http::post(\"/auth/login\"); http::jar().cookie(\"sid\") }};\n{}", sound(path));
    let checks = [("a", logs_in("/a")), ("b", logs_in("/b"))];
    sweep(&Project::with_checks("", &checks), &[]).exits(3).says("reached only one path, /auth/login,");

    let project = Project::with_checks("[[handshake]]\npath = \"/auth/login\"\ncookies = [\"sid=stub\"]", &checks);
    sweep(&project, &[]).exits(0);
    assert_eq!((&project.results()[0]["paths"], &project.results()[0]["requests"]), (&json!(["/a", "/b"]), &json!(2)));

    let no_cookie = Project::with_checks("one_path = true\n[[handshake]]\npath = \"/auth/login\"", &checks);
    sweep(&no_cookie, &[]).exits(3).says("`a` never got past health and the handshake");
}

#[test]
fn one_path_excuses_a_single_endpoint_api() {
    let checks = [("a", sound("/graphql")), ("b", sound("/graphql"))];
    sweep(&Project::with_checks("", &checks), &[]).exits(3);
    sweep(&Project::with_checks("one_path = true", &checks), &[]).exits(0);
}

#[test]
fn a_handshake_route_is_degraded_for_the_challenge_that_tests_it() {
    let script = exploit(r#"assert(!http::post("/login").ok);"#);
    let project =
        Project::with_checks("[[handshake]]\npath = \"/login\"", &[("a\nfeature = [\"POST /login\"]", script)]);
    sweep(&project, &[]).exits(1).says("under not-found, server-error");
}

#[test]
fn a_missing_health_path_is_refused() {
    let project = Project::with_checks("", &[("a", sound("/a"))]);
    project.write("rubric/app.toml", project.read("rubric/app.toml").replace("health = \"/health\"", ""));
    sweep(&project, &[]).exits(2).says("`health` is missing");
}

#[test]
fn script_errors_and_timeouts_are_not_measured_and_win_over_findings() {
    let vacuous = ("free", exploit(r#"assert_missing(http::get("/free"), "secret");"#));
    let faulty = ("a", exploit(r#"assert(http::get("/a").headers("x")[0] == "");"#));
    sweep(&Project::with_checks("", &[vacuous, faulty]), &[]).exits(3).says("has a script error").says("1 finding");

    let sleeper = Project::with_checks("", &[("a", format!("sleep(3600000);\n{}", sound("/a")))]);
    sweep(&sleeper, &[]).exits(3).says("`a` timed out");
    assert_eq!(sleeper.results()[0]["aborted"], true);
    sweep(&sleeper, &["--safety-ms", "4000000"]).exits(0);
}

#[test]
fn setup_is_skipped_for_stand_ins_and_the_checkout_is_empty() {
    let script = format!("{HEALTHY} exploit {{ assert(!checkout::exists(setup.file)); }}");
    let project = Project::with_checks("setup = \"setup.rhai\"\n[stand_in]\nfile = \"key.pem\"", &[("a", script)]);
    project.write("rubric/app/setup.rhai", "throw \"never run\";").write("key.pem", "");
    sweep(&project, &[]).exits(1).says("passes against a useless app");
    assert_eq!(project.results()[0]["paths"], json!(["checkout:key.pem"]));
}

#[test]
fn yaml_targets_are_swept_too() {
    let yaml = "target: app\nchallenges:\n  - id: a\n    name: A\n    probes:\n      \
                - { request: { method: GET, path: /a }, expect: { status: 200, bodyMissing: secret } }\n";
    sweep(Project::new().write("rubric/app.yaml", yaml), &[]).exits(1).says("under empty-200, html-shell, echo");
}

#[test]
fn ci_gets_junit_annotations_and_a_summary() {
    let message = r#"let res = http::get("/b"); throw "<50%>\n::warning::x\x01";"#;
    let project = Project::with_checks(
        "",
        &[("good", sound("/g")), ("free", exploit(r#"assert(http::get("/a").ok);"#)), ("bad", exploit(message))],
    );
    let mut command = project.command(&["sweep", "--junit", "reports/sweep.xml"]);
    command.env("GITHUB_ACTIONS", "true").env("GITHUB_STEP_SUMMARY", "summary.md");
    let ran = Ran::from(command.env("GITHUB_WORKSPACE", project.path("rubric")));
    ran.exits(3).says("::error file=app/free.rhai,line=2,title=ctfscore sweep%3A finding::`free` passes");
    ran.says("<50%25> ::warning::x %0A");
    assert!(ran.stdout.lines().all(|line| !line.trim_start().starts_with("::warning")), "{}", ran.stdout);
    assert!(project.read("summary.md").contains("| finding | rubric/app/free.rhai:2 |"));

    let xml = project.read("reports/sweep.xml");
    assert!(xml.contains(r#"<testsuite name="app" tests="3" failures="1" errors="1">"#), "{xml}");
    assert!(xml.contains("&lt;50%&gt; ::warning::x ") && !xml.contains('\u{1}'), "{xml}");
}
