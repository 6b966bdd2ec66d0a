//! The controller's flags. Their names and defaults are those of Argo Rollouts.

use std::time::Duration;

use anyhow::ensure;
use clap::builder::BoolishValueParser;
use clap::{ArgAction, Args};
use tidegate_api::duration;
use tidegate_cluster::RateLimit;
use tidegate_engine::Election;
use tidegate_operations::releases::Retention;

use super::idle_flags::IdleFlags;
use super::scope_options::ScopeOptions;
use crate::logging::{Format, Level};
use crate::signing::SigningOptions;

const DEFAULT_BURST: u32 = 80;

#[derive(Args)]
#[command(version, display_name = "tidegate")]
pub struct Options {
    /// Act only while holding the Lease, so that several replicas can run
    #[arg(long, value_name = "BOOL", default_value_t = true, num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "true", action = ArgAction::Set, value_parser = BoolishValueParser::new())]
    pub leader_elect: bool,

    /// How long the others wait before they take a Lease that is no longer renewed
    #[arg(long, value_name = "DURATION", default_value = "15s", value_parser = duration::parse)]
    leader_election_lease_duration: Duration,

    /// How long the leader tries to renew the Lease before it exits
    #[arg(long, value_name = "DURATION", default_value = "10s", value_parser = duration::parse)]
    leader_election_renew_deadline: Duration,

    /// The pause between attempts to take or renew the Lease
    #[arg(long, value_name = "DURATION", default_value = "2s", value_parser = duration::parse)]
    leader_election_retry_period: Duration,

    /// The least severe messages to log
    #[arg(long, value_name = "LEVEL", default_value = "info", ignore_case = true)]
    pub loglevel: Level,

    /// The form of the log, which goes to standard error
    #[arg(long, value_name = "FORMAT", default_value = "text", ignore_case = true)]
    pub logformat: Format,

    /// The port of /metrics, or 0 for none
    #[arg(long = "metricsPort", alias = "metricsport", value_name = "PORT", default_value_t = 8090)]
    pub metrics_port: u16,

    /// The port of /healthz and /readyz, or 0 for none
    #[arg(long = "healthzPort", value_name = "PORT", default_value_t = 8080)]
    pub healthz_port: u16,

    /// The most requests a second that decisions may send [default: no limit]
    #[arg(long, value_name = "RATE", value_parser = rate, allow_negative_numbers = true)]
    qps: Option<f64>,

    /// How many requests may exceed --qps after a lull [default: 80]
    #[arg(long, value_name = "COUNT")]
    burst: Option<u32>,

    /// Also read notifications' ConfigMap and Secret from each Rollout's namespace
    #[arg(long)]
    pub self_service_notification_enabled: bool,

    /// How long Releases and Approvals are kept
    #[arg(long, value_name = "DAYS", default_value_t = 180, value_parser = clap::value_parser!(u32).range(1..))]
    keep_releases_days: u32,

    /// How many Releases of each Rollout are kept
    #[arg(long, value_name = "COUNT", default_value_t = 100, value_parser = clap::value_parser!(u16).range(1..))]
    keep_releases: u16,

    /// Go reads `--leader-elect true` as a switch and a word that nothing uses.
    #[arg(hide = true, value_parser = ["true", "false"], ignore_case = true)]
    stray_words: Vec<String>,

    #[command(flatten)]
    pub signing: SigningOptions,

    #[command(flatten)]
    idle: IdleFlags,

    #[command(flatten)]
    pub scope: ScopeOptions,
}

impl Options {
    pub fn retention(&self) -> Retention {
        Retention {
            age: Duration::from_secs(u64::from(self.keep_releases_days) * 86_400),
            count: self.keep_releases.into(),
        }
    }

    /// What was given and does nothing.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = self.idle.notes();
        notes.extend(self.scope.note());
        if self.burst.is_some() && self.rate_limit().is_none() {
            notes.push("--burst has no effect without --qps".to_owned());
        }
        if self.stray_words.iter().any(|word| word.eq_ignore_ascii_case("false")) {
            notes.push("a lone `false` has no effect, and the switch before it is on: write --SWITCH=false".to_owned());
        }
        notes
    }

    pub fn rate_limit(&self) -> Option<RateLimit> {
        let interval = Duration::from_secs_f64(self.qps.filter(|qps| *qps > 0.0)?.recip());
        Some(RateLimit { interval, burst: self.burst.filter(|burst| *burst > 0).unwrap_or(DEFAULT_BURST) })
    }

    pub fn election(&self, namespace: &str) -> anyhow::Result<Option<Election>> {
        if !self.leader_elect {
            ensure!(self.scope.shard.is_none(), "--shard needs the leader election, which keeps two splits apart");
            return Ok(None);
        }
        let lease_duration = self.leader_election_lease_duration;
        let renew_deadline = self.leader_election_renew_deadline;
        let retry_period = self.leader_election_retry_period;
        // A Lease stores whole seconds, and the others go by what is stored.
        ensure!(
            Duration::from_secs(lease_duration.as_secs()) > renew_deadline,
            "--leader-election-lease-duration, in whole seconds, must be longer than --leader-election-renew-deadline"
        );
        ensure!(
            renew_deadline > retry_period && !retry_period.is_zero(),
            "--leader-election-retry-period must be above 0 and shorter than --leader-election-renew-deadline"
        );
        let identity = lease_identity();
        Ok(Some(Election { namespace: namespace.to_owned(), identity, lease_duration, renew_deadline, retry_period }))
    }
}

