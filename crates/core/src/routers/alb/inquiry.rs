//! Asks AWS one question again and again, until the answer is the one awaited.

use crate::call::{Answer, AwsQuery, Query};
use crate::plan::Plan;
use crate::routers::Verification;

/// `id` must change whenever an earlier answer no longer counts. `judge` says what an answer still lacks.
///
/// Two calls take turns, so that the last answer can still be given as the reason while the next is under way.
pub fn ask<'a>(
    plan: &mut Plan<'a>,
    id: &str,
    query: AwsQuery,
    subject: &str,
    judge: impl FnOnce(&'a Answer) -> Result<(), String>,
) -> Verification {
    let ids = [format!("{id}/0"), format!("{id}/1")];
    let calls = ids.each_ref().map(|id| plan.call(id));
    let is_under_way = calls.iter().flatten().any(|call| call.reply.is_none());
    let [first, second] = calls.map(|call| call?.reply.as_ref());
    let (latest, free_id) =
        if first.map(|reply| reply.at) > second.map(|reply| reply.at) { (first, &ids[1]) } else { (second, &ids[0]) };
    let problem = match latest.map(|reply| reply.answer.as_ref().map(judge)) {
        Some(Ok(Ok(()))) => return Verification::Verified,
        Some(Ok(Err(lack))) => lack,
        Some(Err(error)) => format!("cannot ask AWS about {subject}: {error}"),
        None => format!("AWS has yet to answer about {subject}"),
    };
    let interval = plan.view.settings.verify_interval;
    if !is_under_way && latest.is_none_or(|reply| plan.is_due(reply.at + interval)) {
        plan.start_call(free_id, Query::Aws(query));
    }
    Verification::Unverified(problem)
}
