//! What goes wrong around `sync` delays scores and loses none.

use std::collections::HashSet;
use std::process::Stdio;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use rsa::pkcs1::EncodeRsaPrivateKey;
use rsa::pkcs1v15::{Signature, SigningKey};
use rsa::signature::{Keypair, Verifier};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::support::event::{admin, minute, players};
use crate::support::github::{refusal, reply};
use crate::support::mock::{Answer, Mock};
use crate::support::project::Ran;
use crate::support::server::Server;
use crate::sync::Event;

#[test]
fn a_leaderboard_that_cannot_take_a_score_gets_it_later() {
    let event = Event::new();
    event.crowd(3, 1);
    let fails = |url: &str| Ran::from(event.command(&["--once"]).env("SCORER_URL", url));
    for status in [200, 302, 403, 404, 429, 500, 503] {
        fails(&Mock::new(move |_| Answer::new(status, "")).url)
            .exits(3)
            .says("3 delayed")
            .says(&format!("answered {status}"));
    }
    fails(&Mock::new(|_| Answer::Die).url).exits(3).says("cannot reach 127.0.0.1");
    Ran::from(event.command(&["--once"]).env("SCORER_TOKEN", "stale")).exits(3).says("refused SCORER_TOKEN");

    let other = crate::support::event::project();
    std::fs::remove_file(other.path("rubric/shop.yaml")).unwrap();
    let on_another_rubric = Server::leaderboard(&other);
    fails(&on_another_rubric.url).exits(3).says("the leaderboard has no target `shop`");

    event.sync().exits(0).says("shop: 3 recorded\n");
    assert_eq!(players(&event.board).len(), 3);
}