/// A restarted container has the same host name, and must not take itself for the holder.
pub fn lease_identity() -> String {
    let host = std::env::var("HOSTNAME").unwrap_or_else(|_| "tidegate".to_owned());
    format!("{host}_{:016x}", fastrand::u64(..))
}

fn rate(text: &str) -> Result<f64, &'static str> {
    let rate = text.parse().ok().filter(|rate: &f64| *rate <= 0.0 || *rate >= 0.01);
    rate.ok_or("it must be a number from 0.01 up, or 0 or less for no limit")
}

#[cfg(test)]
mod tests {
    use clap::FromArgMatches;
    use tidegate_api::kind::Kind;

    use super::*;
    use crate::cli::Command;

    fn parse(flags: &str) -> anyhow::Result<Options> {
        let words = ["tidegate", "controller"].into_iter().chain(flags.split_whitespace());
        match Command::from_arg_matches(&crate::commands::grammar().try_get_matches_from(words)?)? {
            Command::Controller(options) => Ok(*options),
            _ => panic!("another command"),
        }
    }

    fn elects(flags: &str) -> anyhow::Result<bool> {
        Ok(parse(flags)?.election("ops")?.is_some())
    }

    fn namespaces(flags: &str) -> anyhow::Result<Vec<String>> {
        Ok(parse(flags)?.scope.config("own").scope.namespaces.into_iter().collect())
    }

    #[test]
    fn switches_are_written_as_in_go() {
        for flags in ["", "--leader-elect", "--leader-elect true --namespaced", "--leader-elect false"] {
            assert!(elects(flags).unwrap(), "{flags}");
        }
        assert!(!elects("--leader-elect=false").unwrap());
        assert_eq!(parse("--leader-elect true").unwrap().notes(), [""; 0]);
        assert!(parse("--leader-elect false").unwrap().notes()[0].contains("=false"));
        let verifies = |flags| parse(flags).unwrap().scope.config("").settings.verify_target_groups;
        assert_eq!(["", "--aws-verify-target-group", "--alb-verify-weight"].map(verifies), [false, true, true]);
    }

    #[test]
    fn durations_that_would_allow_two_leaders_are_refused() {
        assert!(elects("--leader-election-lease-duration=10.5s").is_err());
        assert!(elects("--leader-election-retry-period=0").is_err());
        assert!(elects("--shard=0/2 --leader-elect=false").is_err());
        assert!(elects("--leader-election-lease-duration=11s").is_ok());
    }

    #[test]
    fn a_wrong_value_is_refused() {
        for flags in [
            "--instance-id a,b=c",
            "--namespaces a,,b",
            "--namespaces a/b",
            "--namespaces a --namespaced",
            "--controllers rollout",
            "--qps NaN",
            "--sigv4-origins metrics.example",
            "--sigv4-roles arn:aws:iam::1:role/*",
            "--rollout-threads many",
            "--istio-api-version latest",
            "--traefik-api-group example.com",
            "--leader-elect maybe",
        ] {
            assert!(parse(flags).is_err(), "{flags}");
        }
    }

    #[test]
    fn namespaces_come_from_either_flag() {
        assert_eq!(namespaces("-n shop").unwrap(), [""; 0]);
        assert_eq!(namespaces("--namespaced").unwrap(), ["own"]);
        assert_eq!(namespaces("--namespaces b,a --namespaces c").unwrap(), ["a", "b", "c"]);
    }

    #[test]
    fn every_flag_of_argo_rollouts_acts_or_is_logged() {
        let idle = "--kloglevel=4 --enable-pprof-address=:6060 --rollout-resync=60 --rollout-threads=5 \
            --experiment-threads=5 --analysis-threads=5 --service-threads=5 --ingress-threads=5 \
            --ephemeral-metadata-threads=5 --ephemeral-metadata-update-pod-retries=5 --alb-ingress-classes=a \
            --nginx-ingress-classes=a --ingress-api-version=extensions/v1beta1 \
            --burst=9 --namespace=shop";
        let notes = parse(idle).unwrap().notes();
        for flag in idle.split_whitespace().filter_map(|word| word.split('=').next()) {
            assert!(notes.iter().any(|note| note.starts_with(&format!("{flag} has no effect"))), "{flag}: {notes:?}");
        }
        let options = parse(
            "--controllers=analysis --qps=50 --burst=7 --loglevel=trace --logformat= --metricsport=1 \
             --self-service-notification-enabled \
             --istio-api-version=v1 --ambassador-api-version=getambassador.io/v3alpha1 --appmesh-crd-version=v1beta2 \
             --traffic-split-api-version=v1alpha3 --traefik-api-group=traefik.containo.us \
             --traefik-api-version=traefik.io/v1alpha1 --aws-target-group-binding-api-version=elbv2.k8s.aws/v1beta1",
        );
        let options = options.unwrap();
        assert_eq!(options.notes(), [""; 0]);
        assert_eq!(options.rate_limit(), Some(RateLimit { interval: Duration::from_millis(20), burst: 7 }));
        assert!(options.scope.config("").scope.is_analysis_only);
        let versions = options.scope.api_versions();
        assert_eq!((versions.len(), versions[&Kind::DestinationRule].version.as_str()), (9, "v1"));
        assert_eq!(versions[&Kind::TraefikService].group, "traefik.containo.us");
    }
}
