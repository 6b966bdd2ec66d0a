//! The web provider: any HTTP endpoint.

use std::time::Duration;

use reqwest::Method;
use tidegate_api::analysis::WebMetric;
use tidegate_expr::{JsonPath, Measured, Value};

use crate::http::{self, Http, Request};
use crate::judge::Reading;
use crate::secrets::Secrets;
use crate::{Read, authentication};

pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

pub async fn fetch(http: &Http, web: &WebMetric, secrets: &mut Secrets) -> Result<Read, String> {
    let method = if web.method.is_empty() { Ok(Method::GET) } else { web.method.parse() };
    let method = method.map_err(|_| format!("method {:?} is no HTTP method", web.method))?;
    let mut request = Request::new(method, http::parse_url("url", &web.url)?, web.insecure);
    request.set_headers(&web.headers)?;
    match &web.json_body {
        Some(json) => request.set_body("application/json", json.to_string())?,
        None if request.method == Method::GET => {}
        None => request.body = Some(web.body.clone()),
    }
    authentication::authorize(http, &mut request, &web.authentication, secrets).await?;

    let response = http.send(request).await?;
    if !response.status().is_success() {
        return Err(format!("received non 2xx response code: {}", response.status().as_u16()));
    }
    let (body, path) = (response.text().await?, web.json_path.clone());
    Ok(Box::new(move |secrets| read(body, &path, secrets)))
}

/// An answer that is not JSON is judged as text.
fn read(body: String, path: &str, secrets: &Secrets) -> Result<Reading, String> {
    let (result, value) = match Value::from_json(&body)? {
        None => (Value::from(&*body), body),
        Some(document) => {
            let found = select(document, path);
            let found = found.map_err(|problem| format!("jsonPath {path}: {}", secrets.unless_in(path, problem)))?;
            let value = found.to_json();
            (found, value)
        }
    };
    Ok(Reading { result: Measured::new(result), value, metadata: Default::default() })
}

fn select(document: Value, path: &str) -> Result<Value, String> {
    if path.is_empty() {
        return Ok(document);
    }
    JsonPath::parse(path).map_err(|error| error.to_string())?.first_match(&document).cloned()
}
