//! A keep-alive HTTP client that does as little as it can, since it shares the machine with the server.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value;

pub const TOKEN: &str = "benchmark";

pub fn get(path: &str, gzip: bool) -> String {
    format!("GET {path} HTTP/1.1\r\nHost: bench\r\n{}\r\n", if gzip { "Accept-Encoding: gzip\r\n" } else { "" })
}

pub fn post(body: &Value) -> String {
    let (body, head) =
        (body.to_string(), format!("POST /score HTTP/1.1\r\nHost: bench\r\nAuthorization: Bearer {TOKEN}"));
    format!("{head}\r\nContent-Length: {}\r\n\r\n{body}", body.len())
}

pub struct Client(BufReader<TcpStream>);

impl Client {
    pub fn connect(address: &str) -> Self {
        let socket = TcpStream::connect(address).unwrap();
        socket.set_nodelay(true).unwrap();
        Self(BufReader::with_capacity(256 << 10, socket))
    }

    /// Reads the whole reply, which must be a success, and returns the size of its body.
    pub fn ask(&mut self, request: &str) -> usize {
        self.exchange(request, &mut |_| ())
    }

    pub fn json(&mut self, path: &str) -> Value {
        let mut body = Vec::new();
        self.exchange(&get(path, false), &mut |bytes| body.extend(bytes));
        serde_json::from_slice(&body).unwrap()
    }

    fn exchange(&mut self, request: &str, sink: &mut dyn FnMut(&[u8])) -> usize {
        self.0.get_mut().write_all(request.as_bytes()).unwrap();
        let head: Vec<_> = self.0.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
        assert!(head[0].starts_with("HTTP/1.1 20"), "{head:?}");
        let length = head.iter().find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
        if let Some(length) = length {
            return self.pass(length, sink);
        }
        let mut total = 0;
        loop {
            let line = self.0.by_ref().lines().next().unwrap().unwrap();
            let size = self.pass(usize::from_str_radix(&line, 16).unwrap(), sink);
            self.pass(2, &mut |_| ());
            total += size;
            if size == 0 {
                return total;
            }
        }
    }

    fn pass(&mut self, length: usize, sink: &mut dyn FnMut(&[u8])) -> usize {
        let mut left = length;
        while left > 0 {
            let ready = self.0.fill_buf().unwrap();
            let size = ready.len().min(left);
            assert!(size > 0, "the server closed the connection");
            sink(&ready[..size]);
            self.0.consume(size);
            left -= size;
        }
        length
    }
}

/// Deals the requests out to so many connections, each of which repeats its share until `time` is up, or sends it once
/// if there is no `time`. Returns the replies a second.
pub fn rate(address: &str, connections: usize, requests: &[String], time: Option<Duration>) -> f64 {
    let clients: Vec<_> = (0..connections).map(|_| Client::connect(address)).collect();
    let started = Instant::now();
    let run = |first: usize, mut client: Client| {
        let share = requests.iter().cycle().zip(0..).skip(first).step_by(connections);
        let goes_on = |number: usize| time.map_or(number < requests.len(), |time| started.elapsed() < time);
        share.take_while(|&(_, number)| goes_on(number)).fold(0, |replies, (request, _)| {
            client.ask(request);
            replies + 1
        })
    };
    let replies: u32 = thread::scope(|scope| {
        let threads: Vec<_> =
            (0..).zip(clients).map(|(first, client)| scope.spawn(move || run(first, client))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).sum()
    });
    f64::from(replies) / started.elapsed().as_secs_f64()
}
