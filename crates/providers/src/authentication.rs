//! Signs a request in.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use reqwest::Method;
use reqwest::header::{ACCEPT, AUTHORIZATION};
use serde_json::Value;
use tidegate_api::analysis::{Authentication, OAuth2Config};
use tidegate_api::meta::is_default;

use crate::http::{self, Http, Request};
use crate::secrets::Secrets;

pub async fn authorize(
    http: &Http,
    request: &mut Request,
    Authentication { sigv4, oauth2, basic_auth }: &Authentication,
    secrets: &mut Secrets,
) -> Result<(), String> {
    if !is_default(sigv4) {
        Err("authentication.sigv4 is not supported by this version of Tidegate".into())
    } else if !is_default(oauth2) {
        let token = token(http, oauth2, request.is_insecure, secrets).await;
        let token = token.map_err(|problem| format!("cannot get an OAuth 2 token: {problem}"))?;
        secrets.add(&token);
        request.set_header(AUTHORIZATION, &format!("Bearer {token}"))
    } else if !is_default(basic_auth) {
        set_basic(request, &basic_auth.username, &basic_auth.password, secrets)
    } else {
        Ok(())
    }
}

fn set_basic(request: &mut Request, username: &str, password: &str, secrets: &mut Secrets) -> Result<(), String> {
    let credentials = STANDARD.encode(format!("{username}:{password}"));
    secrets.add(&credentials);
    request.set_header(AUTHORIZATION, &format!("Basic {credentials}"))
}

/// The client credentials grant of RFC 6749. Servers take the client's secret either in a header or in the form, and
/// do not say which, so both are tried.
async fn token(http: &Http, config: &OAuth2Config, is_insecure: bool, secrets: &mut Secrets) -> Result<String, String> {
    let mut in_form = Request::new(Method::POST, http::parse_url("tokenUrl", &config.token_url)?, is_insecure);
    in_form.set_header(ACCEPT, "application/json")?;
    let scope = config.scopes.join(" ");
    let mut fields = vec![("grant_type", "client_credentials")];
    fields.extend((!scope.is_empty()).then_some(("scope", &*scope)));

    let mut in_header = in_form.clone();
    let encoded = |text: &str| form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>();
    set_basic(&mut in_header, &encoded(&config.client_id), &encoded(&config.client_secret), secrets)?;
    in_header.set_form(&fields)?;
    if let Ok(token) = read_token(http.send(in_header).await?).await {
        return Ok(token);
    }
    fields.extend([("client_id", &*config.client_id), ("client_secret", &*config.client_secret)]);
    in_form.set_form(&fields)?;
    read_token(http.send(in_form).await?).await
}

async fn read_token(response: http::Response) -> Result<String, String> {
    let status = response.status();
    let answer: Value = serde_json::from_str(&response.text().await?).unwrap_or_default();
    match answer["access_token"].as_str() {
        Some(token) if status.is_success() && !token.is_empty() => Ok(token.to_owned()),
        _ => Err(format!("{status}: {}", answer["error"].as_str().unwrap_or("the answer has no access_token"))),
    }
}
