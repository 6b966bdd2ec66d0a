//! What is known of a router that cannot be read.

use std::ops::RangeInclusive;

use serde_json::Value;
use tidegate_api::rollout::{Rollout, RolloutPhase, RolloutStatus, WeightDestination};
use tidegate_api::waiting::Waiting;

use crate::plugin::{Hashes, ManagedRoute};
use crate::routers::Weights;

/// Everything that a plugin is to hold. A part that is `None` stays as it is.
#[derive(Clone, Debug, PartialEq)]
pub struct Intent {
    pub config: Value,
    /// Stable, then canary.
    pub services: [String; 2],
    pub hashes: Option<Hashes>,
    pub weights: Option<Weights>,
    pub routes: Vec<ManagedRoute>,
}

/// Plugins read the Rollout that they are given, so they are told again when it has changed in these.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stamp(i64, RolloutPhase, Option<i32>, bool);

impl Stamp {
    pub fn of(Rollout { metadata, status, .. }: &Rollout) -> Self {
        Self(metadata.generation, status.phase, status.current_step_index, status.abort)
    }
}

/// The latest call to a plugin.
#[derive(Clone, Debug, PartialEq)]
pub struct Memo {
    pub(super) intent: Intent,
    pub(super) stamp: Stamp,
    /// Holds unless the call succeeds.
    pub(super) meanwhile: Belief,
    /// What the status shows while the call is under way. Nothing, if it only repeats what was acknowledged.
    pub(super) wait: Option<Waiting>,
    /// The calls before it with the same intent that failed or were not verified.
    pub(super) setbacks: u32,
}

/// All that a plugin may be holding.
#[derive(Clone, Debug, PartialEq)]
pub struct Belief {
    pub canary_weight: RangeInclusive<i32>,
    pub additional: Vec<WeightDestination>,
    /// Stable, then canary.
    pub hashes: [Option<String>; 2],
    /// Where the latest call may have moved the stable end, though it has not been acknowledged.
    pub moved_stable: Option<String>,
    /// `None` if unknown.
    pub routes: Option<Vec<ManagedRoute>>,
}

impl Belief {
    /// For a controller that has just started. A weight is in the status before a plugin hears of it, marked as
    /// unverified, and an old one stays there until the plugin has given it up.
    pub fn recorded(status: &RolloutStatus) -> Self {
        let Some(record) = &status.canary.weights else {
            return Self {
                canary_weight: 0..=0,
                additional: Vec::new(),
                hashes: [None, None],
                moved_stable: None,
                routes: None,
            };
        };
        let (most, is_exact) = (record.canary.weight.max(0), record.verified != Some(false));
        let is_over = status.aborted_at.is_some() || status.stable_rs == status.current_pod_hash;
        // The record of an end without weight names the version of its role, wherever the end points.
        let canary = match most {
            0 => Some(&record.stable).filter(|_| is_exact && is_over),
            _ => Some(&record.canary),
        };
        let hash = |end: Option<&WeightDestination>| named(&end?.pod_template_hash);
        Self {
            canary_weight: if is_exact { most..=most } else { 0..=most },
            additional: record.additional.clone(),
            hashes: [hash(Some(&record.stable)), hash(canary)],
            moved_stable: None,
            routes: None,
        }
    }

    pub fn is_exact(&self) -> bool {
        self.canary_weight.start() == self.canary_weight.end()
    }

    /// Once a call has started, any part of it may have been applied.
    pub fn or(mut self, intent: &Intent) -> Self {
        if let Some(weights) = &intent.weights {
            let (low, high) = self.canary_weight.into_inner();
            self.canary_weight = low.min(weights.canary)..=high.max(weights.canary);
            add_shares(&mut self.additional, &weights.additional);
        }
        if let Some(Hashes { stable, .. }) = &intent.hashes {
            self.moved_stable = named(stable).filter(|it| Some(it) != self.hashes[0].as_ref());
        }
        self.routes.take_if(|routes| *routes != intent.routes);
        self
    }

    pub fn acknowledging(mut self, intent: &Intent) -> Self {
        if let Some(weights) = &intent.weights {
            (self.canary_weight, self.additional) = (weights.canary..=weights.canary, weights.additional.clone());
        }
        if let Some(Hashes { stable, canary }) = &intent.hashes {
            (self.hashes, self.moved_stable) = ([named(stable), named(canary)], None);
        }
        Self { routes: Some(intent.routes.clone()), ..self }
    }

    /// A promotion has swapped the roles of the ping-pong Services.
    pub fn swapped(mut self, total: i32) -> Self {
        let (low, high) = self.canary_weight.into_inner();
        self.canary_weight = total - high..=total - low;
        self.hashes.reverse();
        self
    }
}

fn named(hash: &str) -> Option<String> {
    (!hash.is_empty()).then(|| hash.to_owned())
}

/// Adds the destinations that are not there yet.
pub fn add_shares(shares: &mut Vec<WeightDestination>, more: &[WeightDestination]) {
    for share in more {
        let is_same = |it: &WeightDestination| {
            it.service_name == share.service_name && it.pod_template_hash == share.pod_template_hash
        };
        if !shares.iter().any(is_same) {
            shares.push(share.clone());
        }
    }
}
