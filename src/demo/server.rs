//! Serves the practice app.

use std::io::Read;
use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use anyhow::{Context, anyhow};
use serde_json::{Map, Value as Json};
use tiny_http::{Header, Server};
use url::form_urlencoded;

use super::States;
use super::notes::{Ask, Notes};

const MAX_BODY: u64 = 64 << 10;

/// Stops when dropped.
pub struct PracticeApp {
    pub address: SocketAddr,
    server: Arc<Server>,
    worker: Option<JoinHandle<()>>,
}

impl PracticeApp {
    pub fn start(address: &str, states: States) -> anyhow::Result<Self> {
        let listener = TcpListener::bind(address).with_context(|| format!("cannot listen on {address}"))?;
        socket2::SockRef::from(&listener).set_tcp_nodelay(true)?;
        let address = listener.local_addr()?;
        let server = Arc::new(Server::from_listener(listener, None).map_err(|error| anyhow!(error))?);
        let (requests, mut notes) = (server.clone(), Notes::new(states)?);
        let worker = thread::spawn(move || {
            for mut request in requests.incoming_requests() {
                let response = notes.answer(&ask(&mut request));
                let mut reply = tiny_http::Response::from_data(response.body).with_status_code(response.status);
                for (name, value) in &response.headers {
                    Header::from_bytes(name.as_str(), value.as_bytes()).into_iter().for_each(|h| reply.add_header(h));
                }
                drop(request.respond(reply));
            }
        });
        Ok(Self { address, server, worker: Some(worker) })
    }

    /// Serves until the process is ended.
    pub fn wait(mut self) {
        drop(self.worker.take().map(JoinHandle::join));
    }
}

impl Drop for PracticeApp {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

fn ask(request: &mut tiny_http::Request) -> Ask {
    let mut body = Vec::new();
    drop(request.as_reader().take(MAX_BODY).read_to_end(&mut body));
    let (path, query) = request.url().split_once('?').unwrap_or((request.url(), ""));
    let form = |text| form_urlencoded::parse(text).map(|(key, value)| (key.into_owned(), Json::from(value)));
    let mut fields: Map<_, _> = serde_json::from_slice(&body).unwrap_or_else(|_| form(&body).collect());
    fields.extend(form(query.as_bytes()));
    let header = |name| request.headers().iter().find(|header| header.field.equiv(name)).map(|h| h.value.to_string());
    let cookies = header("cookie").unwrap_or_default();
    Ask {
        method: request.method().to_string(),
        path: path.to_owned(),
        session: cookies.split("; ").find_map(|cookie| cookie.strip_prefix("sid=")).unwrap_or_default().to_owned(),
        fields,
    }
}
