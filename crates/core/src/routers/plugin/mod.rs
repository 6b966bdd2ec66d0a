//! A router behind a Go plugin. It has no objects to read, and it answers late.
//!
//! ```text
//! latest call, or else the status ──► Belief ──► Survey ──► weigh, route, pin ──► Intent ──► tell: one call at a time
//! ```

mod memo;

use std::cell::RefCell;
use std::time::Duration;

use serde_json::Value;
use tidegate_api::kind::Kind;
use tidegate_api::names::HASH_LABEL;
use tidegate_api::rollout::{Rollout, RolloutStatus, is_built_in_plugin};
use tidegate_api::waiting::{Reason, Waiting};

pub use self::memo::{Belief, Memo, add_shares};
use self::memo::{Intent, Stamp};
use super::subject::Subject;
use super::surveyor::Surveyor;
use super::{End, Pin, Route, Router, Side, Survey, Verification, Weights};
use crate::action::Action;
use crate::call::{Answer, Query, Reply};
use crate::plan::{Pending, Plan};
use crate::plugin::{Hashes, ManagedRoute, Order, PluginAnswer, PluginQuery, RouterOrder};
use crate::view::View;

const FIRST_RETRY: Duration = Duration::from_millis(500);
const LONGEST_RETRY: Duration = Duration::from_secs(5);
/// Nothing shows when somebody edits what a plugin wrote, so during an update it is told again this often.
const REFRESH: Duration = Duration::from_secs(15 * 60);

pub struct Plugin<'a> {
    name: &'a str,
    config: &'a Value,
    subject: Subject<'a>,
    latest: Option<(&'a Memo, Option<&'a Reply>)>,
    belief: Belief,
    survey: Survey,
    wishes: RefCell<Wishes>,
}

/// What this round has asked of the router.
#[derive(Default)]
struct Wishes {
    weights: Option<Weights>,
    routes: Vec<ManagedRoute>,
    /// Stable, then canary.
    pins: [Option<String>; 2],
}

pub struct Occasion<'a> {
    /// As the plugin is to see it.
    pub rollout: &'a Rollout,
    /// The versions that the stable and the canary end select.
    pub selected: [Option<&'a str>; 2],
    /// The available pods of a version, by its hash.
    pub available: &'a dyn Fn(&str) -> i32,
    pub is_retreat: bool,
    pub has_stable_version: bool,
    /// The stable version, if it has ever had a pod to serve with.
    pub proven: Option<&'a str>,
}

/// Why a plugin is not known to hold what is wanted, and what it may be holding.
pub struct Outstanding {
    pub wait: Waiting,
    pub belief: Belief,
}

pub(super) fn all<'a>(view: View<'a>, subject: Subject<'a>) -> impl Iterator<Item = Plugin<'a>> {
    let external = subject.routing.plugins.iter().filter(|(name, _)| !is_built_in_plugin(name));
    external.map(move |(name, config)| Plugin::recall(view, subject, name, config))
}

pub(super) fn is_used(subject: Subject<'_>) -> bool {
    subject.routing.plugins.keys().any(|name| !is_built_in_plugin(name))
}

fn call_id(name: &str, subject: Subject<'_>) -> String {
    format!("router/{name}/{}", subject.rollout.metadata.uid)
}

