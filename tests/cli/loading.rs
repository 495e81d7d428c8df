//! A faulty rubric is refused whole, with every problem at its line, before any request.

use crate::support::mock::Mock;
use crate::support::project::Project;
use crate::support::rubrics::{HEALTHY, exploit};

const GOOD: &str = r#"assert_status(http::get("/echo"), 200);"#;

#[test]
fn every_problem_is_reported_in_one_pass_before_any_request() {
    let project = Project::new();
    let manifest = "target = \"other\"\nparalel = 2\n\
        [[challenge]]\nid = \"Bad_Id\"\nname = \"x\"\n\
        [[challenge]]\nid = \"a\"\nname = \"x\"\npoints = 0\nschedule = \"first\"\nfeature = [\"/a\"]\n\
        [[challenge]]\nid = \"a\"\nname = \"\"\n\
        [[challenge]]\nid = \"b\"\nname = \"x\"\ncheck = \"../b.rhai\"\n\
        [[challenge]]\nid = \"idor\"\nname = \"x\"\n";
    project.write("rubric/app.toml", manifest).write("rubric/app/a.rhai", exploit("asert(true);"));
    project.write("rubric/app/idro.rhai", exploit(GOOD));
    project.write("rubric/app.yaml", "target: app\nchallenges: []\n").write("rubric/broken.toml", "target = \n");
    let app = Mock::reflecting();
    let ran = project.against(&app, &["run", "--target", "app"]);
    ran.exits(2).says("15 problems");
    for (message, place) in [
        ("target `other` does not match the file's name", "app.toml:1:10"),
        ("`health` is missing", "app.toml:1:1"),
        ("did you mean `parallel`?", "app.toml:2:1"),
        ("\"Bad_Id\" is not an id", "app.toml:4:6"),
        ("bad `points`", "app.toml:9:10"),
        ("unknown variant `first`", "app.toml:10:12"),
        ("is not a method and a path", "app.toml:11:11"),
        ("duplicate id `a`", "app.toml:13:6"),
        ("`name` is empty", "app.toml:14:8"),
        ("outside the checks folder", "app.toml:18:9"),
        ("did you mean `idro.rhai`?", "app.toml:20:6"),
        ("`challenges` is empty", "app.yaml:2:13"),
        ("target `app` is defined twice", "app.yaml:1:1"),
        ("not valid TOML", "broken.toml:1:10"),
        ("did you mean `assert`?", "a.rhai:3:1"),
    ] {
        let problem = ran.stderr.split("\n\n").find(|problem| problem.contains(message));
        assert!(problem.is_some_and(|problem| problem.contains(place)), "{message} at {place}:\n{}", ran.stderr);
    }
    assert!(app.untouched());
}

