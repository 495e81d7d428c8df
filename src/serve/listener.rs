//! Accepts connections and hands each request to a thread that has nothing else to do, until a signal says stop.

use std::io;
use std::net::{SocketAddr, TcpListener, ToSocketAddrs};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;
use socket2::{Domain, Socket, Type};

use super::{Reply, Request};

/// How long a client may leave a reply unread.
const SEND_TIMEOUT: Duration = Duration::from_secs(30);
/// How long a shutdown waits for the requests in hand.
const GRACE: Duration = Duration::from_secs(6);
const RETRY: Duration = Duration::from_millis(200);
/// Idle threads that are kept for the next burst.
const SPARE_THREADS: usize = 64;
/// Descriptors that must be free before accepting starts again.
const HEADROOM: usize = 16;

/// Where a server's messages for its operator go.
pub type Log = fn(&str);

enum Event {
    Stop,
    AcceptFailed(io::Error),
}

pub struct Listener {
    socket: TcpListener,
    address: SocketAddr,
    events: (Sender<Event>, Receiver<Event>),
}

impl Listener {
    /// Binds `host:port`. From here on, SIGINT and SIGTERM end `serve` instead of the process.
    pub fn bind(address: &str) -> Result<Self> {
        raise_file_limit();
        let socket = listen(address).with_context(|| format!("cannot listen on {address}"))?;
        let events = channel();
        // Catching SIGXFSZ turns a write past the limit on file size into an ordinary error.
        let (mut signals, stop) = (Signals::new([SIGINT, SIGTERM, SIGXFSZ])?, events.0.clone());
        thread::spawn(move || signals.forever().filter(|&s| s != SIGXFSZ).try_for_each(|_| stop.send(Event::Stop)));
        Ok(Self { address: socket.local_addr()?, socket, events })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Answers requests until a signal arrives, and then finishes those in hand.
    pub fn serve(self, log: Log, answer: impl Fn(&mut Request) -> Reply + Send + Sync + 'static) -> Result<()> {
        let (events, inbox) = self.events;
        let site = Arc::new(Site { answer: Box::new(answer), events, busy: 0.into(), stopping: false.into() });
        let mut accepting = Some(Pool::start(&self.socket, &site)?);
        loop {
            let event = if accepting.is_some() { inbox.recv().map_err(Into::into) } else { inbox.recv_timeout(RETRY) };
            match event {
                // tiny_http never accepts again after an error. The socket stays open, so new clients only wait.
                Ok(Event::AcceptFailed(error)) => {
                    log(&format!("cannot accept connections for now: {error}"));
                    accepting.take().inspect(|pool| pool.spare.store(1, SeqCst));
                }
                Err(RecvTimeoutError::Timeout) => {
                    accepting = Pool::start(&self.socket, &site).ok().inspect(|_| log("accepting connections again"));
                }
                Ok(Event::Stop) | Err(RecvTimeoutError::Disconnected) => break,
            }
        }
        site.stopping.store(true, SeqCst);
        let stopped = Instant::now();
        while site.busy.load(SeqCst) > 0 && stopped.elapsed() < GRACE {
            thread::sleep(Duration::from_millis(2));
        }
        Ok(())
    }
}

/// Lets the process open as many files as it may, and says how many that is.
pub fn raise_file_limit() -> usize {
    let limit = getrlimit(Resource::Nofile);
    let _ = setrlimit(Resource::Nofile, Rlimit { current: limit.maximum, ..limit });
    getrlimit(Resource::Nofile).current.map_or(usize::MAX, |files| files as usize)
}

/// Accepted sockets inherit these options.
fn listen(address: &str) -> io::Result<TcpListener> {
    let address = address.to_socket_addrs()?.next().ok_or(io::ErrorKind::AddrNotAvailable)?;
    let socket = Socket::new(Domain::for_address(address), Type::STREAM, None)?;
    socket.set_reuse_address(true)?;
    socket.set_tcp_nodelay(true)?;
    socket.set_keepalive(true)?;
    socket.set_write_timeout(Some(SEND_TIMEOUT))?;
    socket.bind(&address.into())?;
    socket.listen(4096)?;
    Ok(socket.into())
}

struct Site {
    answer: Box<dyn Fn(&mut Request) -> Reply + Send + Sync>,
    events: Sender<Event>,
    busy: AtomicUsize,
    stopping: AtomicBool,
}

impl Site {
    fn handle(&self, mut request: Request) {
        self.busy.fetch_add(1, SeqCst);
        let reply = if self.stopping.load(SeqCst) {
            Reply::error(503, "the server is shutting down")
        } else {
            let answered = catch_unwind(AssertUnwindSafe(|| (self.answer)(&mut request)));
            answered.unwrap_or_else(|_| Reply::error(500, "internal error"))
        };
        // A client that has gone away is its own concern.
        let _ = request.respond(reply);
        self.busy.fetch_sub(1, SeqCst);
    }
}

/// The threads of one tiny_http server. One is always idle, so a client that stalls holds up nobody else.
/// A pool outlives its server's accepting, for the sake of the connections that are still open.
struct Pool {
    server: tiny_http::Server,
    site: Arc<Site>,
    idle: AtomicUsize,
    spare: AtomicUsize,
}

impl Pool {
    fn start(socket: &TcpListener, site: &Arc<Site>) -> Result<Arc<Self>> {
        drop((0..HEADROOM).map(|_| socket.try_clone()).collect::<io::Result<Vec<_>>>()?);
        let server = tiny_http::Server::from_listener(socket.try_clone()?, None).map_err(anyhow::Error::from_boxed)?;
        let pool = Arc::new(Self { server, site: site.clone(), idle: 0.into(), spare: SPARE_THREADS.into() });
        pool.add_thread();
        Ok(pool)
    }

    fn add_thread(self: &Arc<Self>) {
        let pool = self.clone();
        self.idle.fetch_add(1, SeqCst);
        if thread::Builder::new().spawn(move || pool.work()).is_err() {
            // Requests then wait for one of the threads that there are.
            self.idle.fetch_sub(1, SeqCst);
        }
    }

    fn work(self: Arc<Self>) {
        loop {
            let request = match self.server.recv() {
                Ok(request) => request,
                Err(error) => {
                    let _ = self.site.events.send(Event::AcceptFailed(error));
                    continue;
                }
            };
            if self.idle.fetch_sub(1, SeqCst) == 1 {
                self.add_thread();
            }
            self.site.handle(Request(request));
            let spare = self.spare.load(SeqCst);
            if self.idle.fetch_update(SeqCst, SeqCst, |idle| (idle < spare).then_some(idle + 1)).is_err() {
                return;
            }
        }
    }
}
