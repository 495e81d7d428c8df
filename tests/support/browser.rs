//! Headless Chromium, driven through `chromedriver`. For the second suite only.

use std::cell::RefCell;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};
use ureq::Agent;

use super::server::{agent, send};

pub const TAB: &str = "\u{e004}";
pub const ENTER: &str = "\u{e007}";
pub const ESCAPE: &str = "\u{e00c}";

/// Chromium may reach loopback and nothing else.
const FLAGS: [&str; 10] = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--disable-dev-shm-usage",
    "--no-first-run",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

pub struct Browser {
    driver: Child,
    session: String,
    agent: Agent,
    errors: RefCell<Vec<String>>,
}

impl Browser {
    pub fn start() -> Self {
        let spawned = Command::new("chromedriver").arg("--port=0").stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let mut driver = spawned.expect("chromedriver is needed: apt-get install chromium chromium-driver");
        let mut lines = BufReader::new(driver.stdout.take().unwrap()).lines().map_while(Result::ok);
        let port = lines.find_map(|line| Some(line.split_once("successfully on port ")?.1.replace('.', ""))).unwrap();
        std::thread::spawn(move || lines.count());
        let mut browser = Self {
            driver,
            session: format!("http://127.0.0.1:{port}/session"),
            agent: agent(),
            errors: RefCell::default(),
        };
        // Chromium's sandbox refuses to start as root.
        let as_root = rustix::process::geteuid().is_root().then_some("--no-sandbox");
        let wanted = json!({
            "goog:chromeOptions": { "args": FLAGS.into_iter().chain(as_root).collect::<Vec<_>>() },
            "goog:loggingPrefs": { "browser": "SEVERE" },
            "timeouts": { "script": 60_000 },
        });
        let session = browser.call("", json!({ "capabilities": { "alwaysMatch": wanted } }));
        browser.session += &format!("/{}", session["sessionId"].as_str().unwrap());
        browser.resize(1280, 900);
        browser
    }

    #[track_caller]
    fn call(&self, path: &str, body: Value) -> Value {
        let answer = send(&self.agent, "POST", &format!("{}{path}", self.session), &[], body.to_string().as_bytes());
        let answer = answer.unwrap();
        assert_eq!(answer.status, 200, "{body}\n{}", answer.json()["value"]["message"]);
        answer.json()["value"].take()
    }

    /// A command of the DevTools protocol.
    pub fn devtools(&self, command: &str, params: Value) -> Value {
        self.call("/goog/cdp/execute", json!({ "cmd": command, "params": params }))
    }

    pub fn open(&self, url: &str) {
        self.call("/url", json!({ "url": url }));
        while self.read_log_for_network_change() {
            self.call("/refresh", json!({}));
        }
    }

    pub fn resize(&self, width: u32, height: u32) {
        let metrics = json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": width < 600 });
        self.devtools("Emulation.setDeviceMetricsOverride", metrics);
    }

    /// `light` or `dark`. Motion is turned off too, so that nothing is seen half way.
    pub fn prefer(&self, scheme: &str) {
        let features = [("prefers-color-scheme", scheme), ("prefers-reduced-motion", "reduce")];
        let features = features.map(|(name, value)| json!({ "name": name, "value": value }));
        self.devtools("Emulation.setEmulatedMedia", json!({ "features": features }));
    }

    /// The value of a JavaScript expression, awaited if it is a promise. `$` and `$$` select one element and all.
    #[track_caller]
    pub fn eval(&self, expression: &str) -> Value {
        let helpers = "const $ = s => document.querySelector(s), $$ = s => [...document.querySelectorAll(s)];";
        self.call("/execute/sync", json!({ "script": format!("{helpers} return {expression}"), "args": [] }))
    }

    /// Waits until an expression is truthy.
    #[track_caller]
    pub fn wait_for(&self, expression: &str) {
        let look = format!("const look = () => ({expression}) ? done(true) : setTimeout(look, 20); look()");
        let held = self.eval(&format!("new Promise(done => {{ {look}; setTimeout(done, 50_000, false) }})"));
        assert!(
            held == true,
            "never true: {expression}\n{:#?}\n{}",
            self.errors(),
            self.eval("document.body.innerText")
        );
    }

    /// The visible text of each element that matches.
    #[track_caller]
    pub fn texts(&self, selector: &str) -> Vec<String> {
        serde_json::from_value(self.eval(&format!("$$({}).map(e => e.innerText ?? e.textContent)", json!(selector))))
            .unwrap()
    }

    /// Presses real keys on whatever has the focus.
    pub fn press(&self, keys: &str) {
        let strokes =
            keys.chars().flat_map(|key| ["keyDown", "keyUp"].map(|kind| json!({ "type": kind, "value": key })));
        self.call(
            "/actions",
            json!({ "actions": [{ "type": "key", "id": "keys", "actions": strokes.collect::<Value>() }] }),
        );
    }

    /// Script errors, refused loads and breaches of the content policy since the last call.
    pub fn errors(&self) -> Vec<String> {
        self.read_log_for_network_change();
        self.errors.take()
    }

    /// Chromium drops its requests, even to loopback, whenever a container of another test gets an address.
    fn read_log_for_network_change(&self) -> bool {
        let log = self.call("/se/log", json!({ "type": "browser" }));
        let messages = log.as_array().unwrap().iter().map(|entry| entry["message"].to_string());
        let (dropped, errors): (Vec<_>, Vec<_>) = messages.partition(|text| text.contains("ERR_NETWORK_CHANGED"));
        self.errors.borrow_mut().extend(errors);
        !dropped.is_empty()
    }

    /// Saves `NAME.png` in the folder that `SCREENSHOTS` names, if it is set.
    pub fn screenshot(&self, name: &str) {
        let Some(folder) = std::env::var_os("SCREENSHOTS") else { return };
        let image = self.devtools("Page.captureScreenshot", json!({}));
        let png = STANDARD.decode(image["data"].as_str().unwrap()).unwrap();
        std::fs::write(Path::new(&folder).join(format!("{name}.png")), png).unwrap();
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        let _ = send(&self.agent, "DELETE", &self.session, &[], b"");
        let _ = self.driver.kill();
        let _ = self.driver.wait();
    }
}
