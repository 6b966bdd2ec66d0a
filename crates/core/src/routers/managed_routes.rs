//! The routes that steps and the sticky annotation ask for, whichever router spells them.

use std::borrow::Cow;

use tidegate_api::names;
use tidegate_api::rollout::{CanaryStep, Rollout, SetHeaderRoute, SetMirrorRoute};

use super::Side;
use super::subject::Subject;
use crate::naming;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Route<'a> {
    Header(&'a SetHeaderRoute),
    Mirror(&'a SetMirrorRoute),
    /// Each end answers with a cookie, and a request that has one goes to that end.
    Sticky(Cookie<'a>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cookie<'a> {
    pub rollout: &'a str,
    /// With these in its value, it lapses with the update, and when a step takes weight from the canary.
    pub revision: i64,
    pub steps_back: usize,
}

impl<'a> Route<'a> {
    pub fn name(self) -> Cow<'a, str> {
        match self {
            Self::Header(route) => Cow::Borrowed(&route.name),
            Self::Mirror(route) => Cow::Borrowed(&route.name),
            Self::Sticky(cookie) => Cow::Owned(sticky_name(cookie.rollout)),
        }
    }

    pub fn header(self) -> Option<&'a SetHeaderRoute> {
        if let Self::Header(route) = self { Some(route) } else { None }
    }
}

/// Of the routes, and of the cookie.
pub fn sticky_name(rollout: &str) -> String {
    naming::stem(&format!("tidegate-sticky-{rollout}"))
}

impl Cookie<'_> {
    fn pair(self, side: Side) -> String {
        let side = if side == Side::Stable { "stable" } else { "canary" };
        format!("{}={side}-{}-{}", sticky_name(self.rollout), self.revision, self.steps_back)
    }

    /// The value of `Set-Cookie`. It has no expiry, so it lasts for the browser's session at most.
    pub fn to_set(self, side: Side) -> String {
        format!("{}; Path=/; HttpOnly; SameSite=Lax", self.pair(side))
    }

    /// Matches a whole `Cookie` header that has it.
    pub fn pattern(self, side: Side) -> String {
        format!("^(.*; ?)?{}(;.*)?$", self.pair(side).replace('.', r"\."))
    }
}

/// The routes that these steps leave in force, in order of precedence.
pub fn routes_after<'a>(rollout: &'a Rollout, steps: &'a [CanaryStep]) -> Vec<Route<'a>> {
    let Some(subject) = Subject::of(rollout) else { return Vec::new() };
    let latest = |name: &str| {
        steps.iter().rev().find_map(|step| {
            match (step.set_header_route.as_deref(), step.set_mirror_route.as_deref()) {
                (Some(route), _) if route.name == name => {
                    Some((!route.match_.is_empty()).then_some(Route::Header(route)))
                }
                (_, Some(route)) if route.name == name => {
                    Some((!route.match_.is_empty()).then_some(Route::Mirror(route)))
                }
                _ => None,
            }
        })?
    };
    subject.managed_routes().filter_map(latest).chain(sticky(subject, steps)).collect()
}

fn is_sticky(subject: Subject<'_>) -> bool {
    subject.rollout.metadata.annotation(names::STICKY) == Some("true")
}

fn sticky<'a>(subject: Subject<'a>, steps: &[CanaryStep]) -> Option<Route<'a>> {
    let weights: Vec<_> = steps.iter().filter(|_| is_sticky(subject)).filter_map(|step| step.set_weight).collect();
    weights.last().filter(|weight| (1..subject.canary.max_weight()).contains(*weight))?;
    let steps_back = weights.windows(2).filter(|pair| pair[1] < pair[0]).count();
    Some(Route::Sticky(Cookie { rollout: subject.name(), revision: subject.rollout.revision(), steps_back }))
}

/// Every set of routes that an update would come to, so that a router can refuse one before any traffic moves.
pub fn all_sets(subject: Subject<'_>) -> Vec<Vec<Route<'_>>> {
    let steps = &*subject.canary.steps;
    let changes = |step: &CanaryStep| {
        step.set_header_route.is_some()
            || step.set_mirror_route.is_some()
            || step.set_weight.is_some() && is_sticky(subject)
    };
    let ends = steps.iter().enumerate().filter(|(_, step)| changes(step));
    let mut sets: Vec<_> = ends.map(|(index, _)| routes_after(subject.rollout, &steps[..=index])).collect();
    sets.dedup();
    sets
}

/// Each of those routes once, and a mirror route once for each of its entries.
pub fn each_alone(subject: Subject<'_>, mut check: impl FnMut(Route<'_>, String)) {
    for step in &subject.canary.steps {
        if let Some(header) = step.set_header_route.as_deref().filter(|header| !header.match_.is_empty()) {
            check(Route::Header(header), step.to_string());
        }
        let Some(mirror) = step.set_mirror_route.as_deref() else { continue };
        for (index, request) in mirror.match_.iter().enumerate() {
            let alone = SetMirrorRoute { name: mirror.name.clone(), match_: vec![request.clone()], percentage: None };
            check(Route::Mirror(&alone), format!("match[{index}] of {step}"));
        }
    }
    if is_sticky(subject) {
        let cookie = Cookie { rollout: subject.name(), revision: 0, steps_back: 0 };
        check(Route::Sticky(cookie), format!("the annotation {}", names::STICKY));
    }
}