impl<'a> Plugin<'a> {
    fn recall(view: View<'a>, subject: Subject<'a>, name: &'a str, config: &'a Value) -> Self {
        let call = view.source.call(&call_id(name, subject));
        let latest = call.and_then(|call| Some((call.memo.as_deref()?, call.reply.as_ref())));
        let (total, services @ [stable, canary]) = (subject.canary.max_weight(), subject.ping_pong_services());
        let mut belief = match latest {
            None => Belief::recorded(&subject.rollout.status),
            Some((memo, Some(Reply { answer: Ok(_), .. }))) => memo.meanwhile.clone().acknowledging(&memo.intent),
            Some((memo, _)) => memo.meanwhile.clone(),
        };
        if stable != canary && latest.is_some_and(|(memo, _)| memo.intent.services == [canary, stable]) {
            belief = belief.swapped(total);
        }

        let mut survey = Surveyor::new(view, subject, services).survey;
        // Without a Service, the plugin finds the pods by the hash that it is told.
        let ends = [("stable", &mut survey.stable), ("canary", &mut survey.canary)];
        for (((side, end), service), hash) in ends.into_iter().zip(services).zip(&belief.hashes) {
            if service.is_empty() {
                *end = End::Pin(Pin {
                    object: subject.rollout.metadata.key(Kind::Rollout),
                    description: format!("the {side} side of plugin {name}"),
                    admits_pods: false,
                    selector: Some(hash.iter().map(|hash| (HASH_LABEL.to_owned(), hash.clone())).collect()),
                });
            }
        }
        survey.canary_weight = Some(belief.canary_weight.clone());
        survey.stable_weight = total.saturating_sub(*belief.canary_weight.start());
        let additional = belief.additional.iter().flat_map(|share| [&share.service_name, &share.pod_template_hash]);
        survey.additional = additional.filter(|name| !name.is_empty()).cloned().collect();
        survey.has_managed_routes = belief.routes.as_ref().is_some_and(|routes| !routes.is_empty());
        Self { name, config, subject, latest, belief, survey, wishes: RefCell::default() }
    }

    /// Every pass must do this, or the engine forgets.
    pub fn remember(&self, plan: &mut Plan<'_>) {
        plan.call(&call_id(self.name, self.subject));
    }

    /// Passes on what this round has asked for, unless a call is under way. `None` if the plugin holds it.
    pub fn tell(&self, plan: &mut Plan<'_>, occasion: &Occasion<'_>) -> Option<Outstanding> {
        let (intent, stamp) = (self.intent(occasion), Stamp::of(self.subject.rollout));
        let repeated = self.latest.filter(|(memo, _)| memo.intent == intent);
        let setback = self.latest.and_then(|(memo, reply)| reply.map_or(memo.wait.clone(), |it| self.setback(it)));
        let is_held = self.belief.is_exact() && (repeated.is_some() || self.is_found_at_rest(&intent, occasion));
        let unheard = || Waiting::new(Reason::Traffic, format!("plugin {} has yet to acknowledge a change", self.name));
        let wait = setback.clone().or_else(|| (!is_held).then(unheard));

        let setbacks = repeated.filter(|_| setback.is_some()).map_or(0, |(memo, _)| memo.setbacks.saturating_add(1));
        let is_due = match self.latest {
            Some((_, None)) => false,
            Some((_, Some(reply))) if setbacks > 0 => {
                plan.is_due(reply.at + (FIRST_RETRY * 2u32.pow((setbacks - 1).min(8))).min(LONGEST_RETRY))
            }
            Some((memo, Some(reply))) if repeated.is_some() => {
                memo.stamp != stamp || !occasion.is_retreat && plan.is_due(reply.at + REFRESH)
            }
            _ => true,
        };
        let mut belief = self.belief.clone();
        if is_due {
            belief = belief.or(&intent);
            let order = Order::Route(Box::new(self.order(&intent, occasion)));
            let memo = Some(Box::new(Memo { intent, stamp, meanwhile: belief.clone(), wait: wait.clone(), setbacks }));
            let query = Query::Plugin(PluginQuery { plugin: self.name.to_owned(), order, memo });
            plan.start_call(&call_id(self.name, self.subject), query);
        }
        wait.map(|wait| Outstanding { wait, belief })
    }

    fn intent(&self, occasion: &Occasion<'_>) -> Intent {
        let wishes = self.wishes.borrow();
        let ([stable_pin, canary_pin], [stable, canary]) = (&wishes.pins, occasion.selected);
        let stable = stable.map(|selected| self.stable_hash_to_repeat(selected, occasion));
        // One call names both ends, and an update may be the fix for a stable version without pods. An end that never had
        // such a pod to go to gets no hash, since it may be serving a Deployment's.
        let unknown = canary_pin.as_ref().map(|_| occasion.proven.unwrap_or_default());
        let hashes = stable_pin.as_deref().or(stable).or(unknown).map(|stable| Hashes {
            stable: stable.to_owned(),
            canary: canary_pin.as_deref().or(canary).unwrap_or(stable).to_owned(),
        });
        // No weight is safe while the present one is in doubt and there is nothing to go back to. This ends the doubt.
        let (total, canary) = (self.subject.canary.max_weight(), *self.belief.canary_weight.end());
        let highest = Weights { total, canary, stable: total - canary, additional: Vec::new() };
        Intent {
            config: self.config.clone(),
            services: self.subject.ping_pong_services().map(str::to_owned),
            hashes,
            weights: wishes.weights.clone().or((!occasion.has_stable_version).then_some(highest)),
            routes: wishes.routes.clone(),
        }
    }

