//! What policies and groups mean for the present update.

use tidegate_api::delivery::MemberState;
use tidegate_api::kind::Key;
use tidegate_api::time::Time;
use tidegate_api::waiting::Waiting;

#[derive(Clone, Default)]
pub struct Rules {
    pub waits: Vec<Waiting>,
    /// The step at which it is held, if a user has set another index.
    pub held_at: Option<i32>,
    /// The Approvals that count.
    pub approvals: Vec<Key>,
    /// How far it is, for the other members of its group.
    pub member: Option<(MemberState, Key)>,
    /// Why it may not be promoted, once nothing else is left to do.
    pub peer_behind: Option<Waiting>,
    pub inspection: Option<Inspection>,
}

/// A check has failed, and the update is held without traffic.
#[derive(Clone, Copy)]
pub struct Inspection {
    pub since: Time,
}
