//! Collects the actions of one round, so that a decision reads from top to bottom.

use serde_json::Value;
use tidegate_api::time::Time;

use crate::action::{Action, Event, Failure, Request};
use crate::call::{Call, Query};
use crate::view::View;

#[derive(Debug)]
pub enum Decision {
    /// Each is safe whether or not the others succeed.
    Act(Vec<Action>),
    Finish(Finish),
}

#[derive(Debug, Default)]
pub struct Finish {
    /// The write that ends the pass, usually of the status. If it loses a race, the pass starts over.
    pub last: Option<Action>,
    /// What `last` says is about to be outdated, so it is worth a request only if that does not happen soon.
    pub may_wait: bool,
    /// Recorded by each pass that ends so, for an object that has no status of ours.
    pub event: Option<Box<Event>>,
    pub wake_at: Option<Time>,
    /// Calls that are still of interest, by id, each with the query to start if it is new. Others are dropped.
    pub calls: Vec<(String, Option<Query>)>,
    /// Writes that this pass has made with success, and that are still wanted.
    pub repeats: Vec<Request>,
}

/// The round is over: what follows depends on actions that have yet to be performed.
#[derive(Debug)]
pub struct Pending;

pub struct Plan<'a> {
    pub view: View<'a>,
    actions: Vec<Action>,
    finish: Finish,
}

impl<'a> Plan<'a> {
    pub fn decide(view: View<'a>, decide: impl FnOnce(&mut Self) -> Result<(), Pending>) -> Decision {
        let mut plan = Self { view, actions: Vec::new(), finish: Finish::default() };
        match decide(&mut plan).and_then(|()| plan.barrier()) {
            Ok(()) => Decision::Finish(plan.finish),
            Err(Pending) => Decision::Act(plan.actions),
        }
    }

    /// Adds an action, unless this pass has already made the same request, or failed at the same thing.
    /// So code after a barrier must judge by what it observes, never by having asked.
    pub fn act(&mut self, action: Action) {
        let earlier = self.view.source.performed().iter().find(|earlier| {
            let failed_alike = earlier.result.is_err() && earlier.reason == action.reason;
            earlier.request.key == action.request.key && (failed_alike || earlier.request.verb == action.request.verb)
        });
        match earlier {
            Some(earlier) if earlier.result.is_ok() => self.finish.repeats.push(action.request),
            Some(_) => {}
            None if self.actions.iter().any(|planned| planned.request == action.request) => {}
            None => self.actions.push(action),
        }
    }

    pub fn act_all(&mut self, actions: impl IntoIterator<Item = Action>) {
        actions.into_iter().for_each(|action| self.act(action));
    }

    /// Ends the round if any action is planned. The next round sees their effects.
    pub fn barrier(&self) -> Result<(), Pending> {
        if self.actions.is_empty() { Ok(()) } else { Err(Pending) }
    }

    /// Reads live what is not cached. The answer stays the same for the rest of the pass.
    pub fn read(&mut self, request: Request) -> Result<Result<&'a Value, &'a Failure>, Pending> {
        self.answer_to(request, false)
    }

    /// As `read`, for something that the controller can do without, and may not be allowed to read.
    pub fn look(&mut self, request: Request) -> Result<Option<&'a Value>, Pending> {
        self.answer_to(request, true).map(Result::ok)
    }

    fn answer_to(&mut self, request: Request, is_optional: bool) -> Result<Result<&'a Value, &'a Failure>, Pending> {
        if let Some(earlier) = self.view.source.performed().iter().find(|earlier| earlier.request == request) {
            return Ok(earlier.result.as_ref());
        }
        let reason = format!("read {}", request.key);
        self.act(Action { is_optional, ..Action::new(request.key, request.verb, reason) });
        Err(Pending)
    }

    pub fn finish_with(&mut self, action: Option<Action>) {
        self.finish.last = action;
    }

    /// See [`Finish::event`].
    pub fn finish_with_event(&mut self, event: Event) {
        self.finish.event = Some(Box::new(event));
    }

    /// See [`Finish::may_wait`].
    pub fn finish_patiently_with(&mut self, action: Action) {
        (self.finish.last, self.finish.may_wait) = (Some(action), true);
    }

    /// Whether a time has come. If not, the decision is made again when it does.
    pub fn is_due(&mut self, time: Time) -> bool {
        let is_due = time <= self.view.now;
        if !is_due {
            self.finish.wake_at = Some(self.finish.wake_at.map_or(time, |earlier| earlier.min(time)));
        }
        is_due
    }

    /// Looks at a call, and keeps it. The decision is made again when its reply arrives.
    pub fn call(&mut self, id: &str) -> Option<&'a Call> {
        let call = self.view.source.call(id)?;
        self.finish.calls.push((id.to_owned(), None));
        Some(call)
    }

    /// Those of the calls that this round starts.
    pub fn queries(&self) -> impl Iterator<Item = &Query> {
        self.finish.calls.iter().filter_map(|(_, query)| query.as_ref())
    }

    /// Takes back the calls that this round would start. Those under way go on.
    pub fn start_no_calls(&mut self) {
        self.finish.calls.retain(|(_, query)| query.is_none());
    }

    /// Starts a call when the pass finishes, in place of any earlier one with this id.
    pub fn start_call(&mut self, id: &str, query: Query) {
        self.finish.calls.push((id.to_owned(), Some(query)));
    }
}
