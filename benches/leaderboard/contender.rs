//! One of the two servers, in a folder of its own.

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::client::{Client, TOKEN};
use crate::support::crowd::Crowd;
use crate::support::event::manifest;
use crate::support::project::Project;

/// `None` is ctfscore; anything else is a shell command that starts the peer.
pub type Program<'a> = Option<&'a str>;

pub struct Contender {
    pub address: String,
    child: Child,
}

pub fn folder(crowd: &Crowd) -> Project {
    let project = Project::new();
    for (target, challenges) in &crowd.targets {
        project.write(&format!("rubric/{target}.yaml"), manifest(target, challenges.clone()));
    }
    project
}

impl Contender {
    pub fn start(program: Program, folder: &Project) -> Self {
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let mut command = program.map_or_else(|| folder.command(&["serve"]), |_| Command::new("sh"));
        command.args(program.iter().flat_map(|peer| ["-c".to_owned(), format!("exec {peer}")]));
        command.envs([("SCORER_TOKEN", TOKEN), ("RUBRIC_DIR", "rubric"), ("PORT", &address.port().to_string())]);
        let child = command.current_dir(folder.path("")).stderr(Stdio::null()).spawn().unwrap();
        let mut contender = Self { address: address.to_string(), child };
        while TcpStream::connect(address).is_err() {
            assert_eq!(contender.child.try_wait().unwrap(), None, "{program:?} did not start");
            std::thread::sleep(Duration::from_millis(1));
        }
        assert_eq!(contender.client().json("/healthz")["ok"], true);
        contender
    }

    pub fn client(&self) -> Client {
        Client::connect(&self.address)
    }

    pub fn peak_megabytes(&self) -> f64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.child.id())).unwrap();
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
        peak.trim().trim_end_matches(" kB").parse::<f64>().unwrap() * 1024.0 / 1e6
    }
}

impl Drop for Contender {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
