//! `run`, `lint`, `sweep`, `verify` and `judge`, as whole processes. `docs/performance.md` lists the variables.

mod support;

use std::fmt::Write;
use std::fs;
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, Command};

use support::{CTFSCORE, compare, ctfscore, measure, peer, race, show};
use tempfile::TempDir;

const THREE: [&str; 6] = ["--personality", "empty-200", "--personality", "not-found", "--personality", "server-error"];

fn main() {
    println!("Start-up");
    show("--version", measure(&mut ctfscore(&["--version"]), 21));
    show("demo --no-serve", measure(&mut ctfscore(&["demo", "--no-serve"]), 11));
    show("lint, the stock rubric", measure(&mut ctfscore(&["lint", "--rubric", "builtin"]), 11));
    many_checks();
    gates();
    sweep("Sweep, VAmPI", &["--target", "vampi"], "PEER_SWEEP_VAMPI");
    sweep("Sweep, the stock rubric", &[], "PEER_SWEEP");
    judge("vampi", "VAMPI_URL", "PEER_JUDGE_VAMPI");
    judge("dvwa", "DVWA_URL", "PEER_JUDGE_DVWA");
}

fn many_checks() {
    let nginx = Nginx::start();
    let url = nginx.as_ref().map_or("http://127.0.0.1:9", |nginx| &nginx.url);
    for count in [10, 1000, 3000, 10_000] {
        println!("{count} check files of two GETs and three assertions");
        let folder = TempDir::new().unwrap();
        write_checks(folder.path(), count, url);
        show("lint", measure(ctfscore(&["lint"]).current_dir(&folder), 11));
        show("sweep", measure(ctfscore(&["sweep"]).current_dir(&folder), 5));
        if nginx.is_none() {
            continue;
        }
        let mut run = ctfscore(&["run", "--app-url", url]);
        show("run", measure(run.current_dir(&folder), 21));
        for (name, variable) in [("Hurl", "PEER_HURL"), ("k6", "PEER_K6")].into_iter().filter(|_| count == 1000) {
            if let Some(mut peer) = peer(variable) {
                race(name, &mut run, peer.current_dir(&folder), 41);
            }
        }
    }
}

/// The same work three times: `rubric/`, `hurl/*.hurl` and `k6.js`.
fn write_checks(folder: &Path, count: usize, url: &str) {
    let write = |path: String, text: String| {
        fs::create_dir_all(folder.join(&path).parent().unwrap()).unwrap();
        fs::write(folder.join(path), text).unwrap();
    };
    let mut manifest = "target = \"app\"\nhealth = \"/health\"\nparallel = 4\n".to_owned();
    for n in 0..count {
        write!(manifest, "[[challenge]]\nid = \"c{n}\"\nname = \"Check {n}\"\n").unwrap();
        write(
            format!("rubric/app/c{n}.rhai"),
            format!(
                "precondition {{\n    let res = http::get(\"/own/{n}\");\n    assert_status(res, 200);\n    \
                 assert_contains(res.text, \"welcome\");\n}}\n\
                 exploit {{\n    assert_missing(http::get(\"/other/{n}\").text, \"secret\");\n}}\n"
            ),
        );
        write(
            format!("hurl/c{n}.hurl"),
            format!(
                "GET {url}/own/{n}\nHTTP 200\n[Asserts]\nbody contains \"welcome\"\n\n\
                 GET {url}/other/{n}\nHTTP *\n[Asserts]\nbody not contains \"secret\"\n"
            ),
        );
    }
    write("rubric/app.toml".into(), manifest);
    write(
        "k6.js".into(),
        format!(
            "import http from 'k6/http'; import {{ check }} from 'k6';\n\
             export const options = {{ vus: 4, iterations: {count}, thresholds: {{ checks: ['rate==1'] }} }};\n\
             export default function () {{\n\
             check(http.get('{url}/own/1'), {{ a: r => r.status === 200, b: r => r.body.includes('welcome') }});\n\
             check(http.get('{url}/other/1'), {{ c: r => !r.body.includes('secret') }});\n}}\n"
        ),
    );
}

fn gates() {
    println!("Gates, on the practice app, started and stopped");
    let rubric = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/demo");
    let start = format!("exec '{CTFSCORE}' demo --app 127.0.0.1:$PORT");
    for gate in [&["stock"][..], &["stock", "--repeat", "10"], &["mutants"], &["mutants", "--repeat", "10"]] {
        let mut verify = ctfscore(&[&["verify"], gate, &["--rubric", rubric, "--start", &start]].concat());
        show(&format!("verify {}", gate.join(" ")), measure(&mut verify, 5));
    }
}

fn sweep(title: &str, targets: &[&str], variable: &str) {
    println!("{title}");
    let all = [&["sweep", "--rubric", "builtin"], targets].concat();
    let three = show("three personalities", measure(&mut ctfscore(&[&all[..], &THREE].concat()), 11));
    let eight = show("eight personalities", measure(&mut ctfscore(&all), 11));
    if let Some(mut peer) = peer(variable) {
        let theirs = measure(&mut peer, 1);
        compare("the kit's three, against our three", three, theirs);
        compare("the kit's three, against our eight", eight, theirs);
    }
}

fn judge(target: &str, url: &str, variable: &str) {
    println!("Judge, stock {target}, already up");
    let Ok(url) = std::env::var(url) else { return println!("  {url} is not set: skipped") };
    let out = TempDir::new().unwrap();
    let mut judge = ctfscore(&["judge", "--target", target, "--app-url", &url, "--no-boot", "--author", "octocat"]);
    judge.env("CTF_OUT_DIR", out.path());
    match peer(variable) {
        Some(mut peer) => race("the kit", &mut judge, peer.env("CTF_OUT_DIR", out.path()), 5),
        None => _ = show("judge", measure(&mut judge, 5)),
    }
}

struct Nginx {
    url: String,
    process: Child,
    _folder: TempDir,
}

impl Nginx {
    fn start() -> Option<Self> {
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let folder = TempDir::new().unwrap();
        let config = format!(
            "daemon off; master_process off; pid pid; events {{}}\n\
             http {{ access_log off; server {{ listen {address}; location / {{ return 200 'welcome'; }} }} }}"
        );
        fs::write(folder.path().join("nginx.conf"), config).unwrap();
        let process = Command::new("nginx").args(["-e", "stderr", "-c", "nginx.conf", "-p"]).arg(folder.path()).spawn();
        let mut process = process.inspect_err(|_| println!("nginx is not installed: `run` is skipped")).ok()?;
        while TcpStream::connect(address).is_err() {
            assert!(process.try_wait().unwrap().is_none(), "nginx did not start");
            std::thread::yield_now();
        }
        Some(Self { url: format!("http://{address}"), process, _folder: folder })
    }
}

impl Drop for Nginx {
    fn drop(&mut self) {
        drop(self.process.kill().and_then(|()| self.process.wait()));
    }
}
