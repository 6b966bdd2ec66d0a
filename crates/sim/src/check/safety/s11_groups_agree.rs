//! S11. Followers copy their primary, and nothing builds on a switch until they have.

use crate::check::observed::{Reading, Role};
use crate::check::write::{StatusWrite, Write};
use crate::check::{Case, Report};

pub fn check(write: &Write<'_>, report: &mut Report) {
    let observed = write.observed;
    let Some(reading) = observed.recorded().filter(|_| !observed.has_recent_edit()) else { return };
    if let Some(moved) = write.service_move() {
        let role = Role::ALL.into_iter().find(|role| reading.group(*role).skip(1).any(|name| name == moved.name));
        if let Some(primary) = role.and_then(|role| observed.service(reading.primary(role)?)) {
            report.require(Case::FollowerMove, primary.hash() == Some(moved.to), || {
                format!("the follower {} was set to {}, which its primary does not select", moved.name, moved.to)
            });
        }
    } else if has_followers(reading, Role::Canary)
        && reading.ping_pong().next().is_none()
        && write.rises().iter().any(|rise| rise.hash == reading.target && !reading.is_promoted())
    {
        report.require(Case::GroupDependency, observed.agrees(reading, Role::Canary), || {
            "the canary's weight rose while its Services differed".into()
        });
    }
}

fn has_followers(reading: &Reading, role: Role) -> bool {
    reading.group(role).nth(1).is_some()
}

pub fn check_status(write: &Write<'_>, status: &StatusWrite<'_>, report: &mut Report) {
    let StatusWrite { old, new, reading, .. } = status;
    let (was, is) = (&old.blue_green, &new.blue_green);
    let starts_pre = was.pre_promotion_analysis_run_status.is_none() && is.pre_promotion_analysis_run_status.is_some();
    let starts_post =
        was.post_promotion_analysis_run_status.is_none() && is.post_promotion_analysis_run_status.is_some();
    // A first deploy is stable from its start, so that rests on no switch.
    let is_first = old.stable_rs.is_empty() || status.starts_attempt && write.observed.may_be_first_deploy(reading);
    let is_promoted = old.stable_rs != new.stable_rs && !is_first;
    for (happens, role, what) in [
        (starts_pre, Role::Preview, "the pre-promotion run started"),
        (starts_post, Role::Active, "the post-promotion run started"),
        (is_promoted, Role::Active, "stableRS changed"),
    ] {
        if happens && has_followers(reading, role) && !write.observed.has_recent_edit() {
            let agrees = write.observed.agrees(reading, role);
            report.require(Case::GroupDependency, agrees, || format!("{what} while the {role:?} Services differed"));
        }
    }
}
