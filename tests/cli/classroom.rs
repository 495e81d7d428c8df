//! `judge --db` beside a running `serve`.

use crate::support::event::{admin, exported, players};
use crate::support::mock::{Answer, Mock};
use crate::support::project::{Project, Ran};
use crate::support::rubrics::exploit;
use crate::support::server::Server;

fn classroom() -> Project {
    let expecting = |status| exploit(&format!("assert_status(http::get(\"/x\"), {status});"));
    Project::with_checks("", &[("fixed\npoints = 3", expecting(200)), ("open", expecting(403))])
}

fn judge(project: &Project, app: &Mock, author: &str) -> Ran {
    project.run(&["judge", "--rubric", "rubric", "--app-url", &app.url, "--author", author, "--db", "ctfscore.db"])
}

#[test]
fn a_result_is_recorded_and_a_running_server_shows_it() {
    let (project, app) = (classroom(), Mock::new(|_| Answer::ok("fine")));
    judge(&project, &app, "p1").exits(0);
    assert_eq!(exported(&project, "players")[0]["points"], 3);
    let server = Server::leaderboard(&project);
    assert_eq!(players(&server), ["p1:3"]);
    judge(&project, &app, "p2").exits(0);
    assert_eq!(players(&server), ["p1:3", "p2:3"]);
    admin(&project, &["remove-solve", "p1", "app", "fixed", "--allow-retry", "--reason", "try again"]);
    assert_eq!(players(&server), ["p2:3"]);
    judge(&project, &app, "p1").exits(0);
    assert_eq!(players(&server), ["p2:3", "p1:3"]);
}

#[test]
fn a_result_that_is_not_recorded_is_an_error() {
    let (project, app) = (classroom(), Mock::new(|_| Answer::ok("fine")));
    project.write("ctfscore.db", "no database ".repeat(100));
    judge(&project, &app, "p1").exits(2).says("not a database");
    assert!(app.untouched());
    std::fs::remove_file(project.path("ctfscore.db")).unwrap();
    admin(&project, &["start", "+1h"]);
    judge(&project, &app, "p1").exits(2).says("not recorded").says("outside the scoring window");
    assert!(exported(&project, "submissions").is_empty() && !project.path("ctf-score.md").exists());
}
