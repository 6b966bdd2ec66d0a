//! The outside programs that the sandbox runs, and where each is published.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Package {
    Etcd,
    /// kube-apiserver and kube-controller-manager.
    Kubernetes,
    Prometheus,
    Traefik,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(pub u32, pub u32, pub u32);

impl Version {
    /// The first `1.2.3` or `v1.2.3` on the first line.
    pub(super) fn find_in(output: &str) -> Option<Self> {
        output.lines().next()?.split_whitespace().find_map(|word| {
            let mut numbers = word.trim_start_matches('v').split(['.', '-', '+']).map(str::parse);
            Some(Self(numbers.next()?.ok()?, numbers.next()?.ok()?, numbers.next()?.ok()?))
        })
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.0, self.1, self.2)
    }
}

/// One file of an official release. Addresses lack their scheme, so that a mirror can take its place.
pub(super) struct Asset {
    pub folder: String,
    /// The program itself, or a `.tar.gz` that holds it.
    pub file: String,
    pub checksums: String,
    pub program: &'static str,
}

impl Package {
    pub fn name(self) -> &'static str {
        match self {
            Self::Etcd => "etcd",
            Self::Kubernetes => "kubernetes",
            Self::Prometheus => "prometheus",
            Self::Traefik => "traefik",
        }
    }

    pub(super) fn programs(self) -> &'static [&'static str] {
        match self {
            Self::Etcd => &["etcd"],
            Self::Kubernetes => &["kube-apiserver", "kube-controller-manager"],
            Self::Prometheus => &["prometheus"],
            Self::Traefik => &["traefik"],
        }
    }

    pub(super) fn version_argument(self) -> &'static str {
        if self == Self::Traefik { "version" } else { "--version" }
    }

    /// Any Prometheus will do, and conda-forge's build does not know its own version.
    pub(super) fn oldest_usable(self) -> Option<Version> {
        match self {
            Self::Etcd => Some(Version(3, 4, 16)),
            Self::Kubernetes => Some(Version(1, 30, 0)),
            Self::Prometheus => None,
            Self::Traefik => Some(Version(3, 7, 0)),
        }
    }

    pub(super) fn conda_spec(self) -> &'static str {
        match self {
            Self::Etcd => "etcd>=3.4.16",
            Self::Kubernetes => "kubernetes-server=1.34",
            Self::Prometheus => "prometheus",
            Self::Traefik => "traefik=3.7",
        }
    }

    /// The official release for Linux, on the architecture that Go calls `arch`.
    pub(super) fn assets(self, arch: &str) -> Vec<Asset> {
        let asset = |program: &&'static str| {
            let (folder, file, checksums) = match self {
                Self::Etcd => (
                    "github.com/etcd-io/etcd/releases/download/v3.6.8".to_owned(),
                    format!("etcd-v3.6.8-linux-{arch}.tar.gz"),
                    "SHA256SUMS".to_owned(),
                ),
                Self::Kubernetes => (
                    format!("dl.k8s.io/release/v1.34.3/bin/linux/{arch}"),
                    (*program).to_owned(),
                    format!("{program}.sha256"),
                ),
                Self::Prometheus => (
                    "github.com/prometheus/prometheus/releases/download/v3.5.0".to_owned(),
                    format!("prometheus-3.5.0.linux-{arch}.tar.gz"),
                    "sha256sums.txt".to_owned(),
                ),
                Self::Traefik => (
                    "github.com/traefik/traefik/releases/download/v3.7.1".to_owned(),
                    format!("traefik_v3.7.1_linux_{arch}.tar.gz"),
                    "traefik_v3.7.1_checksums.txt".to_owned(),
                ),
            };
            Asset { folder, file, checksums, program }
        };
        self.programs().iter().map(asset).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_are_read_as_each_program_prints_them() {
        assert_eq!(Version::find_in("etcd Version: 3.4.16\nGo Version: go1.13.15"), Some(Version(3, 4, 16)));
        assert_eq!(Version::find_in("Kubernetes v1.35.0-rc.1+abc"), Some(Version(1, 35, 0)));
        assert_eq!(Version::find_in("prometheus, version  (branch: )\n go version: 1.17.6"), None);
        assert_eq!(Version::find_in("v99999999999.1.1"), None);
    }
}
