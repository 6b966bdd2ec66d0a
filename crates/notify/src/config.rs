//! One namespace's ConfigMap and Secret. A broken entry is left out, and the others work.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;
use std::time::SystemTime;

use serde_json::{Map, Value};
use tidegate_core::analysis::redact;
use tidegate_expr::Environment;

use crate::encoding::uuid;
use crate::fields::{Fields, parse_list, parse_yaml};
use crate::message::Layout;
use crate::services::{Failure, Letter, Network, Service};
use crate::subject::Subject;
use crate::subscriptions::{Destination, Shared, Subscriptions};
use crate::trigger::Condition;

pub const CONFIG_MAP: &str = "argo-rollouts-notification-configmap";
pub const SECRET: &str = "argo-rollouts-notification-secret";

pub type SecretData = BTreeMap<String, Vec<u8>>;

#[derive(Clone, Default, PartialEq)]
pub struct Source {
    pub entries: BTreeMap<String, String>,
    pub secrets: SecretData,
    /// It is not the controller's own, so its services may not use the controller's identity or files.
    pub is_self_service: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub key: String,
    pub message: String,
}

#[derive(Default)]
pub struct Config {
    pub triggers: BTreeMap<String, Vec<Condition>>,
    pub problems: Vec<Problem>,
    pub(crate) source: Source,
    pub(crate) services: BTreeMap<String, Arc<Service>>,
    pub(crate) subscriptions: Subscriptions,
    templates: BTreeMap<String, Layout>,
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.key, self.message)
    }
}

impl Config {
    pub fn parse(source: Source) -> Self {
        let mut config = Self { source, ..Self::default() };
        for (key, text) in config.source.entries.clone() {
            let remarks = config.add(&key, &text).unwrap_or_else(|problem| vec![format!("{problem}; it is left out")]);
            for remark in remarks {
                config.problems.push(Problem { key: key.clone(), message: config.mask(&remark) });
            }
        }
        config
    }

    /// Returns remarks on an entry that is used.
    fn add(&mut self, key: &str, text: &str) -> Result<Vec<String>, String> {
        let mut idle = Vec::new();
        match key.split_once('.').unwrap_or((key, "")) {
            ("template", name) => {
                let layout;
                (layout, idle) = Layout::parse(parse_yaml(text)?)?;
                self.templates.insert(name.to_owned(), layout);
            }
            ("trigger", name) => {
                let mut conditions = Vec::new();
                for (index, fields) in parse_list(text)?.iter().map(Fields).enumerate() {
                    idle.extend(fields.check(Condition::SCHEMA)?.into_iter().map(str::to_owned));
                    conditions.push(Condition::parse(index, fields)?);
                }
                self.triggers.insert(name.to_owned(), conditions);
            }
            ("service", rest) => return self.add_service(rest, text),
            ("defaultTriggers", service) => {
                let names = parse_list(text)?.iter().map(|name| Fields(name).as_text()).collect();
                self.subscriptions.default_triggers.insert(service.to_owned(), names);
            }
            ("subscriptions", "") => {
                let mut remarks = Vec::new();
                for (index, entry) in parse_list(text)?.iter().enumerate() {
                    match Shared::parse(Fields(entry)) {
                        Ok(shared) => self.subscriptions.shared.push(shared),
                        Err(problem) => remarks.push(format!("{problem}; entry {} is left out", index + 1)),
                    }
                }
                return Ok(remarks);
            }
            _ => return Err("it is no service, template, trigger or subscription".into()),
        }
        Ok(idle.into_iter().map(|field| format!("{field} has no effect")).collect())
    }

    fn add_service(&mut self, key: &str, text: &str) -> Result<Vec<String>, String> {
        let (kind, name) = key.split_once('.').unwrap_or((key, key));
        if name.contains('.') {
            return Err("the key must be service.TYPE or service.TYPE.NAME".into());
        }
        let mut remarks = Vec::new();
        let settings = fill(parse_yaml(text)?, &self.source.secrets, &mut remarks);
        let (service, idle) = Service::new(kind, settings, self.source.is_self_service)?;
        self.services.insert(name.to_owned(), Arc::new(service));
        remarks.extend(idle.into_iter().map(|field| format!("{field} has no effect")));
        Ok(remarks)
    }

    /// Whether Rollouts without an annotation may be subscribed.
    pub fn has_subscriptions(&self) -> bool {
        !self.subscriptions.shared.is_empty()
    }

    /// Each as it was written.
    pub fn templates(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.templates.iter().map(|(name, layout)| (name.as_str(), &layout.source))
    }

    /// As it was written, or null.
    pub fn entry(&self, key: &str) -> Value {
        self.source.entries.get(key).and_then(|text| parse_yaml(text).ok()).unwrap_or_default()
    }

