//! The flags and variables that say what a controller manages, and how it decides. `preflight` takes them too.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Context;
use clap::Args;
use tidegate_api::kind::Kind;
use tidegate_api::lease::{self, Shard};
use tidegate_cluster::{Access, ApiVersion, Client};
use tidegate_core::settings::{JobPlace, Settings};
use tidegate_engine::{Config, WatchScope};

use crate::commands::KubectlFlags;

const SERVICE_ACCOUNT_NAMESPACE: &str = "/var/run/secrets/kubernetes.io/serviceaccount/namespace";
const VERIFY_INTERVAL: &str = "ROLLOUT_VERIFY_RETRY_INTERVAL";
const JOB_NAMESPACE: &str = "ARGO_ROLLOUTS_ANALYSIS_JOB_NAMESPACE";
const JOB_KUBECONFIG: &str = "ARGO_ROLLOUTS_ANALYSIS_JOB_KUBECONFIG";

#[derive(Args)]
pub struct ScopeOptions {
    /// Manage only the objects with this controller-instance-id label, instead of those without one
    #[arg(long, value_name = "ID", default_value = "", hide_default_value = true, value_parser = label_value)]
    pub instance_id: String,

    /// Manage only one namespace: that of --namespace, of the kubeconfig's context, or of the pod
    #[arg(long)]
    pub namespaced: bool,

    /// Manage only these namespaces, with a Role in each
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = namespace, conflicts_with = "namespaced")]
    namespaces: Vec<String>,

    /// Manage only the namespaces of shard I out of N, counted from 0
    #[arg(long, value_name = "I/N", conflicts_with = "namespaced")]
    pub(super) shard: Option<Shard>,

    /// Run only these controllers [default: all]
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = ["analysis"])]
    controllers: Vec<String>,

    /// Ask the AWS API whether an ALB has the weights and targets that were set, before going on
    #[arg(long, alias = "alb-verify-weight")]
    aws_verify_target_group: bool,

    /// The tag by which the AWS Load Balancer Controller names a target group's Ingress and Service
    #[arg(long, value_name = "KEY", default_value_t = Settings::default().alb_resource_tag)]
    alb_tag_key_resource_id: String,

    #[command(flatten)]
    versions: Versions,

    #[command(flatten)]
    pub cluster: KubectlFlags,
}

#[derive(Args)]
#[command(next_help_heading = "Routers' API versions, if not those that are found")]
struct Versions {
    /// Of VirtualServices and DestinationRules
    #[arg(long, value_name = "VERSION", hide_short_help = true, value_parser = version_of(Kind::VirtualService))]
    istio_api_version: Option<ApiVersion>,
    /// Of Mappings
    #[arg(long, value_name = "VERSION", hide_short_help = true, value_parser = version_of(Kind::Mapping))]
    ambassador_api_version: Option<ApiVersion>,
    /// Of TrafficSplits
    #[arg(long, value_name = "VERSION", hide_short_help = true, value_parser = version_of(Kind::TrafficSplit))]
    traffic_split_api_version: Option<ApiVersion>,
    /// Of App Mesh's kinds
    #[arg(long, value_name = "VERSION", hide_short_help = true, value_parser = version_of(Kind::VirtualNode))]
    appmesh_crd_version: Option<ApiVersion>,
    /// Of TargetGroupBindings
    #[arg(long, value_name = "VERSION", hide_short_help = true, value_parser = version_of(Kind::TargetGroupBinding))]
    aws_target_group_binding_api_version: Option<ApiVersion>,
    /// Of TraefikServices
    #[arg(long, value_name = "VERSION", hide_short_help = true, value_parser = version_of(Kind::TraefikService))]
    traefik_api_version: Option<ApiVersion>,
    /// traefik.io or traefik.containo.us
    #[arg(long, value_name = "GROUP", hide_short_help = true, value_parser = traefik_group)]
    traefik_api_group: Option<ApiVersion>,
}

impl ScopeOptions {
    /// Sends nothing yet. The engine's configuration has no election.
    pub async fn prepare(&self) -> anyhow::Result<(Access, Config)> {
        let session = self.cluster.open().await?;
        let mut config = self.config(&session.namespace);
        if self.namespaced {
            let name = &session.namespace;
            namespace(name).map_err(anyhow::Error::msg).with_context(|| format!("invalid namespace {name:?}"))?;
        }
        if let Some(text) = variable(VERIFY_INTERVAL) {
            let seconds = text.parse::<u32>().ok().filter(|seconds| *seconds > 0);
            let seconds = seconds.with_context(|| format!("{VERIFY_INTERVAL} must be whole seconds, not {text:?}"))?;
            config.settings.verify_interval = Duration::from_secs(seconds.into());
        }
        let job_client = job_client().await.with_context(|| format!("cannot use {JOB_KUBECONFIG}"))?;
        let job_namespace = variable(JOB_NAMESPACE).map(|text| namespace(&text)).transpose();
        config.settings.jobs = JobPlace {
            namespace: job_namespace.map_err(anyhow::Error::msg).with_context(|| format!("invalid {JOB_NAMESPACE}"))?,
            is_in_another_cluster: job_client.is_some(),
        };
        let access = Access::new(session.client, &own_namespace());
        Ok((Access { job_client, api_versions: self.api_versions(), ..access }, config))
    }

