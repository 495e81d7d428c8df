//! How `demo` ends.

use rustix::process::Signal;

use crate::support::event::{players, solve, teams};
use crate::support::project::Project;
use crate::support::server::Server;

#[test]
fn the_demo_ends_by_serving_a_populated_board_and_leaves_nothing_behind() {
    let project = Project::new();
    let server = Server::start(project.command(&["demo", "--listen", "127.0.0.1:0"]).env("TMPDIR", project.path("")));
    assert_eq!((players(&server).len(), teams(&server).len()), (12, 4));
    assert!(server.get("/").is(200).text().contains("board.js"));
    server.score(&solve("p1", "notes", &["note-idor"])).is(401);
    server.signal(Signal::INT);
    server.wait().exits(0);
    assert_eq!(project.path("").read_dir().unwrap().count(), 0);
}
