//! Which routes of a VirtualService a Rollout means.

use std::collections::BTreeSet;

use serde_json::Value;
use tidegate_api::rollout::IstioVirtualService;

use crate::routers::json::Json;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Protocol {
    Http,
    Tls,
    Tcp,
}

/// One entry of `routes`, `tlsRoutes` or `tcpRoutes`.
pub enum Selector<'a> {
    Name(&'a str),
    Match { port: i64, hosts: &'a [String] },
}

impl Protocol {
    pub const ALL: [Self; 3] = [Self::Http, Self::Tls, Self::Tcp];

    /// The list in the VirtualService's spec.
    pub fn member(self) -> &'static str {
        match self {
            Self::Http => "http",
            Self::Tls => "tls",
            Self::Tcp => "tcp",
        }
    }

    /// The list in the Rollout's spec, by name, and its entries.
    pub fn selectors(self, listed: &IstioVirtualService) -> (&'static str, Vec<Selector<'_>>) {
        let tls = listed.tls_routes.iter().map(|route| Selector::Match { port: route.port, hosts: &route.sni_hosts });
        let tcp = listed.tcp_routes.iter().map(|route| Selector::Match { port: route.port, hosts: &[] });
        match self {
            Self::Http => ("routes", listed.routes.iter().map(|name| Selector::Name(name)).collect()),
            Self::Tls => ("tlsRoutes", tls.collect()),
            Self::Tcp => ("tcpRoutes", tcp.collect()),
        }
    }
}

impl Selector<'_> {
    pub fn matches(&self, route: &Value) -> bool {
        match self {
            Self::Name(name) => route["name"].text() == *name,
            Self::Match { port, hosts } => {
                let matches = route["match"].items();
                let ports: BTreeSet<_> = matches.iter().map(|entry| entry["port"].as_i64().unwrap_or(0)).collect();
                let found = matches.iter().flat_map(|entry| entry["sniHosts"].items()).map(Json::text);
                ports.len() <= 1
                    && ports.first().unwrap_or(&0) == port
                    && found.collect::<BTreeSet<_>>() == hosts.iter().map(String::as_str).collect()
            }
        }
    }

    pub fn describe_missing(&self) -> String {
        match self {
            Self::Name(name) => format!("HTTP Route '{name}' is not found in the defined Virtual Service."),
            Self::Match { port, hosts: [] } => format!("no route matches exactly port {port}"),
            Self::Match { port, hosts } => format!("no route matches exactly port {port} and the SNI hosts {hosts:?}"),
        }
    }
}