    pub(super) fn config(&self, default_namespace: &str) -> Config {
        let settings = Settings {
            instance_id: self.instance_id.clone(),
            verify_target_groups: self.aws_verify_target_group,
            alb_resource_tag: self.alb_tag_key_resource_id.clone(),
            own_namespace: own_namespace(),
            ..Settings::default()
        };
        let namespaces = self.namespaces.iter().cloned().chain(self.namespaced.then(|| default_namespace.to_owned()));
        let scope = WatchScope {
            namespaces: namespaces.collect(),
            is_analysis_only: !self.controllers.is_empty(),
            shard: self.shard,
        };
        Config { settings, scope, election: None }
    }

    pub(super) fn note(&self) -> Option<String> {
        let is_idle = self.cluster.chosen_namespace().is_some() && !self.namespaced;
        is_idle.then(|| "--namespace has no effect without --namespaced".to_owned())
    }

    pub(super) fn api_versions(&self) -> BTreeMap<Kind, ApiVersion> {
        let given = &self.versions;
        let traefik = match (given.traefik_api_group.clone(), given.traefik_api_version.clone()) {
            (Some(ApiVersion { group, .. }), Some(version)) => Some(ApiVersion { group, ..version }),
            (group, version) => group.or(version),
        };
        let choices = [
            (Kind::VirtualService, &given.istio_api_version),
            (Kind::DestinationRule, &given.istio_api_version),
            (Kind::Mapping, &given.ambassador_api_version),
            (Kind::TrafficSplit, &given.traffic_split_api_version),
            (Kind::MeshVirtualService, &given.appmesh_crd_version),
            (Kind::VirtualRouter, &given.appmesh_crd_version),
            (Kind::VirtualNode, &given.appmesh_crd_version),
            (Kind::TargetGroupBinding, &given.aws_target_group_binding_api_version),
            (Kind::TraefikService, &traefik),
        ];
        choices.into_iter().filter_map(|(kind, choice)| Some((kind, choice.clone()?))).collect()
    }
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|text| !text.is_empty())
}

async fn job_client() -> anyhow::Result<Option<Client>> {
    Ok(match variable(JOB_KUBECONFIG).as_deref() {
        None => None,
        Some("in-cluster") => Some(Client::in_pod()?),
        Some(path) => Some(Client::connect(Some(path.as_ref()), None).await?),
    })
}

fn version_of(kind: Kind) -> impl Fn(&str) -> Result<ApiVersion, String> + Clone {
    move |text| ApiVersion::parse(kind, text)
}

fn traefik_group(group: &str) -> Result<ApiVersion, String> {
    ApiVersion::parse(Kind::TraefikService, &format!("{group}/{}", Kind::TraefikService.resource().version))
}

/// Where the Lease is. The last resort is Argo Rollouts' own, so that the two controllers exclude each other.
fn own_namespace() -> String {
    let candidates = [std::env::var("POD_NAMESPACE").ok(), std::fs::read_to_string(SERVICE_ACCOUNT_NAMESPACE).ok()];
    let mut namespaces = candidates.into_iter().flatten().map(|text| text.trim().to_owned());
    namespaces.find(|namespace| !namespace.is_empty()).unwrap_or_else(|| lease::USUAL_NAMESPACE.to_owned())
}

/// The id goes into a label selector, where a comma or a space would change the meaning.
fn label_value(text: &str) -> Result<String, &'static str> {
    const MARKS: [char; 3] = ['-', '_', '.'];
    let has_valid_characters = text.chars().all(|c| c.is_ascii_alphanumeric() || MARKS.contains(&c));
    if text.len() <= 63 && has_valid_characters && text.trim_matches(MARKS) == text {
        return Ok(text.to_owned());
    }
    Err("it must be a label value: up to 63 letters and digits, with '-', '_' or '.' between them")
}

fn namespace(text: &str) -> Result<String, &'static str> {
    let is_name = |name: &String| !name.is_empty() && !name.contains(|c| matches!(c, '_' | '.' | 'A'..='Z'));
    let name = label_value(text.trim()).ok().filter(is_name);
    name.ok_or("a namespace is up to 63 lower-case letters and digits, with '-' between them")
}
