//! Whether the load balancers have the weights that the annotations ask for.

use std::collections::BTreeMap;

use tidegate_api::rollout::{AlbStatus, AwsResourceRef, RolloutStatus};

use super::{Alb, inquiry};
use crate::call::{Answer, AwsQuery, LoadBalancer, TargetGroup};
use crate::plan::Plan;
use crate::routers::document::Document;
use crate::routers::json::Json;
use crate::routers::{Verification, Weights};

struct Check<'c> {
    alb: &'c Alb<'c>,
    ingress: &'c Document<'c>,
    weights: &'c Weights,
    resource_tag: &'c str,
}

pub fn verify(alb: &Alb<'_>, plan: &mut Plan<'_>, weights: &Weights, status: &mut RolloutStatus) -> Verification {
    let settings = plan.view.settings;
    let earlier = std::mem::take(&mut status.albs);
    let mut verification = Verification::Unsupported;
    for ingress in alb.ingresses.iter().filter(|ingress| settings.verify_target_groups && ingress.leads_to_root) {
        let (ingress, resource_tag) = (&ingress.document, &settings.alb_resource_tag);
        let mut known = earlier.iter().find(|known| known.ingress == ingress.name()).cloned();
        verification = verification.and(Check { alb, ingress, weights, resource_tag }.run(plan, &mut known));
        status.albs.extend(known);
    }
    status.alb = status.albs.last().cloned().map(Box::new);
    verification
}

/// `full_name` is the ARN without its first `skipped` segments.
fn reference(name: &str, arn: &str, skipped: usize) -> AwsResourceRef {
    let full_name = arn.splitn(skipped + 1, '/').nth(skipped).unwrap_or_default().to_owned();
    AwsResourceRef { name: name.to_owned(), arn: arn.to_owned(), full_name }
}

impl Check<'_> {
    fn run(&self, plan: &mut Plan<'_>, known: &mut Option<AlbStatus>) -> Verification {
        let key = self.ingress.key();
        let addresses = self.ingress.json["status"]["loadBalancer"]["ingress"].items().iter();
        let hostnames = addresses.map(|address| address["hostname"].text()).filter(|name| !name.is_empty());
        let shares: Vec<_> = self.alb.shares(self.weights).collect();
        let ask = |hostname: &str| {
            let id = format!("alb/{}/{hostname}/{shares:?}", key.name);
            let query = AwsQuery::LoadBalancer { dns_name: hostname.to_owned() };
            inquiry::ask(plan, &id, query, &format!("the load balancer of {key}"), |answer| {
                let Answer::LoadBalancer(Some(balancer)) = answer else {
                    return Err(format!("AWS has no load balancer {hostname}, which {key} names"));
                };
                *known = Some(self.describe(balancer));
                self.judge(balancer)
            })
        };
        let verification = hostnames.map(ask).reduce(Verification::and);
        verification.unwrap_or_else(|| Verification::Unverified(format!("{key} has no load balancer yet")))
    }

    /// The load balancer controller tags each target group with what it stands for.
    fn group<'b>(&self, balancer: &'b LoadBalancer, service: &str) -> Option<&'b TargetGroup> {
        let (namespace, ingress) = (self.alb.subject.namespace(), self.ingress.name());
        let id = format!("{namespace}/{ingress}-{service}:{}", self.alb.config.service_port);
        balancer.target_groups.iter().find(|group| group.tags.get(self.resource_tag) == Some(&id))
    }

    fn describe(&self, balancer: &LoadBalancer) -> AlbStatus {
        let [stable_target_group, canary_target_group] = self.alb.subject.ping_pong_services().map(|service| {
            self.group(balancer, service).map(|group| reference(&group.name, &group.arn, 1)).unwrap_or_default()
        });
        let load_balancer = reference(&balancer.name, &balancer.arn, 2);
        AlbStatus { load_balancer, canary_target_group, stable_target_group, ingress: self.ingress.name().to_owned() }
    }

    fn judge(&self, balancer: &LoadBalancer) -> Result<(), String> {
        let mut wanted = BTreeMap::new();
        for (service, weight) in self.alb.shares(self.weights).filter(|(_, weight)| *weight > 0) {
            let missing = || format!("load balancer {} has no target group for Service/{service} yet", balancer.name);
            wanted.insert(&self.group(balancer, service).ok_or_else(missing)?.arn, weight);
        }
        // A rule with a single group is a header route, or a path of the user's that goes straight to a Service.
        let is_ours =
            |forward: &&BTreeMap<String, i32>| forward.len() > 1 && wanted.keys().any(|arn| forward.contains_key(*arn));
        let is_right = |forward: &BTreeMap<String, i32>| {
            let in_use = forward.iter().map(|(arn, weight)| (arn, *weight)).filter(|(_, weight)| *weight > 0);
            in_use.eq(wanted.clone())
        };
        let mut ours = balancer.forwards.iter().filter(is_ours).peekable();
        if ours.peek().is_some() && ours.all(is_right) {
            return Ok(());
        }
        Err(format!("load balancer {} has yet to give the canary a weight of {}", balancer.name, self.weights.canary))
    }
}
