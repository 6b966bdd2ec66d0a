use std::sync::Arc;

use rcgen::{BasicConstraints, CertificateParams, IsCa, KeyPair};
use rustls::ServerConfig;
use rustls::pki_types::PrivatePkcs8KeyDer;
use serde_json::json;
use tidegate_api::analysis::AnalysisPhase::Successful;

use crate::measure;
use crate::mock::{Server, ok};

const CASES_VARIABLE: &str = "TIDEGATE_TEST_TLS_CASES";

/// A server with a self-signed certificate, and that certificate as PEM.
async fn server(name: &str, is_ca: bool, last_year: i32) -> (Server, String) {
    let (key, mut parameters) = (KeyPair::generate().unwrap(), CertificateParams::new([name.to_owned()]).unwrap());
    parameters.is_ca = if is_ca { IsCa::Ca(BasicConstraints::Unconstrained) } else { IsCa::NoCa };
    parameters.not_after = rcgen::date_time_ymd(last_year, 1, 1);
    parameters.distinguished_name.push(rcgen::DnType::CommonName, format!("{name} {is_ca} {last_year}"));
    let certificate = parameters.self_signed(&key).unwrap();
    #[allow(deprecated, reason = "ring is the provider of the whole binary")]
    let builder = ServerConfig::builder_with_provider(rustls::crypto::ring::default_provider().into());
    let builder = builder.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    let key = PrivatePkcs8KeyDer::from(key.serialize_der()).into();
    let config = builder.with_single_cert(vec![certificate.der().clone()], key).unwrap();
    (Server::start_with(Some(Arc::new(config).into()), |_| ok("true")).await, certificate.pem())
}

#[tokio::test]
async fn an_unknown_certificate_is_accepted_only_when_insecure() {
    for is_ca in [false, true] {
        let (server, _) = server("127.0.0.1", is_ca, 3000).await;
        let asked = |insecure| measure(json!({"provider": {"web": {"url": server.url, "insecure": insecure}}}));
        assert_eq!(asked(true).await.phase, Successful);
        assert_eq!(asked(false).await.message, "no answer: invalid peer certificate: UnknownIssuer");
    }
}

/// The roots are those of the process, so the test runs itself again with the variable set.
#[tokio::test]
async fn ssl_cert_file_makes_a_certificate_trusted_within_its_names_and_dates() {
    if let Ok(cases) = std::env::var(CASES_VARIABLE) {
        for (url, expected) in serde_json::from_str::<Vec<(String, String)>>(&cases).unwrap() {
            let measurement = measure(json!({"provider": {"web": {"url": url}}})).await;
            assert!(format!("{} {}", measurement.phase, measurement.message).contains(&expected), "{measurement:?}");
        }
        return;
    }
    let cases = [
        (server("127.0.0.1", false, 3000).await, "Successful"),
        (server("127.0.0.1", true, 3000).await, "Successful"),
        (server("127.0.0.1", true, 2001).await, "expired"),
        (server("elsewhere.test", true, 3000).await, "not valid for name"),
    ];
    let roots = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&roots, cases.iter().map(|((_, pem), _)| pem.as_str()).collect::<String>()).unwrap();
    let mut child = tokio::process::Command::new(std::env::current_exe().unwrap());
    child.arg("ssl_cert_file_makes").env("SSL_CERT_FILE", roots.path());
    child.env(
        CASES_VARIABLE,
        json!(cases.each_ref().map(|((server, _), expected)| (&server.url, expected))).to_string(),
    );
    let output = String::from_utf8(child.output().await.unwrap().stdout).unwrap();
    assert!(output.contains("ok. 1 passed"), "{output}");
}
