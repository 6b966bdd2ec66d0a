//! Requests to other people's servers: bounded in size, and careful with credentials.

use std::error::Error;
use std::net::IpAddr;

use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue, LOCATION};
use reqwest::{Client, Method, StatusCode, Url, redirect};
use tidegate_api::analysis::WebMetricHeader;

use crate::tls;

const MAX_BODY_BYTES: usize = 4 << 20;
const MAX_REDIRECTS: usize = 10;
const MAX_IDLE_CONNECTIONS_PER_HOST: usize = 4;

#[derive(Clone)]
pub struct Http {
    verifying: Clients,
    trusting: Clients,
}

#[derive(Clone)]
struct Clients {
    /// Follows `HTTP_PROXY`, `HTTPS_PROXY` and `NO_PROXY`.
    remote: Client,
    loopback: Client,
}

#[derive(Clone)]
pub struct Request {
    pub method: Method,
    pub url: Url,
    pub headers: HeaderMap,
    pub body: Option<String>,
    pub is_insecure: bool,
}

pub struct Response(reqwest::Response);

impl Clients {
    fn new(is_insecure: bool) -> Result<Self, Box<dyn Error>> {
        let tls = tls::config(is_insecure)?;
        let builder = || {
            Client::builder()
                .tls_backend_preconfigured(tls.clone())
                .redirect(redirect::Policy::none())
                .pool_max_idle_per_host(MAX_IDLE_CONNECTIONS_PER_HOST)
                .user_agent(concat!("tidegate/", env!("CARGO_PKG_VERSION")))
        };
        Ok(Self { remote: builder().build()?, loopback: builder().no_proxy().build()? })
    }
}

impl Http {
    pub fn new() -> Result<Self, String> {
        let clients = |is_insecure| Clients::new(is_insecure).map_err(|error| cause(&*error));
        Ok(Self { verifying: clients(false)?, trusting: clients(true)? })
    }

    /// Follows redirects. No error holds the URL, which may be a Secret.
    pub async fn send(&self, mut request: Request) -> Result<Response, String> {
        for _ in 0..=MAX_REDIRECTS {
            let clients = if request.is_insecure { &self.trusting } else { &self.verifying };
            let client = if is_loopback(&request.url) { &clients.loopback } else { &clients.remote };
            let Request { method, url, headers, body, .. } = request.clone();
            let builder = body.into_iter().fold(client.request(method, url).headers(headers), |to, body| to.body(body));
            let response =
                builder.send().await.map_err(|error| format!("no answer: {}", cause(&error.without_url())))?;
            match (response.status().as_u16(), response.headers().get(LOCATION)) {
                (status @ (301..=303 | 307 | 308), Some(location)) => request.redirect(location, status >= 307)?,
                _ => return Ok(Response(response)),
            }
        }
        Err(format!("stopped after {MAX_REDIRECTS} redirects"))
    }
}

impl Request {
    pub fn new(method: Method, url: Url, is_insecure: bool) -> Self {
        Self { method, url, headers: HeaderMap::new(), body: None, is_insecure }
    }

    /// White space around a value is dropped, as a Secret made from a file ends in a line break.
    pub fn set_headers(&mut self, headers: &[WebMetricHeader]) -> Result<(), String> {
        for WebMetricHeader { key, value } in headers {
            let name = HeaderName::try_from(key).map_err(|_| format!("{key:?} is not a header's name"))?;
            self.set_header(name, value.trim())?;
        }
        Ok(())
    }

    pub fn set_header(&mut self, name: HeaderName, value: &str) -> Result<(), String> {
        let mut value = HeaderValue::try_from(value).map_err(|_| format!("header {name} has a control character"))?;
        value.set_sensitive(true);
        self.headers.try_insert(name, value).map(drop).map_err(|_| "there are too many headers".into())
    }

    pub fn set_body(&mut self, content_type: &str, body: String) -> Result<(), String> {
        self.body = Some(body);
        self.set_header(CONTENT_TYPE, content_type)
    }

    pub fn set_form(&mut self, fields: &[(&str, &str)]) -> Result<(), String> {
        let form = form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
        self.set_body("application/x-www-form-urlencoded", form)
    }

    /// Any header and any body may hold a credential, so none goes to another server.
    fn redirect(&mut self, location: &HeaderValue, repeats_request: bool) -> Result<(), String> {
        let target = location.to_str().ok().and_then(|location| self.url.join(location).ok());
        let target = target.filter(is_http).ok_or("the server redirects to something that is no HTTP URL")?;
        if !repeats_request {
            (self.method, self.body) = (Method::GET, None);
            self.headers.remove(CONTENT_TYPE);
        }
        if !is_same_server(&self.url, &target) {
            if self.body.is_some() {
                return Err("the server redirects to another one, which is not given the request's body".into());
            }
            self.headers.clear();
        }
        self.url = target;
        Ok(())
    }
}

impl Response {
    pub fn status(&self) -> StatusCode {
        self.0.status()
    }

    pub async fn text(mut self) -> Result<String, String> {
        let mut body = Vec::new();
        let broken = |error: reqwest::Error| format!("the answer broke off: {}", cause(&error.without_url()));
        while let Some(chunk) = self.0.chunk().await.map_err(broken)? {
            if body.len() + chunk.len() > MAX_BODY_BYTES {
                return Err(format!("the answer is larger than {} MiB", MAX_BODY_BYTES >> 20));
            }
            body.extend_from_slice(&chunk);
        }
        Ok(String::from_utf8(body).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()))
    }
}

pub fn parse_url(field: &str, text: &str) -> Result<Url, String> {
    Url::parse(text).ok().filter(is_http).ok_or_else(|| format!("{field} {text:?} is no http or https URL"))
}

fn is_http(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default();
    host == "localhost" || host.trim_matches(['[', ']']).parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

/// An upgrade to HTTPS on the usual ports counts as the same server.
fn is_same_server(from: &Url, to: &Url) -> bool {
    from.host() == to.host() && from.port() == to.port() && (from.scheme() == to.scheme() || to.scheme() == "https")
}

/// The outer errors say only that a request was being sent.
fn cause(error: &(dyn Error + 'static)) -> String {
    std::iter::successors(Some(error), |error| (*error).source()).last().unwrap_or(error).to_string()
}
