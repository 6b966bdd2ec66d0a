use super::*;

fn candidate() -> Candidate {
    let seconds = Duration::from_secs;
    let election = Election {
        namespace: "system".into(),
        identity: "us".into(),
        lease_duration: seconds(15),
        renew_deadline: seconds(10),
        retry_period: seconds(2),
    };
    Candidate::for_lease(election, &tidegate_api::lease::name(""))
}

fn at(seconds: i64) -> Now {
    let time = Time::default().plus_seconds(seconds);
    Now { wall: time, steady: time }
}

fn lease(holder: &str, renewed: i64) -> Value {
    let spec = json!({"holderIdentity": holder, "leaseDurationSeconds": 15, "renewTime": at(renewed).wall});
    json!({"metadata": {"resourceVersion": (1000 + renewed).to_string()}, "spec": spec})
}

fn answer_with(lease: Value) -> Answer {
    Answer::read(lease.to_string()).unwrap()
}

/// Answers the request that is due. Returns whether it was a write.
fn exchange(candidate: &mut Candidate, second: i64, answer: Result<Value, u16>) -> bool {
    let request = candidate.next_request(at(second)).unwrap();
    let answer = answer.map(answer_with).map_err(|code| Failure::new(code, "refused"));
    candidate.answered(answer, at(second).steady);
    !request.is_read()
}

fn leader() -> Candidate {
    let mut leader = candidate();
    exchange(&mut leader, 0, Err(404));
    exchange(&mut leader, 0, Ok(lease("us", 0)));
    leader
}

#[test]
fn a_lease_is_taken_only_after_a_whole_duration_without_renewal() {
    let mut standby = candidate();
    for (second, renewed) in [(0, -100), (14, -90), (28, -90), (29, -90)] {
        assert!(!exchange(&mut standby, second, Ok(lease("them", renewed))));
    }
    assert!(exchange(&mut standby, 29, Ok(lease("us", 29))));
    assert!(standby.is_leader());
}

#[test]
fn a_deleted_lease_is_left_to_its_holder_for_a_whole_duration() {
    let mut standby = candidate();
    exchange(&mut standby, 0, Ok(lease("them", 0)));
    for second in [5, 19, 20] {
        assert!(!exchange(&mut standby, second, Err(404)));
    }
    assert!(matches!(standby.next_request(at(20)).unwrap().verb, Verb::Create(_)));
}

#[test]
fn a_leader_that_cannot_renew_stops_before_its_lease_ends_by_either_clock() {
    let mut leader = leader();
    assert!(leader.next_request(at(2)).is_some());
    assert_eq!(leader.next_tick(), Some(at(10).steady));
    assert!(!leader.has_lost(at(9)));
    assert!(leader.has_lost(Now { wall: at(-60).wall, ..at(10) }));
    assert!(leader.has_lost(Now { steady: at(3).steady, ..at(10) }));
}

#[test]
fn a_release_waits_for_the_renewal_under_way() {
    let mut leader = leader();
    leader.next_request(at(2)).unwrap();
    assert!(!leader.resign(Progress::new) && leader.next_request(at(2)).is_none());
    leader.answered(Ok(answer_with(lease("us", 2))), at(2).steady);
    let Verb::MergePatch(release) = leader.next_request(at(2)).unwrap().verb else { panic!("no patch") };
    assert_eq!(release["spec"]["holderIdentity"], "");
    leader.answered(Ok(answer_with(release)), at(2).steady);
    assert!(leader.resign(Progress::new));
}

#[test]
fn a_handover_counts_only_for_the_term_that_left_it() {
    for (transitions, expected) in [(3, 1), (4, 0)] {
        let mut released = lease("", 0);
        released["spec"]["leaseTransitions"] = transitions.into();
        released["metadata"]["annotations"][HANDOVER] = r#"{"term":3,"progress":{"Rollout/":7}}"#.into();
        let mut standby = candidate();
        exchange(&mut standby, 0, Ok(released));
        standby.next_request(at(0)).unwrap();
        let news = standby.answered(Ok(answer_with(lease("us", 1))), at(0).steady);
        assert!(matches!(news, Some(News::Elected(progress)) if progress.len() == expected));
    }
}

#[test]
fn a_standby_that_may_not_write_the_lease_has_a_problem() {
    let mut standby = candidate();
    exchange(&mut standby, 0, Err(404));
    exchange(&mut standby, 0, Err(403));
    exchange(&mut standby, 1, Err(404));
    assert!(standby.problem().is_some());
    exchange(&mut standby, 1, Ok(lease("us", 1)));
    assert_eq!(standby.problem(), None);
}

#[test]
fn a_renewal_without_effect_does_not_prolong_the_term() {
    let mut leader = leader();
    assert!(exchange(&mut leader, 2, Ok(lease("us", 0))));
    assert!(leader.has_lost(at(10)));
}

#[test]
fn a_lease_that_has_gone_back_shows_a_restore() {
    let mut standby = candidate();
    exchange(&mut standby, 0, Ok(lease("them", 0)));
    standby.next_request(at(1)).unwrap();
    assert!(matches!(standby.answered(Ok(answer_with(lease("them", -60))), at(1).steady), Some(News::Rewound)));
}

#[test]
fn only_a_renewal_that_was_sent_after_a_restore_ends_the_doubt() {
    let mut leader = leader();
    leader.next_request(at(2)).unwrap();
    leader.doubt(at(3).steady);
    leader.answered(Ok(answer_with(lease("us", 2))), at(3).steady);
    assert!(leader.is_in_doubt());
    assert!(exchange(&mut leader, 3, Ok(lease("us", 3))));
    assert!(!leader.is_in_doubt());
}
