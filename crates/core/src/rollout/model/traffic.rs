//! Where traffic goes now: the Services and subsets that select a version, and the routers that weigh between two.

use tidegate_api::rollout::TrafficWeights;

use super::{Group, Member, Role, Version};
use crate::routers::{End, Router, Side};

pub struct Traffic<'a> {
    pub routers: Vec<Box<dyn Router + 'a>>,
    pub groups: Vec<Group<'a>>,
    /// The weights last written to the status, which stand in for those of a router that cannot be read.
    pub recorded: Option<&'a TrafficWeights>,
    pub max_weight: i32,
    /// The versions that a follower can be expected to join: not one that is gone, nor a stable one that is being
    /// replaced and has no pods.
    pub joinable: Vec<&'a str>,
}

/// How far traffic has got.
#[derive(Default)]
pub struct TrafficState {
    /// Selectors, weights and routes are as the present step asks, and verified.
    pub is_done: bool,
    /// A router has yet to confirm its weights, so earlier ones may still be in force.
    pub is_unverified: bool,
}

impl<'a> Traffic<'a> {
    pub fn group(&self, role: Role) -> Option<&Group<'a>> {
        self.groups.iter().find(|group| group.role == role)
    }

    /// The group whose primary is one end of a router.
    pub fn end(&self, router: usize, side: Side) -> Option<&Group<'a>> {
        let end = self.routers.get(router)?.survey().end(side);
        self.groups.iter().find(|group| match end {
            End::Service(name) => {
                group.pin.is_none() && group.members.first().is_some_and(|primary| primary.key.name == *name)
            }
            End::Pin(_) => group.pin == Some((router, side)),
        })
    }

    /// The most weight that a router may be giving one side.
    pub fn weight(&self, router: &dyn Router, side: Side) -> i32 {
        let survey = router.survey();
        let (seen, recorded) = match side {
            Side::Stable => (survey.stable_weight, self.recorded.map(|weights| weights.stable.weight)),
            Side::Canary => {
                let seen = survey.canary_weight.as_ref().map_or(0, |range| *range.end());
                (seen, self.recorded.map(|weights| weights.canary.weight))
            }
        };
        seen.max(recorded.filter(|_| survey.is_partial).unwrap_or(0)).clamp(0, self.max_weight)
    }

    /// The weight of each end of each router, with the group at that end.
    pub fn flows(&self, router: usize) -> impl Iterator<Item = (&Group<'a>, i32)> {
        let flow = move |side| Some((self.end(router, side)?, self.weight(&**self.routers.get(router)?, side)));
        [Side::Stable, Side::Canary].into_iter().filter_map(flow)
    }

    /// The most weight that any router sends through a group.
    pub fn weight_through(&self, group: &Group<'_>) -> i32 {
        let flows = (0..self.routers.len()).flat_map(|router| self.flows(router));
        flows.filter(|(end, _)| std::ptr::eq(*end, group)).map(|(_, weight)| weight).max().unwrap_or(0)
    }

    /// The most weight that a version may be getting.
    pub fn share(&self, version: &Version<'_>) -> i32 {
        let is_active = |group: &Group<'_>| group.role == Role::Active && group.selects(version);
        if self.groups.iter().any(is_active) {
            return self.max_weight;
        }
        self.most_through(|end| end.hash() == Some(version.hash))
    }

    /// Each router divides traffic of its own, so weights add up only within one.
    fn most_through(&self, is_counted: impl Fn(&Group<'_>) -> bool) -> i32 {
        let of_router = |router| {
            let flows = self.flows(router).filter(|(end, _)| is_counted(end));
            flows.map(|(_, weight)| weight).fold(0, i32::saturating_add)
        };
        (0..self.routers.len()).map(of_router).max().unwrap_or(0).min(self.max_weight)
    }

    /// The share of a version that the stable Service has yet to leave, once the canary Service selects it too.
    pub fn joint_share(&self, version: &Version<'_>) -> Option<i32> {
        let canary = self.group(Role::Canary).filter(|group| !group.selects(version))?;
        let share = Some(self.share(version)).filter(|share| *share > 0)?;
        Some(self.most_through(|end| end.hash() == Some(version.hash) || std::ptr::eq(end, canary)).max(share))
    }

    /// Whether a Service or subset may still lead to a version, so that it must keep its pods.
    pub fn keeps(&self, version: &Version<'_>, is_aborted: bool) -> bool {
        self.groups.iter().any(|group| match group.role {
            Role::Preview if is_aborted => false,
            Role::PingPongIdle if self.weight_through(group) == 0 => false,
            _ if group.members.iter().any(|member| member.is_unknown) => version.desired > 0,
            // Without a hash it selects every version.
            Role::Stable | Role::Active if group.primary().is_some() && group.hash().is_none() => {
                version.reported.available > 0 || group.selects(version)
            }
            _ => group.selects(version),
        })
    }

    pub fn lagging_follower(&self) -> Option<&Member<'a>> {
        let leads = |group: &&Group<'_>| group.hash().is_some_and(|hash| self.joinable.contains(&hash));
        self.groups.iter().filter(leads).find_map(Group::lagging)
    }
}
