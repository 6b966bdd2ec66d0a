//! Signed requests to one of AWS's "query" APIs: a form goes in, and XML comes back.

use std::collections::HashMap;

use reqsign_aws_v4::{Credential, DefaultCredentialProvider, RequestSigner};
use reqsign_core::{Context, Signer, hash};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::context;
use crate::http::Http;

const MAX_MESSAGE_CHARS: usize = 400;

pub struct Api {
    /// As in host names and signatures.
    pub service: &'static str,
    pub version: &'static str,
    /// The variable that overrides this service's endpoint alone.
    pub endpoint_variable: &'static str,
}

#[derive(Clone)]
pub struct Client {
    context: Context,
    signer: Signer<Credential>,
    endpoint: String,
    version: &'static str,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Refusal {
    error: Cause,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "PascalCase", default)]
struct Cause {
    code: String,
    message: String,
}

impl Client {
    /// Credentials are looked for when the first request is made.
    pub fn new(api: &Api, http: &Http, variables: HashMap<String, String>) -> Result<Self, String> {
        let first =
            |names: [&str; 2]| names.iter().filter_map(|name| variables.get(*name)).find(|it| !it.is_empty()).cloned();
        let region = first(["AWS_REGION", "AWS_DEFAULT_REGION"]).ok_or("AWS_REGION is not set for the controller")?;
        let endpoint = first([api.endpoint_variable, "AWS_ENDPOINT_URL"]).unwrap_or_else(|| {
            let china = if region.starts_with("cn-") { ".cn" } else { "" };
            format!("https://{}.{region}.amazonaws.com{china}/", api.service)
        });
        let context = context::new(http, variables);
        let signer =
            Signer::new(context.clone(), DefaultCredentialProvider::new(), RequestSigner::new(api.service, &region));
        Ok(Self { context, signer, endpoint, version: api.version })
    }

    pub async fn call<T: DeserializeOwned>(&self, action: &str, parameters: &[(&str, &str)]) -> Result<T, String> {
        let envelope = [("Action", action), ("Version", self.version)];
        let form =
            form_urlencoded::Serializer::new(String::new()).extend_pairs(envelope).extend_pairs(parameters).finish();
        let response = self.send(form).await.map_err(|error| format!("{action}: {}", brief(&error.to_string())))?;
        let text = String::from_utf8_lossy(response.body());
        if response.status().is_success() {
            let undecodable = |error: quick_xml::DeError| {
                format!("{action}: the answer does not decode: {}", brief(&error.to_string()))
            };
            return quick_xml::de::from_str(&text).map_err(undecodable);
        }
        Err(match quick_xml::de::from_str(&text) {
            Ok(Refusal { error }) => format!("{action}: {}", brief(&format!("{}: {}", error.code, error.message))),
            Err(_) => format!("{action}: HTTP status {}", response.status().as_u16()),
        })
    }

    async fn send(&self, form: String) -> reqsign_core::Result<http::Response<bytes::Bytes>> {
        let request = http::Request::post(&self.endpoint)
            .header(http::header::CONTENT_TYPE, "application/x-www-form-urlencoded")
            .header("x-amz-content-sha256", hash::hex_sha256(self.context.crypto_provider()?, form.as_bytes())?)
            .body(form.into())
            .map_err(|_| reqsign_core::Error::unexpected("the AWS endpoint or region is malformed"))?;
        let (mut head, body) = request.into_parts();
        self.signer.sign(&mut head, None).await?;
        self.context.http_send(http::Request::from_parts(head, body)).await
    }
}

/// After its first line, a complaint about a signature quotes the request, session token included.
fn brief(message: &str) -> String {
    message.lines().next().unwrap_or_default().chars().take(MAX_MESSAGE_CHARS).collect()
}
