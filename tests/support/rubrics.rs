//! Small rubrics, written on the spot.

use serde_json::Value;

use super::mock::Mock;
use super::project::{Project, Ran};

/// A precondition that holds on any app, for tests about something else.
pub const HEALTHY: &str = r#"precondition { assert_status(http::get("/health"), 200); }"#;

/// A check whose exploit is `body`.
pub fn exploit(body: &str) -> String {
    format!("{HEALTHY}\nexploit {{\n{body}\n}}\n")
}

impl Project {
    /// The target `app`, with a challenge for each `(id, script)`. An id may go on with more lines of its table.
    pub fn with_checks(target_keys: &str, checks: &[(&str, impl AsRef<str>)]) -> Self {
        let project = Self::new();
        let mut manifest = format!("target = \"app\"\nhealth = \"/health\"\n{target_keys}\n");
        for (entry, script) in checks {
            let (id, keys) = entry.split_once('\n').unwrap_or((entry, ""));
            manifest += &format!("[[challenge]]\nid = \"{id}\"\nname = \"Fix {id}\"\n{keys}\n");
            project.write(&format!("rubric/app/{id}.rhai"), script.as_ref());
        }
        project.write("rubric/app.toml", manifest);
        project
    }

    /// Runs a command against the app, with its JSON going to `out.json`.
    pub fn against(&self, app: &Mock, args: &[&str]) -> Ran {
        self.run(&[args, &["--app-url", &app.url, "--json", "out.json"]].concat())
    }

    pub fn results(&self) -> Vec<Value> {
        self.json("out.json")["results"].as_array().unwrap().clone()
    }

    pub fn verdicts(&self) -> Vec<String> {
        self.results().iter().map(|result| result["verdict"].as_str().unwrap().to_owned()).collect()
    }
}

/// Runs each script as a check of its own, and compares its verdict and a part of its reason.
#[track_caller]
pub fn assert_outcomes(app: &Mock, args: &[&str], cases: &[(String, &str, &str)]) {
    let ids: Vec<_> = (0..cases.len()).map(|index| format!("c{index}")).collect();
    let checks: Vec<_> = ids.iter().zip(cases).map(|(id, (script, ..))| (&**id, script)).collect();
    let project = Project::with_checks("parallel = 4", &checks);
    let ran = project.against(app, &[&["run"], args].concat());
    assert!(matches!(ran.code, Some(0 | 1)), "{}{}", ran.stdout, ran.stderr);
    assert_eq!(project.results().len(), cases.len());
    for (result, (script, verdict, reason)) in project.results().iter().zip(cases) {
        let as_expected = result["verdict"] == *verdict && result["detail"].as_str().unwrap().contains(reason);
        assert!(as_expected, "expected {verdict} for {reason:?}, got {result}\n{script}");
    }
}
