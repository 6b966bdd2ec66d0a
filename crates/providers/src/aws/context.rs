//! What `reqsign` needs of the outside world, from the parts that this program has anyway.

use std::collections::HashMap;
use std::fmt;

use bytes::Bytes;
use reqsign_core::crypto::CryptoProvider;
use reqsign_core::{Context, Error, FileRead, HttpSend, Result, StaticEnv};
use ring::{digest, hmac};

use crate::http::{Http, Request, parse_url};

pub fn new(http: &Http, variables: HashMap<String, String>) -> Context {
    let environment = StaticEnv { home_dir: variables.get("HOME").map(Into::into), envs: variables };
    Context::new().with_env(environment).with_crypto(Ring).with_file_read(Files).with_http_send(Sender(http.clone()))
}

#[derive(Debug)]
struct Ring;

fn sized<const N: usize>(bytes: impl AsRef<[u8]>) -> Result<[u8; N]> {
    bytes.as_ref().try_into().map_err(|_| Error::unexpected("a digest has the wrong length"))
}

impl CryptoProvider for Ring {
    fn sha1(&self, input: &[u8]) -> Result<[u8; 20]> {
        sized(digest::digest(&digest::SHA1_FOR_LEGACY_USE_ONLY, input))
    }

    fn sha256(&self, input: &[u8]) -> Result<[u8; 32]> {
        sized(digest::digest(&digest::SHA256, input))
    }

    fn hmac_sha1(&self, key: &[u8], input: &[u8]) -> Result<[u8; 20]> {
        sized(hmac::sign(&hmac::Key::new(hmac::HMAC_SHA1_FOR_LEGACY_USE_ONLY, key), input))
    }

    fn hmac_sha256(&self, key: &[u8], input: &[u8]) -> Result<[u8; 32]> {
        sized(hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, key), input))
    }
}

#[derive(Debug)]
struct Files;

impl FileRead for Files {
    async fn file_read(&self, path: &str) -> Result<Vec<u8>> {
        tokio::fs::read(path)
            .await
            .map_err(|error| Error::unexpected(format!("cannot read {path}: {error}")).with_source(error))
    }
}

struct Sender(Http);

impl fmt::Debug for Sender {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Sender")
    }
}

impl HttpSend for Sender {
    async fn http_send(&self, request: http::Request<Bytes>) -> Result<http::Response<Bytes>> {
        let (head, body) = request.into_parts();
        // The URL may hold a token.
        let url =
            parse_url("", &head.uri.to_string()).map_err(|_| Error::unexpected("an AWS endpoint is no HTTP URL"))?;
        let body = (head.method != http::Method::GET).then(|| String::from_utf8_lossy(&body).into_owned());
        let request = Request { headers: head.headers, body, ..Request::new(head.method, url, false) };
        let response = self.0.send(request).await.map_err(Error::unexpected)?;
        let status = response.status();
        let mut answer = http::Response::new(response.text().await.map_err(Error::unexpected)?.into());
        *answer.status_mut() = status;
        Ok(answer)
    }
}
