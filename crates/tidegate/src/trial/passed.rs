//! The template that a Rollout names, and the arguments that it passes to it.

use std::collections::BTreeSet;

use anyhow::{Context, bail};
use tidegate_api::analysis::Argument;
use tidegate_api::kind::Key;
use tidegate_api::rollout::{Rollout, RolloutAnalysis};
use tidegate_cluster::Client;
use tidegate_core::analysis::resolve_arguments;
use tidegate_operations::{Subject, load};

use super::objects::key_of;

/// With the template of the workload that it names, which an argument may refer to.
pub async fn rollout(client: &Client, key: &Key) -> anyhow::Result<Rollout> {
    let objects = load(client, &Subject::Alone(key.clone())).await?;
    let mut rollout = Rollout::clone(objects.rollouts.first().with_context(|| format!("{key} not found"))?);
    rollout.spec.template = objects.template_of(&rollout).cloned();
    Ok(rollout)
}

fn analyses(rollout: &Rollout) -> Vec<&RolloutAnalysis> {
    let strategy = &rollout.spec.strategy;
    let steps = strategy.canary.iter().flat_map(|canary| &canary.steps).flat_map(|step| &step.analysis);
    let background = strategy.canary.iter().flat_map(|canary| &canary.analysis).map(|it| &it.analysis);
    let switch = strategy.blue_green.iter().flat_map(|it| [&it.pre_promotion_analysis, &it.post_promotion_analysis]);
    let mut all: Vec<&RolloutAnalysis> = Vec::new();
    steps.for_each(|analysis| all.push(analysis));
    background.for_each(|analysis| all.push(analysis));
    switch.flatten().for_each(|analysis| all.push(analysis));
    all
}

/// The arguments are those of the first analysis that names the template.
pub fn choose(chosen: Option<Key>, rollout: Option<&Rollout>) -> anyhow::Result<(Key, Vec<Argument>)> {
    let analyses = rollout.map(analyses).unwrap_or_default();
    let named: BTreeSet<_> = analyses.iter().flat_map(|analysis| &analysis.templates).map(key_of).collect();
    let template = match (chosen, Vec::from_iter(&named).as_slice()) {
        (Some(chosen), _) => chosen,
        (None, [only]) => Key::clone(only),
        (None, []) => bail!("the Rollout names no analysis template; name one"),
        (None, several) => {
            let names: Vec<_> = several.iter().map(|key| key.name.as_str()).collect();
            bail!("the Rollout names several templates; name one of {}", names.join(", "))
        }
    };
    let names_it = |it: &&RolloutAnalysis| it.templates.iter().any(|it| it.template_name == template.name);
    let arguments = analyses.into_iter().find(names_it).zip(rollout).map(|(analysis, rollout)| {
        resolve_arguments(&analysis.args, rollout, &rollout.status.stable_rs, &rollout.status.current_pod_hash)
    });
    Ok((template, arguments.transpose().map_err(anyhow::Error::msg)?.unwrap_or_default()))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_rollout_gives_its_only_template_and_that_analysis_arguments() {
        let args = json!([{"name": "hash", "valueFrom": {"podTemplateHashValue": "Latest"}}]);
        let step = |name: &str| json!({"analysis": {"templates": [{"templateName": name}], "args": args}});
        let with = |steps| {
            let rollout =
                json!({"spec": {"strategy": {"canary": {"steps": steps}}}, "status": {"currentPodHash": "new"}});
            choose(None, Some(&serde_json::from_value(rollout).unwrap())).map_err(|error| error.to_string())
        };
        let (template, arguments) = with(json!([step("errors"), step("errors")])).unwrap();
        assert_eq!((template.name.as_str(), arguments[0].value.as_deref()), ("errors", Some("new")));
        assert!(with(json!([step("errors"), step("latency")])).unwrap_err().ends_with("one of errors, latency"));
    }
}
