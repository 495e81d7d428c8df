//! A running server, and a client for it.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};
use std::thread::JoinHandle;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use ureq::Agent;
use ureq::http::{HeaderMap, Request};

use super::project::{Project, Ran};

pub const TOKEN: &str = "test-token";

/// Killed when dropped.
pub struct Server {
    /// Such as `http://127.0.0.1:40123`.
    pub url: String,
    child: Child,
    output: Option<JoinHandle<String>>,
    agent: Agent,
}

impl Server {
    /// `serve` on a free port, with the project's `rubric` folder, its `ctfscore.db` and `TOKEN`.
    pub fn leaderboard(project: &Project) -> Self {
        Self::start(&mut Self::command(project))
    }

    pub fn command(project: &Project) -> Command {
        let mut command = project.command(&["serve", "--rubric", "rubric", "--listen", "127.0.0.1:0"]);
        command.env("SCORER_TOKEN", TOKEN);
        command
    }

    /// `command` under another program, such as `["strace", "-f"]`.
    pub fn under(wrapper: &[&str], project: &Project) -> Self {
        let inner = Self::command(project);
        let mut outer = Command::new(wrapper[0]);
        outer.args(&wrapper[1..]).arg(inner.get_program()).args(inner.get_args());
        Self::start(outer.current_dir(project.path("")).env("SCORER_TOKEN", TOKEN))
    }

    /// Runs any command until it prints a line that ends in its loopback URL, on either stream.
    pub fn start(command: &mut Command) -> Self {
        let (reader, writer) = std::io::pipe().unwrap();
        let spawned = command.stdin(Stdio::null()).stdout(writer.try_clone().unwrap()).stderr(writer).spawn();
        let mut child = spawned.unwrap_or_else(|error| panic!("{:?}: {error}", command.get_program()));
        // The command holds the pipe open until it is given other streams.
        command.stdout(Stdio::null()).stderr(Stdio::null());
        let (mut reader, mut said) = (BufReader::new(reader), String::new());
        let url = loop {
            assert!(reader.read_line(&mut said).unwrap() > 0, "it ended ({:?}) before serving:\n{said}", child.wait());
            let word = said.split_whitespace().next_back().unwrap_or_default();
            if word.starts_with("http://127.0.0.1:") {
                break word.trim_end_matches('/').to_owned();
            }
        };
        let output = std::thread::spawn(move || reader.read_to_string(&mut said).map(|_| said).unwrap());
        Self { url, child, output: Some(output), agent: agent() }
    }

    /// Such as `127.0.0.1:40123`.
    pub fn address(&self) -> &str {
        self.url.trim_start_matches("http://")
    }

    pub fn pid(&self) -> Pid {
        Pid::from_child(&self.child)
    }

    pub fn send(&self, method: &str, path: &str, headers: &[(&str, &str)], body: &[u8]) -> Answer {
        send(&self.agent, method, &format!("{}{path}", self.url), headers, body).unwrap()
    }

    pub fn get(&self, path: &str) -> Answer {
        self.send("GET", path, &[], b"")
    }

    /// The JSON of a reply that must be 200.
    #[track_caller]
    pub fn json(&self, path: &str) -> Value {
        self.get(path).is(200).json()
    }

    /// `POST /score` with the token.
    pub fn score(&self, body: &Value) -> Answer {
        self.try_score(body).unwrap()
    }

    pub fn try_score(&self, body: &Value) -> Result<Answer, ureq::Error> {
        let (url, bearer) = (format!("{}/score", self.url), format!("Bearer {TOKEN}"));
        send(&self.agent, "POST", &url, &[("Authorization", &bearer)], body.to_string().as_bytes())
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(self.pid(), signal).unwrap();
    }

    /// Sends SIGTERM and waits.
    pub fn stop(self) -> Ran {
        self.signal(Signal::TERM);
        self.wait()
    }

    /// All that it printed is in `stderr`.
    pub fn wait(mut self) -> Ran {
        let code = self.child.wait().unwrap().code();
        Ran { code, stdout: String::new(), stderr: self.output.take().unwrap().join().unwrap() }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// No proxy, no redirects, no compression unless asked for, and any status is an answer.
pub fn agent() -> Agent {
    let config = Agent::config_builder().proxy(None).max_redirects(0).http_status_as_error(false).accept_encoding("");
    config.timeout_global(Some(Duration::from_secs(120))).build().into()
}

pub fn send(
    agent: &Agent,
    method: &str,
    url: &str,
    headers: &[(&str, &str)],
    body: &[u8],
) -> Result<Answer, ureq::Error> {
    let request = Request::builder().method(method).uri(url);
    let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
    let response = if method == "POST" { agent.run(request.body(body)?) } else { agent.run(request.body(())?) };
    let (head, mut body) = response?.into_parts();
    let body = body.with_config().limit(u64::MAX).read_to_vec()?;
    Ok(Answer { status: head.status.as_u16(), headers: head.headers, body })
}

pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Answer {
    #[track_caller]
    pub fn is(&self, status: u16) -> &Self {
        assert_eq!(self.status, status, "{}", self.text());
        self
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_else(|error| panic!("{error}: {}", self.text()))
    }

    #[track_caller]
    pub fn header(&self, name: &str) -> &str {
        self.headers[name].to_str().unwrap()
    }
}
