//! All that one Rollout's page shows.

use serde::Serialize;
use tidegate_api::delivery::{MemberStatus, Release};
use tidegate_api::rollout::Rollout;
use tidegate_api::time::Time;
use tidegate_api::waiting::{Reason, Waiting};
use tidegate_operations::Objects;
use tidegate_operations::explain::{Explanation, Facts, Kubectl};
use tidegate_operations::info::{ContainerInfo, containers};
use tidegate_operations::releases::{self, Story};
use tidegate_operations::rights::Right;

use super::checks::{self, Check};
use super::row::Row;
use super::stages::{self, Stage};
use super::versions::{self, Version};

const MOST_RELEASES: usize = 20;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Detail {
    row: Row,
    explanation: Explanation,
    stages: Vec<Stage>,
    versions: Vec<Version>,
    is_traffic_estimated: bool,
    checks: Vec<Check>,
    containers: Vec<ContainerInfo>,
    offers: Vec<&'static str>,
    may_undo: bool,
    /// Newest first.
    releases: Vec<Story>,
    group: Option<Group>,
}

#[derive(Serialize)]
struct Group {
    name: String,
    order: String,
    members: Vec<MemberStatus>,
}

impl Detail {
    pub fn of(rollout: &Rollout, objects: &Objects, rights: &[Right], now: Time) -> Self {
        let facts = Facts::of(rollout, objects);
        let template = objects.template_of(rollout).map(|template| template.as_written()).unwrap_or_default();
        let mut releases: Vec<_> = objects.releases.iter().map(|release| Release::clone(release)).collect();
        releases::bring_up_to_date(&mut releases, [rollout]);
        Self {
            row: Row::of(&facts, objects),
            explanation: Explanation::of(&facts, &Kubectl::new(&[], &rollout.metadata), now),
            stages: stages::of(&facts, releases.first().filter(|it| it.spec.revision == rollout.revision())),
            versions: versions::of(rollout, objects),
            is_traffic_estimated: versions::is_traffic_estimated(rollout),
            checks: checks::of(rollout, objects),
            containers: [containers(&template, "containers"), containers(&template, "initContainers")].concat(),
            offers: offers(&facts, rights),
            may_undo: rights.contains(&Right::Undo),
            releases: releases.iter().take(MOST_RELEASES).map(Story::of).collect(),
            group: objects.groups.iter().find(|it| it.members().any(|name| name == rollout.metadata.name)).map(
                |group| Group {
                    name: group.metadata.name.clone(),
                    order: format!("{:?}", group.order()),
                    members: group.status.members.clone(),
                },
            ),
        }
    }
}

/// The actions that would do something now, and that the caller may take.
fn offers(facts: &Facts, rights: &[Right]) -> Vec<&'static str> {
    let (spec, status) = (&facts.rollout.spec, &facts.rollout.status);
    let is_under_way = facts.is_updating() && !status.abort;
    let offers = [
        (
            "approve",
            Right::Approve,
            Waiting::of(status).is_some_and(|(waiting, _)| waiting.reason == Reason::Unapproved),
        ),
        ("resume", Right::Edit, spec.paused),
        // Outside a pause it would skip a step, which may be a check.
        ("promote", Right::Steer, is_under_way && !spec.paused && !status.pause_conditions.is_empty()),
        ("retry", Right::Steer, status.abort),
        ("promoteFull", Right::Steer, facts.is_updating() && !status.promote_full),
        ("pause", Right::Edit, is_under_way && !spec.paused),
        ("restart", Right::Edit, true),
        ("setImage", Right::SetImage, true),
        ("abort", Right::Steer, is_under_way),
    ];
    offers
        .into_iter()
        .filter_map(|(action, right, applies)| (applies && rights.contains(&right)).then_some(action))
        .collect()
}
