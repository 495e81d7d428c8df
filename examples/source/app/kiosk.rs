// A kiosk with two deliberate bugs, small enough to read. It listens on loopback, on the port in PORT.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

fn page(name: &str) -> (u16, String) {
    match std::fs::read_to_string(format!("pages/{name}")) {
        Ok(text) => (200, text),
        Err(_) => (404, "no such page".into()),
    }
}

fn price(quantity: &str) -> (u16, String) {
    match quantity.parse::<i32>() {
        Ok(quantity) => (200, format!(r#"{{"total":{}}}"#, i64::from(quantity) * 3)),
        _ => (400, "bad quantity".into()),
    }
}

fn main() -> std::io::Result<()> {
    let port = std::env::var("PORT").unwrap_or("8080".into());
    for stream in TcpListener::bind(format!("127.0.0.1:{port}"))?.incoming() {
        let mut stream = stream?;
        let head: Vec<_> =
            BufReader::new(&stream).lines().map_while(Result::ok).take_while(|l| !l.is_empty()).collect();
        let target = head.first().and_then(|line| line.split(' ').nth(1)).unwrap_or("/");
        let (status, body) = match target.split_once('=') {
            Some(("/page?name", name)) => page(name),
            Some(("/price?quantity", quantity)) => price(quantity),
            _ if target == "/health" => (200, "ok".into()),
            _ => (404, "not found".into()),
        };
        let _ =
            write!(stream, "HTTP/1.1 {status} -\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{body}", body.len());
    }
    Ok(())
}
