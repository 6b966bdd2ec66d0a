//! Templates and Secrets: from the files, or else from the cluster, which is looked for only then.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::PathBuf;

use anyhow::{Context, anyhow, bail};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};
use tidegate_api::analysis::{AnalysisTemplate, AnalysisTemplateRef};
use tidegate_api::kind::{Key, Kind};
use tidegate_cluster::{ApiPath, Client, Failure};
use tidegate_manifests::{Manifest, check_schema, drop_nulls};
use tidegate_operations::read;

use crate::commands::Connection;

/// More than a run may have, so that it is the run's own limit that gets reported.
const MOST_TEMPLATES: usize = 128;
const TEMPLATE_KINDS: [Kind; 2] = [Kind::AnalysisTemplate, Kind::ClusterAnalysisTemplate];

pub struct Objects<'a> {
    /// By kind and name alone. Of two alike the later counts, as it would after `kubectl apply`.
    files: BTreeMap<Key, Manifest>,
    /// That of the chosen template, if its file names one.
    namespace: Option<String>,
    connection: &'a Connection,
    cluster: Option<Result<(Client, String), String>>,
}

pub fn key_of(reference: &AnalysisTemplateRef) -> Key {
    Key::new(TEMPLATE_KINDS[usize::from(reference.is_cluster_scope())], "", &reference.template_name)
}

pub fn reference_to(key: &Key) -> AnalysisTemplateRef {
    AnalysisTemplateRef { template_name: key.name.clone(), cluster_scope: Some(!key.kind.is_namespaced()) }
}

/// A Secret with this `data` and these entries in plain text.
pub fn with_entries(data: Value, entries: impl IntoIterator<Item = (String, String)>) -> Value {
    let mut data = if let Value::Object(data) = data { data } else { Default::default() };
    data.extend(entries.into_iter().map(|(key, text)| (key, STANDARD.encode(text).into())));
    json!({"data": data})
}

impl<'a> Objects<'a> {
    pub fn read(paths: &[PathBuf], connection: &'a Connection) -> anyhow::Result<Self> {
        let manifests = if paths.is_empty() { Vec::new() } else { tidegate_manifests::read(paths)? };
        let keyed = |manifest: Manifest| {
            let is_its = |kind: &Kind| {
                kind.name() == manifest.kind() && manifest.value["apiVersion"] == kind.resource().api_version()
            };
            let kind = TEMPLATE_KINDS.into_iter().chain([Kind::Secret]).find(is_its)?;
            Some((Key::new(kind, "", manifest.name()), manifest))
        };
        Ok(Self {
            files: manifests.into_iter().filter_map(keyed).collect(),
            namespace: None,
            connection,
            cluster: None,
        })
    }

    /// Without a name: the only template in the files that no other includes.
    pub fn choose(&mut self, name: Option<&str>, is_global: bool) -> anyhow::Result<Key> {
        let is_eligible = |key: &&Key| TEMPLATE_KINDS[usize::from(is_global)..].contains(&key.kind);
        let mut in_files: Vec<_> = self.files.keys().filter(is_eligible).cloned().collect();
        let key = if let Some(name) = name {
            let found = in_files.into_iter().find(|key| key.name == name);
            found.unwrap_or_else(|| Key::new(TEMPLATE_KINDS[usize::from(is_global)], "", name))
        } else {
            let lists = self.files.values().map(|manifest| manifest.value["spec"]["templates"].clone());
            let included = lists.filter_map(|list| serde_json::from_value::<Vec<AnalysisTemplateRef>>(list).ok());
            let included: Vec<_> = included.flatten().map(|reference| key_of(&reference)).collect();
            if in_files.iter().any(|key| !included.contains(key)) {
                in_files.retain(|key| !included.contains(key));
            }
            match &in_files[..] {
                [] => bail!("the files have no AnalysisTemplate or ClusterAnalysisTemplate of argoproj.io"),
                [only] => only.clone(),
                several => {
                    let names: Vec<_> = several.iter().take(20).map(|key| &*key.name).collect();
                    bail!("the files have several templates; name one of {}", names.join(", "))
                }
            }
        };
        self.namespace = self.files.get(&key).and_then(Manifest::namespace).map(str::to_owned);
        Ok(key)
    }

    /// With all that it includes. The keys have no namespace.
    pub async fn templates(&mut self, root: &Key) -> anyhow::Result<BTreeMap<Key, AnalysisTemplate>> {
        let (mut found, mut open) = (BTreeMap::new(), vec![root.clone()]);
        while let Some(key) = open.pop().filter(|_| found.len() < MOST_TEMPLATES) {
            if let Entry::Vacant(place) = found.entry(key) {
                let template = self.template(place.key()).await?;
                open.extend(place.insert(template).spec.templates.iter().rev().map(key_of));
            }
        }
        Ok(found)
    }

    async fn template(&mut self, key: &Key) -> anyhow::Result<AnalysisTemplate> {
        if let Some(manifest) = self.files.get(key) {
            if let Some(fault) = check_schema(manifest).into_iter().next() {
                bail!(fault);
            }
            let mut value = manifest.value.clone();
            drop_nulls(&mut value);
            return serde_json::from_value(value).with_context(|| manifest.file.clone());
        }
        let key = Key::new(key.kind, &self.namespace().await, &key.name);
        let (client, _) = self.cluster().await.map_err(|problem| anyhow!("{key} is in no file, and {problem}"))?;
        Ok(read::get(client, &key).await?)
    }

    pub async fn secret(&mut self, key: &Key) -> Result<Value, Failure> {
        if let Some(Manifest { value, .. }) = self.files.get(&Key::new(Kind::Secret, "", &key.name)) {
            let plain = value["stringData"].as_object().into_iter().flatten();
            let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            return Ok(with_entries(value["data"].clone(), plain.map(|(key, value)| (key.clone(), text(value)))));
        }
        // Whatever the cause, there is no later try, and the provider may have its keys from the environment.
        let absent = |problem: &dyn std::fmt::Display| Failure::new(404, format!("it is in no file, and {problem}"));
        let (client, _) = self.cluster().await.map_err(|problem| absent(problem))?;
        let text = client.get(&ApiPath::object(key)).await.map_err(|failure| absent(&failure))?;
        serde_json::from_str(&text).map_err(|_| absent(&"the cluster's answer does not decode"))
    }

    /// Where the run would be.
    pub async fn namespace(&mut self) -> String {
        match self.namespace.clone() {
            Some(namespace) => namespace,
            None => self.cluster().await.map_or("default", |(_, namespace)| namespace).to_owned(),
        }
    }

    async fn cluster(&mut self) -> Result<&(Client, String), &String> {
        let cluster = match self.cluster.take() {
            Some(known) => known,
            None => self.connection.open().await.map(|it| (it.client, it.namespace)).map_err(|error| error.to_string()),
        };
        self.cluster.insert(cluster).as_ref()
    }
}
