//! The settings under `trafficRouting.plugins`, as the Gateway API plugin for Argo Rollouts defines them.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;
use tidegate_api::kind::{Key, Kind};
use tidegate_api::rollout::GATEWAY_API_PLUGIN;
use tidegate_api::selector::LabelSelector;

use crate::routers::subject::Subject;

/// Each kind, and how the names of its three settings begin.
const KINDS: [(Kind, &str); 4] = [
    (Kind::HttpRoute, "httpRoute"),
    (Kind::GrpcRoute, "grpcRoute"),
    (Kind::TcpRoute, "tcpRoute"),
    (Kind::TlsRoute, "tlsRoute"),
];

#[derive(Default)]
pub struct Config {
    pub namespace: String,
    pub named: Vec<Named>,
    pub selectors: Vec<(Kind, String, LabelSelector)>,
    /// The key and value that mark a route during an update.
    pub label: Option<(String, String)>,
    /// Settings that do not decode, each with the cause. The others still apply.
    pub malformed: Vec<(String, String)>,
    pub unknown: Vec<String>,
}

pub struct Named {
    pub key: Key,
    pub setting: String,
    pub takes_managed_routes: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Listed {
    name: String,
    #[serde(default)]
    use_header_routes: bool,
}

/// Hands out each setting once. Like Go, it ignores the case of their names.
struct Reader<'a> {
    left: BTreeMap<String, (&'a String, &'a Value)>,
    malformed: Vec<(String, String)>,
}

impl<'a> Reader<'a> {
    fn take<T: Deserialize<'a>>(&mut self, name: &str) -> Option<T> {
        let (_, value) = self.left.remove(&name.to_lowercase())?;
        Option::deserialize(value).map_err(|error| self.malformed.push((name.to_owned(), error.to_string()))).ok()?
    }

    fn text(&mut self, name: &str, default: &str) -> String {
        self.take(name).filter(|text: &&str| !text.is_empty()).unwrap_or(default).to_owned()
    }
}

impl Config {
    pub fn of(subject: Subject<'_>) -> Option<Self> {
        let settings = subject.routing.plugins.get(GATEWAY_API_PLUGIN)?.as_object().into_iter().flatten();
        let left = settings.map(|(name, value)| (name.to_lowercase(), (name, value))).collect();
        let mut reader = Reader { left, malformed: Vec::new() };
        let mut config = Self { namespace: reader.text("namespace", subject.namespace()), ..Self::default() };
        for (kind, one) in KINDS {
            config.read_routes(&mut reader, kind, one);
        }
        let key = reader.text("inProgressLabelKey", "rollouts.argoproj.io/gatewayapi-canary");
        let value = reader.text("inProgressLabelValue", "in-progress");
        config.label = (reader.take("disableInProgressLabel") != Some(true)).then_some((key, value));
        let unknown = reader.left.into_values().map(|(name, _)| name.clone()).collect();
        Some(Self { malformed: reader.malformed, unknown, ..config })
    }

    fn read_routes(&mut self, reader: &mut Reader<'_>, kind: Kind, one: &str) {
        let (many, by_label) = (format!("{one}s"), format!("{one}Selector"));
        let single = (one, Listed { name: reader.text(one, ""), use_header_routes: true });
        let listed = reader.take::<Vec<Listed>>(&many).unwrap_or_default().into_iter().map(|route| (&*many, route));
        for (setting, route) in [single].into_iter().chain(listed).filter(|(_, route)| !route.name.is_empty()) {
            self.named.push(Named {
                key: Key::new(kind, &self.namespace, &route.name),
                setting: setting.to_owned(),
                takes_managed_routes: route.use_header_routes && matches!(kind, Kind::HttpRoute | Kind::GrpcRoute),
            });
        }
        self.selectors.extend(reader.take(&by_label).map(|selector| (kind, by_label, selector)));
    }

    /// Without its labels, any route of a kind that has a selector may be meant.
    pub fn may_name(&self, key: &Key) -> bool {
        let is_selected = key.namespace == self.namespace && self.selectors.iter().any(|(kind, ..)| *kind == key.kind);
        is_selected || !self.malformed.is_empty() || self.named.iter().any(|named| named.key == *key)
    }
}

/// The path of a setting below `trafficRouting`.
pub fn field(setting: &str) -> String {
    let dot = if setting.is_empty() { "" } else { "." };
    format!("plugins[{GATEWAY_API_PLUGIN}]{dot}{setting}")
}
