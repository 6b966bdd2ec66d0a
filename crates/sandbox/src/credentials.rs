//! Keys, certificates and tokens, made anew for each control plane.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use rcgen::{
    BasicConstraints, CertificateParams, DnType, ExtendedKeyUsagePurpose, IsCa, Issuer, KeyPair, KeyUsagePurpose,
};
use ring::rand::SystemRandom;
use serde_json::json;

use crate::scratch::Scratch;

/// Who a kubeconfig signs in as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum User {
    /// May do anything.
    Admin,
    /// May do nothing until a role is bound to the user `guest`.
    Guest,
}

impl User {
    const ALL: [Self; 2] = [Self::Admin, Self::Guest];

    fn name(self) -> &'static str {
        match self {
            Self::Admin => "admin",
            Self::Guest => "guest",
        }
    }

    fn group(self) -> &'static str {
        match self {
            Self::Admin => "system:masters",
            Self::Guest => "guests",
        }
    }

    pub(crate) fn kubeconfig_name(self) -> String {
        format!("{}.kubeconfig", self.name())
    }
}

pub(crate) struct Credentials {
    pub authority: PathBuf,
    /// Serves both etcd and the API server, and admits the API server to etcd.
    pub certificate: PathBuf,
    pub key: PathBuf,
    pub service_account_key: PathBuf,
    pub service_account_public_key: PathBuf,
    pub tokens: PathBuf,
}

impl Credentials {
    /// Also writes a kubeconfig for each user, which points at `server`.
    pub fn write(folder: &Scratch, server: &str) -> Result<Self> {
        let (authority_key, key, signing_key) = (KeyPair::generate()?, KeyPair::generate()?, KeyPair::generate()?);
        let authority_parameters = authority_parameters();
        let authority = folder.write("ca.crt", authority_parameters.self_signed(&authority_key)?.pem())?;
        let certificate = loopback_parameters()?.signed_by(&key, &Issuer::new(authority_parameters, authority_key))?;
        let mut tokens = String::new();
        for user in User::ALL {
            let (name, token) = (user.name(), random_token()?);
            tokens += &format!("{token},{name},{name},{}\n", user.group());
            let kubeconfig = json!({
                "apiVersion": "v1",
                "kind": "Config",
                "current-context": "sandbox",
                "clusters": [{"name": "sandbox", "cluster": {"server": server, "certificate-authority": authority}}],
                "users": [{"name": name, "user": {"token": token}}],
                "contexts": [{"name": "sandbox", "context": {"cluster": "sandbox", "user": name}}],
            });
            folder.write(&user.kubeconfig_name(), kubeconfig.to_string())?;
        }
        Ok(Self {
            authority,
            certificate: folder.write("loopback.crt", certificate.pem())?,
            key: folder.write("loopback.key", key.serialize_pem())?,
            service_account_key: folder.write("service-accounts.key", signing_key.serialize_pem())?,
            service_account_public_key: folder.write("service-accounts.pub", signing_key.public_key_pem())?,
            tokens: folder.write("tokens.csv", tokens)?,
        })
    }
}

fn authority_parameters() -> CertificateParams {
    let mut parameters = CertificateParams::default();
    parameters.distinguished_name.push(DnType::CommonName, "Tidegate sandbox authority");
    parameters.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
    parameters.key_usages = vec![KeyUsagePurpose::KeyCertSign];
    parameters
}

fn loopback_parameters() -> Result<CertificateParams> {
    let mut parameters = CertificateParams::new(["127.0.0.1".to_owned(), "localhost".to_owned()])?;
    parameters.distinguished_name.push(DnType::CommonName, "Tidegate sandbox");
    parameters.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth, ExtendedKeyUsagePurpose::ClientAuth];
    parameters.use_authority_key_identifier_extension = true;
    Ok(parameters)
}

fn random_token() -> Result<String> {
    let random = ring::rand::generate::<[u8; 24]>(&SystemRandom::new());
    Ok(hex::encode(random.map_err(|_| anyhow!("the system gives no random numbers"))?.expose()))
}
