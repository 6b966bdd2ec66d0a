//! Whom to trust.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};

const SYSTEM_DIRECTORY: &str = "/etc/ssl/certs";

/// Trusts `own` besides the system's roots.
pub fn config(accepts_any_certificate: bool, own: Roots) -> Result<ClientConfig, Error> {
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but it is the provider of the whole binary")]
    let provider = rustls::crypto::ring::default_provider();
    let verifier = Verifier { algorithms: provider.signature_verification_algorithms, accepts_any_certificate, own };
    let builder = ClientConfig::builder_with_provider(provider.into()).with_safe_default_protocol_versions()?;
    Ok(builder.dangerous().with_custom_certificate_verifier(Arc::new(verifier)).with_no_client_auth())
}

#[derive(Debug)]
pub struct Roots {
    certificates: Vec<CertificateDer<'static>>,
    store: RootCertStore,
}

impl Roots {
    pub fn new(certificates: Vec<CertificateDer<'static>>) -> Self {
        let mut store = RootCertStore::empty();
        store.add_parsable_certificates(certificates.iter().cloned());
        Self { certificates, store }
    }

    /// `None` unless it holds certificates, and each of them decodes.
    pub fn from_pem(pem: &str) -> Option<Self> {
        let certificates = CertificateDer::pem_slice_iter(pem.trim_start_matches('\u{feff}').as_bytes());
        let roots = Self::new(certificates.collect::<Result<_, _>>().ok()?);
        (!roots.store.is_empty() && roots.store.len() == roots.certificates.len()).then_some(roots)
    }
}

/// Loaded at the first handshake, so a controller that needs none runs without any. As in Go, `SSL_CERT_FILE` adds to
/// the system's directory, and `SSL_CERT_DIR` replaces it.
fn system_roots() -> &'static Roots {
    static ROOTS: OnceLock<Roots> = OnceLock::new();
    ROOTS.get_or_init(|| {
        let mut certificates = rustls_native_certs::load_native_certs().certs;
        if std::env::var_os("SSL_CERT_FILE").is_some() && std::env::var_os("SSL_CERT_DIR").is_none() {
            let system = rustls_native_certs::load_certs_from_paths(None, Some(Path::new(SYSTEM_DIRECTORY)));
            certificates.extend(system.certs);
        }
        Roots::new(certificates)
    })
}

/// For a client that takes roots, and no verifier.
pub fn system_certificates() -> impl Iterator<Item = &'static CertificateDer<'static>> {
    system_roots().certificates.iter().filter(|root| webpki::anchor_from_trusted_cert(root).is_ok())
}

#[derive(Debug)]
struct Verifier {
    algorithms: WebPkiSupportedAlgorithms,
    accepts_any_certificate: bool,
    own: Roots,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        leaf: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        if !self.accepts_any_certificate {
            let parsed = ParsedCertificate::try_from(leaf)?;
            let verify = |Roots { certificates, store }: &Roots| {
                match verify_server_cert_signed_by_trust_anchor(&parsed, store, intermediates, now, self.algorithms.all)
                {
                    // `openssl req -x509` makes such a certificate, and Go accepts it once it is a root. This error
                    // comes only after its dates have been checked.
                    Err(error) if is_ca_as_leaf(&error) && certificates.iter().any(|root| root == leaf) => Ok(()),
                    Err(error) if is_ca_as_leaf(&error) => Err(CertificateError::UnknownIssuer.into()),
                    verified => verified,
                }
            };
            verify(&self.own).or_else(|_| verify(system_roots()))?;
            verify_server_name(&parsed, name)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.signed(|| verify_tls12_signature(message, certificate, signature, &self.algorithms))
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.signed(|| verify_tls13_signature(message, certificate, signature, &self.algorithms))
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

impl Verifier {
    /// A signature by an unchecked key proves nothing, and verifying it would refuse version 1 certificates.
    fn signed(
        &self,
        verify: impl FnOnce() -> Result<HandshakeSignatureValid, Error>,
    ) -> Result<HandshakeSignatureValid, Error> {
        if self.accepts_any_certificate { Ok(HandshakeSignatureValid::assertion()) } else { verify() }
    }
}

fn is_ca_as_leaf(error: &Error) -> bool {
    let Error::InvalidCertificate(CertificateError::Other(other)) = error else { return false };
    matches!(other.0.downcast_ref(), Some(webpki::Error::CaUsedAsEndEntity))
}