    /// A call that failed may still have moved the stable end. It is sent back only to a version with more pods.
    fn stable_hash_to_repeat<'h>(&'h self, selected: &'h str, occasion: &Occasion<'_>) -> &'h str {
        let moved = self.belief.moved_stable.as_deref().filter(|_| matches!(self.survey.stable, End::Pin(_)));
        moved.filter(|it| (occasion.available)(it) >= (occasion.available)(selected)).unwrap_or(selected)
    }

    /// After a restart the plugin is told once more, but a Rollout at rest does not wait for that.
    fn is_found_at_rest(&self, intent: &Intent, occasion: &Occasion<'_>) -> bool {
        let record = self.subject.rollout.status.canary.weights.as_ref();
        let is_final = record.is_some_and(|record| record.verified != Some(false) && record.additional.is_empty());
        let keeps_weight = intent.weights.as_ref().is_some_and(|it| self.belief.canary_weight.contains(&it.canary));
        let keeps_service = record.is_some_and(|record| record.stable.service_name == intent.services[0]);
        self.latest.is_none() && occasion.is_retreat && is_final && keeps_weight && keeps_service
    }

    fn setback(&self, reply: &Reply) -> Option<Waiting> {
        let (reason, text) = match &reply.answer {
            Err(problem) => (Reason::Plugin, problem),
            Ok(Answer::Plugin(PluginAnswer::Routed(Verification::Unverified(text)))) => (Reason::Verification, text),
            Ok(_) => return None,
        };
        Some(Waiting::new(reason, format!("plugin {}: {text}", self.name)))
    }

    fn order(&self, intent: &Intent, occasion: &Occasion<'_>) -> RouterOrder {
        let is_kept = |old: &ManagedRoute| intent.routes.iter().any(|route| route.name() == old.name());
        let has_stray_routes = match &self.belief.routes {
            Some(routes) => !routes.iter().all(is_kept),
            None => !self.subject.routing.managed_routes.is_empty(),
        };
        // Some plugins tidy up in this call, whether or not there were routes.
        let removes_routes = has_stray_routes || occasion.is_retreat;
        let present = self.belief.routes.as_deref().filter(|_| !removes_routes).unwrap_or_default();
        RouterOrder {
            rollout: occasion.rollout.clone(),
            removes_routes,
            hashes: intent.hashes.clone(),
            weights: intent.weights.clone(),
            routes: intent.routes.iter().filter(|route| !present.contains(route)).cloned().collect(),
        }
    }
}

impl Router for Plugin<'_> {
    fn survey(&self) -> &Survey {
        &self.survey
    }

    fn weigh(&self, weights: &Weights) -> Vec<Action> {
        self.wishes.borrow_mut().weights = Some(weights.clone());
        Vec::new()
    }

    fn route(&self, routes: &[Route<'_>]) -> Vec<Action> {
        let owned = routes.iter().filter_map(|route| match *route {
            Route::Header(route) => Some(ManagedRoute::Header(route.clone())),
            Route::Mirror(route) => Some(ManagedRoute::Mirror(route.clone())),
            Route::Sticky(_) => None,
        });
        self.wishes.borrow_mut().routes = owned.collect();
        Vec::new()
    }

    fn pin(&self, side: Side, hash: &str) -> Option<Action> {
        let [stable, canary] = &mut self.wishes.borrow_mut().pins;
        *(if side == Side::Stable { stable } else { canary }) = Some(hash.to_owned());
        None
    }

    /// Asked only while nothing is outstanding.
    fn verify(&self, _: &mut Plan<'_>, _: &Weights, _: &mut RolloutStatus) -> Result<Verification, Pending> {
        Ok(match self.latest.and_then(|(_, reply)| reply?.answer.as_ref().ok()) {
            Some(Answer::Plugin(PluginAnswer::Routed(verification))) => verification.clone(),
            _ => Verification::Unsupported,
        })
    }

    fn as_plugin(&self) -> Option<&Plugin<'_>> {
        Some(self)
    }
}
