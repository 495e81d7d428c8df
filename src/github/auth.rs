//! A token, or a GitHub App that mints one.

use anyhow::{Context, anyhow};
use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;
use rsa::PrivateKey;
use rsa::pkcs1::DecodeRsaPrivateKey;
use rsa::pkcs1v15::SigningKey;
use rsa::pkcs8::DecodePrivateKey;
use rsa::signature::{SignatureEncoding, Signer};
use serde::Deserialize;
use serde_json::json;
use sha2::Sha256;
use ureq::http::Method;

use super::Api;

/// A token is renewed this long before its hour is up.
const MARGIN: SignedDuration = SignedDuration::from_mins(5);

pub enum Credentials {
    Token(String),
    App(Box<App>),
}

pub struct App {
    id: String,
    key: SigningKey<Sha256>,
    installation: Option<u64>,
    minted: Mutex<Option<Minted>>,
}

#[derive(Deserialize)]
struct Minted {
    token: String,
    expires_at: Timestamp,
}

#[derive(Deserialize)]
struct Installation {
    id: u64,
}

impl Credentials {
    pub(super) fn token(&self, api: &Api) -> anyhow::Result<String> {
        match self {
            Self::Token(token) => Ok(token.clone()),
            Self::App(app) => app.token(api).context("the GitHub App got no token"),
        }
    }

    /// Forgets a token that GitHub refused. False when there is no other to try.
    pub(super) fn renew(&self) -> bool {
        matches!(self, Self::App(app) if app.minted.lock().take().is_some())
    }
}

impl App {
    /// `key` is the PEM file that GitHub hands out, in base64 or as it is.
    pub fn new(id: String, key: &str, installation: Option<u64>) -> anyhow::Result<Self> {
        let decoded = BASE64_STANDARD.decode(key.split_whitespace().collect::<String>());
        let pem = decoded.map_or_else(|_| key.replace(r"\n", "\n"), |bytes| String::from_utf8_lossy(&bytes).into());
        let pem = pem.trim_start_matches('\u{feff}').trim();
        let key = PrivateKey::from_pkcs1_pem(pem).ok().or_else(|| PrivateKey::from_pkcs8_pem(pem).ok());
        let key =
            key.ok_or_else(|| anyhow!("GITHUB_APP_PRIVATE_KEY is not an RSA key: give it `base64 -w0 key.pem`"))?;
        Ok(Self { id, key: SigningKey::new(key), installation, minted: Mutex::default() })
    }

    fn token(&self, api: &Api) -> anyhow::Result<String> {
        let mut minted = self.minted.lock();
        if let Some(minted) = minted.as_ref().filter(|minted| Timestamp::now() + MARGIN < minted.expires_at) {
            return Ok(minted.token.clone());
        }
        let installation = match self.installation {
            Some(id) => id,
            None => self.ask::<Installation>(api, Method::GET, &format!("/orgs/{}/installation", api.org))?.id,
        };
        let fresh = self.ask(api, Method::POST, &format!("/app/installations/{installation}/access_tokens"))?;
        Ok(minted.insert(fresh).token.clone())
    }

    fn ask<T: serde::de::DeserializeOwned>(&self, api: &Api, method: Method, path: &str) -> anyhow::Result<T> {
        Ok(api.send_as(&|| self.jwt(), api.request(method, &api.url(path), None)?)?.body_mut().read_json()?)
    }

    /// GitHub allows ten minutes at most, and asks for a minute's allowance for clocks that differ.
    fn jwt(&self) -> anyhow::Result<String> {
        let now = Timestamp::now().as_second();
        let parts = [json!({"alg": "RS256", "typ": "JWT"}), json!({"iat": now - 60, "exp": now + 480, "iss": self.id})];
        let signed = parts.map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
        let signature = self.key.try_sign(signed.as_bytes())?;
        Ok(format!("{signed}.{}", BASE64_URL_SAFE_NO_PAD.encode(signature.to_bytes())))
    }
}