#[test]
fn a_script_is_linted_at_load() {
    let holds = format!("{{ {GOOD} }}");
    let cases = [
        (format!("exploit {holds}"), "no `precondition` block"),
        (HEALTHY.to_owned(), "no `exploit` block"),
        (String::new(), "no `precondition` block"),
        (format!("exploit {holds} {HEALTHY}"), "`precondition` after `exploit`"),
        (format!("{HEALTHY} exploit {holds} exploit {holds}"), "a second `exploit`"),
        (format!("if false {{ {HEALTHY} }} exploit {holds}"), "must stand at the top level"),
        (format!("fn hide() {{ {HEALTHY} }} exploit {holds}"), "must stand at the top level"),
        (format!("let x = {HEALTHY} exploit {holds}"), "not a whole block"),
        (format!("{HEALTHY} exploit {{ {GOOD}"), "not a whole block"),
        (format!("{HEALTHY} exploit {holds} {GOOD}"), "a statement outside the blocks"),
        (format!("{HEALTHY} exploit {holds} /* open"), "comment"),
        (exploit("let secret = 1; print(secrte);"), "did you mean `secret`?"),
        (exploit(r#"if false { http::gte("/"); }"#), "unknown function `http::gte`"),
        (exploit(r#"http::get("/").jsno("/a");"#), "did you mean `json`?"),
        (exploit(r#"import "std/jwt" as jwt; print(jwt::KEY);"#), "unknown variable `jwt::KEY`"),
        (exploit("let path = 1; fn f() { global::path }"), "unknown variable `global::path`"),
        (exploit("assert_eq(1);"), "it takes 2 or 3"),
        (exploit(r#"htpp::get("/");"#), "did you mean `http`?"),
        (exploit(r#"import "std/jwt" as jwt; jwt::sing(#{}, "k");"#), "did you mean `sign`?"),
        (exploit(r#"import "std/jtw" as jwt;"#), "did you mean `std/jwt`?"),
        (exploit(r#"let name = "x"; import name as m;"#), "must be a plain string"),
        (exploit(r#"eval("1");"#), "`eval` is not available"),
        (exploit("try { assert(false); } catch { }"), "`try` is not available"),
        (exploit("let x = null;"), "Rhai writes it as `()`"),
        (exploit(&format!("let x = {}1{};", "(".repeat(5000), ")".repeat(5000))), "complexity"),
    ];
    for (script, message) in cases {
        Project::with_checks("", &[("a", &script)]).run(&["lint"]).exits(2).says(message).says("rubric/app/a.rhai:");
    }
}

#[test]
fn imports_stay_inside_the_targets_folder() {
    let project = Project::with_checks("", &[("a", "")]);
    project.write("outside.rhai", "fn f() { 1 }").write("rubric/app/one.rhai", r#"import "two" as two;"#);
    project.write("rubric/app/two.rhai", r#"import "one" as one;"#);
    std::os::unix::fs::symlink(project.path("outside.rhai"), project.path("rubric/app/link.rhai")).unwrap();
    let absolute = project.path("outside").display().to_string();
    for path in ["../../outside", "link", &absolute, "std/../rubric/vampi", "one"] {
        project.write("rubric/app/a.rhai", format!("import {path:?} as m;\n{}", exploit(GOOD)));
        project.run(&["lint"]).exits(2).says(if path == "one" { "imports itself" } else { "cannot import" });
    }
}

#[test]
fn lint_reports_a_script_that_nothing_uses() {
    let project = Project::with_checks("", &[("a", format!("import \"lib/used\" as used;\n{}", exploit(GOOD)))]);
    project.write("rubric/app/lib/used.rhai", "fn f() { 1 }");
    project.run(&["lint"]).exits(0).says("1 target, 1 challenge: no problems");
    project.write("rubric/app/lib/old.rhai", "");
    project.run(&["lint"]).exits(1).says("rubric/app/lib/old.rhai: no challenge uses this script");
}

#[test]
fn files_as_windows_saves_them_give_the_same_result() {
    let script = exploit("assert_eq(http::post(\"/echo\", #{ body: `a\nb` }).json(\"/body\"), \"a\\nb\");");
    let yaml = "target: site\nchallenges:\n  - id: é\n".replace('é', "a\n    name: Café\n    probes:")
        + "      - { request: { method: GET, path: /echo }, expect: { status: 200 } }\n";
    let encodings: [fn(&str) -> Vec<u8>; 3] = [
        |text| text.replace('\n', "\r").into_bytes(),
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    for encode in encodings {
        let project = Project::with_checks("", &[("a", &script)]);
        project.write("rubric/site.YML", &yaml);
        for file in ["rubric/app.toml", "rubric/app/a.rhai", "rubric/site.YML"] {
            project.write(file, encode(&project.read(file)));
        }
        project.against(&Mock::reflecting(), &["run", "--target", "app"]).exits(0);
        project.run(&["list"]).exits(0).says("Café");
    }
    let project = Project::new();
    project
        .write("rubric/app.toml", b"target = \"app\"\n# caf\xe9\n")
        .run(&["list"])
        .exits(2)
        .says("app.toml:2")
        .says("UTF-8");
}

#[test]
fn a_no_break_space_is_named() {
    Project::new().write("rubric/app.toml", "target\u{a0}= \"app\"").run(&["lint"]).exits(2).says("no-break space");
}

#[test]
fn yaml_problems_name_their_line() {
    let probe = |text: &str| format!("target: app\nchallenges:\n  - id: a\n    name: A\n    probes:\n      - {text}\n");
    for (text, message) in [
        ("{ request: { method: GET, path: a }, expect: { status: 200 } }", "does not start with `/`"),
        ("{ request: { method: GET, path: /a }, expect: { status: [300, 200] } }", "bad `status`"),
        ("{ request: { method: GET, path: /a }, expect: { status: 200, bodymissing: a } }", "`bodyMissing`?"),
        ("{ request: { method: GET, path: /a }, expect: { status: 200, bodyIncludes: '' } }", "is empty"),
        ("{ request: { method: FETCH, path: /a }, expect: { status: 200 } }", "unknown method"),
        ("{ request: { method: GET, path: /a } }", "`expect` is missing"),
        ("{ request: { method: GET, method: PUT } }", "duplicate"),
    ] {
        Project::new().write("rubric/app.yaml", probe(text)).run(&["lint"]).exits(2).says(message).says("app.yaml:6:");
    }
}

#[test]
fn one_yaml_anchor_may_serve_many_probes() {
    let mut yaml = "target: app\nchallenges:\n  - { id: first, name: no, probes: &same [\n".to_owned();
    yaml += "      { request: { method: GET, path: /a }, expect: { status: 200 } } ] }\n";
    yaml.extend((0..500).map(|n| format!("  - {{ id: c{n}, name: no, probes: *same }}\n")));
    Project::new().write("rubric/app.yaml", yaml).run(&["lint"]).exits(0).says("501 challenges");
}

#[test]
fn the_rubric_is_the_flag_then_the_variable_then_the_local_folder() {
    let project = Project::new();
    project.run(&["list"]).exits(2).says("cannot read the rubric");
    let with_variable =
        |args: &[&str]| crate::support::project::Ran::from(project.command(args).env("RUBRIC_DIR", "builtin"));
    with_variable(&["list", "--target", "vampi"]).exits(0).says("vampi: 9 challenges, 16 points");
    with_variable(&["list", "--rubric", "absent"]).exits(2).says("absent");
    with_variable(&["list", "--target", "vampy"]).exits(2).says("no target `vampy`");
}