    pub fn environment(&self, subject: &Subject, now: SystemTime) -> Environment {
        subject.environment(&self.source.secrets, now)
    }

    /// Without a service of that name, every block is rendered.
    pub fn render(&self, names: &[String], subject: &Subject, to: &Destination) -> Result<Value, String> {
        let (variables, now) = (subject.variables(&self.source.secrets, to), SystemTime::now());
        let service = self.services.get(&to.service);
        let is_wanted = |key: &str| key == "message" || service.is_none_or(|service| service.kind.name == key);
        let mut made = Map::new();
        for name in names {
            let layout = self.templates.get(name).ok_or_else(|| format!("template.{name} is missing or broken"))?;
            let rendered = layout.render(is_wanted, &variables, now, &mut made);
            rendered.map_err(|problem| format!("template.{name}: {}", self.mask(&problem)))?;
        }
        Ok(made.into())
    }

    pub(crate) fn has_templates_with_cause(&self) -> bool {
        self.templates.values().any(|layout| !layout.with_cause.is_empty())
    }

    pub(crate) fn tells_cause(&self, names: &[String], to: &Destination) -> bool {
        let mut parts = names.iter().filter_map(|name| self.templates.get(name)).flat_map(|layout| &layout.with_cause);
        self.services
            .get(&to.service)
            .is_some_and(|service| parts.any(|key| key == "message" || key == service.kind.name))
    }

    pub(crate) fn letter(&self, names: &[String], subject: &Subject, to: &Destination) -> Result<Letter, String> {
        let service = self.service(&to.service)?;
        let made = self.render(names, subject, to)?;
        let block = &made[service.kind.name];
        Ok(Letter {
            id: uuid(),
            text: Fields(&made).text("message"),
            block: if service.kind.name == "webhook" { &block[&to.service] } else { block }.clone(),
            recipient: to.recipient.clone(),
            template: names.last().cloned().unwrap_or_default(),
            written: SystemTime::now(),
        })
    }

    pub(crate) fn service(&self, name: &str) -> Result<&Arc<Service>, String> {
        self.services.get(name).ok_or_else(|| format!("service {name:?} is missing or broken"))
    }

    /// One attempt, past the queue.
    pub async fn send(
        &self,
        network: &Network,
        names: &[String],
        subject: &Subject,
        to: &Destination,
    ) -> Result<(), Failure> {
        let sent = self.service(&to.service)?.send(network, &self.letter(names, subject, to)?).await;
        sent.map_err(|failure| Failure { message: self.mask(&failure.message), ..failure })
    }

    /// Takes the Secret's values out of a text that is to be shown, and puts it on one line.
    pub fn mask(&self, text: &str) -> String {
        use base64::Engine;
        let forms = self.source.secrets.values().flat_map(|bytes| {
            let plain = String::from_utf8_lossy(bytes).trim().to_owned();
            let in_form: String = form_urlencoded::byte_serialize(plain.as_bytes()).collect();
            let as_printed = tidegate_expr::Value::bytes(bytes).to_string();
            [plain, in_form.replace('+', "%20"), in_form, base64::prelude::BASE64_STANDARD.encode(bytes), as_printed]
        });
        let masked = redact(text, &forms.collect::<Vec<_>>());
        masked.chars().take(500).map(|c| if c.is_control() { ' ' } else { c }).collect()
    }
}

/// Puts the Secret's value in place of each `$key`. The YAML is parsed by now, so a value can only be text.
fn fill(value: Value, secrets: &SecretData, remarks: &mut Vec<String>) -> Value {
    match value {
        Value::String(text) => fill_text(&text, secrets, remarks).into(),
        Value::Array(items) => items.into_iter().map(|item| fill(item, secrets, remarks)).collect(),
        Value::Object(entries) => {
            let entry = |(key, value): (String, _)| (fill_text(&key, secrets, remarks), fill(value, secrets, remarks));
            entries.into_iter().map(entry).collect()
        }
        other => other,
    }
}

fn fill_text(text: &str, secrets: &SecretData, remarks: &mut Vec<String>) -> String {
    let mut pieces = text.split('$');
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let rest = piece.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-');
        let key = &piece[..piece.len() - rest.len()];
        match secrets.get(key) {
            Some(bytes) => filled += &format!("{}{rest}", String::from_utf8_lossy(bytes)),
            None => {
                // Within a longer text, it may be part of a password that was written out.
                let what = if text.len() == key.len() + 1 { text } else { "a $key within a value" };
                remarks.extend((!key.is_empty()).then(|| format!("{what} is not in the Secret, and stays as it is")));
                filled += &format!("${piece}");
            }
        }
    }
    filled
}