#[test]
fn a_final_refusal_is_counted_once_and_holds_nothing_up() {
    let event = Event::new();
    event.crowd(2, 1);
    let picky = Mock::new(|asked| Answer::new(if asked.body.contains("p0") { 400 } else { 202 }, r#"{"error": "no"}"#));
    Ran::from(event.command(&["--once"]).env("SCORER_URL", &picky.url)).exits(0).says("1 recorded, 1 rejected");
    admin(&event.project, &["start", &minute(30)]);
    event.crowd(1, 1);
    event.sync().exits(0).says("shop: 1 outside-window\n");
    event.sync().exits(0).says("shop: nothing new");
}

#[test]
fn github_failing_in_mid_walk_loses_nothing() {
    let faults: [fn() -> Answer; 4] = [
        || refusal(401, "Bad credentials"),
        || refusal(502, "Server Error"),
        || Answer::ok("[{\"id\": 1"),
        || Answer::Raw(|_| ()),
    ];
    let event = Event::new();
    for fault in faults {
        event.crowd(220, 1);
        event.github.intercept(move |_, asked| (asked.param("page") == "2").then(fault));
        event.sync().exits(3).says("Event/shop: scores are delayed").says("Event/wiki: nothing new");
        event.github.hub().hook = None;
        event.sync().exits(0);
    }
    assert_eq!(players(&event.board).len(), 880);
}

#[test]
fn a_kill_in_mid_poll_loses_nothing() {
    let event = Event::new();
    let (arrived, arrivals) = mpsc::channel();
    let board = Mock::new(move |asked| {
        let (acknowledge, verdict) = mpsc::channel();
        drop(arrived.send((asked.body.clone(), acknowledge)));
        verdict.recv().map_or(Answer::Raw(|_| ()), |()| Answer::new(202, ""))
    });
    let mut taken = HashSet::new();
    for fatal in [0, 1, 60, 99, 100, 101, 150] {
        event.crowd(160, 3);
        let mut child = event.command(&["--once"]).env("SCORER_URL", &board.url).stdout(Stdio::null()).spawn().unwrap();
        for (body, acknowledge) in arrivals.iter().take(fatal) {
            taken.insert(serde_json::from_str::<Value>(&body).unwrap()["author"].to_string());
            let _ = acknowledge.send(());
        }
        let unanswered = arrivals.recv().unwrap();
        child.kill().and(child.wait()).unwrap();
        drop(unanswered);

        event.sync().exits(0);
        let on_board = event.board.json("/leaderboard")["leaderboard"].as_array().unwrap().clone();
        taken.extend(on_board.iter().map(|player| player["author"].to_string()));
        assert_eq!(taken.len(), event.github.hub().comments.len());
        arrivals.try_iter().for_each(drop);
    }
}

#[test]
fn rate_limits_are_waited_out() {
    let event = Event::new();
    event.crowd(1, 1);
    let mut refusals = vec![
        refusal(403, "API rate limit exceeded")
            .header("Date: Sun, 01 Jun 2025 09:00:00 GMT")
            .header("X-RateLimit-Remaining: 0")
            .header("X-RateLimit-Reset: 1748768400"),
        refusal(429, "Too many requests").header("Retry-After: 1"),
    ];
    event.github.intercept(move |_, _| refusals.pop());
    let started = Instant::now();
    event.sync().exits(0).says("waiting 1 s").says("shop: 1 recorded");
    assert!(started.elapsed() >= Duration::from_secs(2));
    assert_eq!(event.github.hub().statuses, [429, 403, 200, 200]);
}

#[test]
fn the_service_keeps_polling_rests_a_forbidden_repository_and_stops_on_a_signal() {
    let event = Event::new();
    let (polled, polls) = mpsc::channel();
    event.github.intercept(move |_, asked| {
        polled.send(asked.path().to_owned()).ok()?;
        asked.path().contains("wiki").then(|| refusal(403, "Resource not accessible by integration"))
    });
    let mut command = event.command(&[]);
    let mut child = command.env("POLL_INTERVAL_MS", "5").stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    assert_eq!(polls.iter().take(6).filter(|path| path.contains("wiki")).count(), 1);
    event.crowd(1, 1);
    polls.try_iter().for_each(drop);
    polls.iter().take(2).for_each(drop);
    assert_eq!(players(&event.board), ["p0:1"]);
    kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(0));
}

#[test]
fn the_token_follows_a_renamed_repository_but_no_link_to_another_server() {
    let (event, elsewhere) = (Event::new(), Mock::reflecting());
    event.crowd(1, 1);
    let link = format!(r#"Link: <{}/more>; rel="next""#, elsewhere.url);
    event.github.intercept(move |_, asked| match asked.path() {
        "/repos/Event/wiki/issues/comments" => Some(Answer::ok("[]").header(&link)),
        _ if asked.param("moved").is_empty() => {
            Some(Answer::new(301, "").header(format!("Location: {}&moved=1", asked.target)))
        }
        _ => None,
    });
    event.sync().exits(3).says("shop: 1 recorded").says("gets no token");
    assert!(elsewhere.untouched());
}

#[test]
fn a_github_app_mints_a_token_and_another_when_that_is_refused() {
    let key = rsa::PrivateKey::new(&mut rand::rng(), 2048).unwrap();
    let pem = key.to_pkcs1_pem(rsa::pkcs1::LineEnding::CRLF).unwrap();
    let public = SigningKey::<sha2::Sha256>::new(key).verifying_key();
    let event = Event::new();
    let mut minted = 0;
    event.github.intercept(move |hub, asked| {
        if asked.path().contains("wiki") && minted == 1 {
            hub.token = "revoked".to_owned();
        }
        let (signed, signature) = asked.headers["authorization"].strip_prefix("Bearer ")?.rsplit_once('.')?;
        let decode = |part| BASE64_URL_SAFE_NO_PAD.decode(part).unwrap();
        public.verify(signed.as_bytes(), &Signature::try_from(&decode(signature)[..]).unwrap()).unwrap();
        let claims: Value = serde_json::from_slice(&decode(signed.split_once('.')?.1)).unwrap();
        let (now, time) = (jiff::Timestamp::now(), |name: &str| claims[name].as_i64().unwrap());
        assert!(
            claims["iss"] == "7"
                && time("iat") < now.as_second()
                && (1..=600).contains(&(time("exp") - now.as_second()))
        );
        Some(match (asked.method.as_str(), asked.path()) {
            ("GET", "/orgs/Event/installation") => reply(200, &json!({"id": 42})),
            ("POST", "/app/installations/42/access_tokens") => {
                minted += 1;
                hub.token = format!("minted-{minted}");
                reply(201, &json!({"token": hub.token, "expires_at": now + Duration::from_secs(3600)}))
            }
            _ => refusal(404, "Not Found"),
        })
    });
    let sync = |key: &str, installation: &str| {
        let mut command = event.command(&["--once"]);
        command.env("GITHUB_APP_ID", "7").env("GITHUB_APP_PRIVATE_KEY", key);
        event.github.hub().statuses.clear();
        Ran::from(command.env("GITHUB_APP_INSTALLATION_ID", installation))
    };
    event.crowd(1, 1);
    let encoded = BASE64_STANDARD.encode(&*pem);
    sync(&encoded, "").exits(0).says("shop: 1 recorded");
    assert_eq!(event.github.hub().statuses, [200, 201, 200, 401, 200, 201, 200]);

    let wrapped = format!("{}\n{}\n", &encoded[..76], &encoded[76..]);
    for spelling in [&wrapped, &*pem, &pem.replace("\r\n", r"\n")] {
        sync(spelling, "42").exits(0);
        assert_eq!(event.github.hub().statuses, [201, 304, 304]);
    }
    sync(&encoded, "43").exits(3).says("the GitHub App got no token");
    sync("bm90IGEga2V5", "").exits(2).says("GITHUB_APP_PRIVATE_KEY is not an RSA key");
}
