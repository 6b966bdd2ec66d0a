//! What a pod would do on a real node, as far as its spec tells.

use std::time::Duration;

use serde_json::Value;

const DEFAULT_GRACE_SECONDS: u64 = 30;
const FOREVER: Duration = Duration::from_secs(365 * 24 * 3600);

#[derive(Debug, PartialEq)]
pub(super) enum Fate {
    /// The image's name or tag contains `missing`.
    Unpullable,
    /// It would be restarted, and its command has an `exit N`.
    Crashes,
    Serves,
    /// It would not be restarted. It runs for its command's `sleep N`, and ends with its `exit N`.
    Ends {
        after: Duration,
        code: i32,
    },
}

#[derive(Debug, PartialEq)]
pub(super) struct Behaviour {
    pub image: String,
    pub fate: Fate,
    /// A `postStart` hook's sleep, plus the readiness probe's initial delay.
    pub warm_up: Duration,
    /// A `preStop` hook's sleep.
    pub linger: Duration,
    pub grace: Duration,
}

impl Behaviour {
    /// The first container decides.
    pub fn of(pod: &Value) -> Self {
        let (spec, container) = (&pod["spec"], &pod["spec"]["containers"][0]);
        let image = container["image"].as_str().unwrap_or_default().to_owned();
        let script = words(&[&container["command"], &container["args"]]);
        let code = word_after("exit", &script).and_then(|code| code.parse().ok());
        let fate = match (spec["restartPolicy"].as_str(), code) {
            _ if image.contains("missing") => Fate::Unpullable,
            (Some("Never"), _) | (Some("OnFailure"), None | Some(0)) => {
                Fate::Ends { after: sleep_in(&script), code: code.unwrap_or(0) }
            }
            (_, Some(_)) => Fate::Crashes,
            (_, None) => Fate::Serves,
        };
        Self {
            image,
            fate,
            warm_up: hook_time(&container["lifecycle"]["postStart"])
                + seconds(&container["readinessProbe"]["initialDelaySeconds"], 0),
            linger: hook_time(&container["lifecycle"]["preStop"]),
            grace: seconds(&spec["terminationGracePeriodSeconds"], DEFAULT_GRACE_SECONDS),
        }
    }
}

fn words<'a>(lists: &[&'a Value]) -> Vec<&'a str> {
    let strings = lists.iter().filter_map(|list| list.as_array()).flatten().filter_map(Value::as_str);
    strings.flat_map(|string| string.split([' ', '\n', '\t', ';', '&'])).filter(|word| !word.is_empty()).collect()
}

fn word_after<'a>(command: &str, words: &[&'a str]) -> Option<&'a str> {
    words.iter().skip_while(|word| word.rsplit('/').next() != Some(command)).nth(1).copied()
}

fn sleep_in(words: &[&str]) -> Duration {
    // "infinity" parses as a float.
    let seconds = word_after("sleep", words).and_then(|word| word.trim_end_matches('s').parse::<f64>().ok());
    let seconds = seconds.filter(|seconds| *seconds > 0.0).unwrap_or(0.0);
    Duration::try_from_secs_f64(seconds).unwrap_or(FOREVER).min(FOREVER)
}

fn hook_time(hook: &Value) -> Duration {
    seconds(&hook["sleep"]["seconds"], 0) + sleep_in(&words(&[&hook["exec"]["command"]]))
}

fn seconds(value: &Value, default: u64) -> Duration {
    Duration::from_secs(value.as_u64().unwrap_or(default)).min(FOREVER)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn fate(restart_policy: &str, script: &str) -> Fate {
        let container = json!({"image": "web:1", "command": ["sh", "-c"], "args": [script]});
        Behaviour::of(&json!({"spec": {"restartPolicy": restart_policy, "containers": [container]}})).fate
    }

    #[test]
    fn a_job_runs_for_its_sleep_and_ends_with_its_exit_code() {
        assert_eq!(fate("Never", "sleep 1.5 && exit 3"), Fate::Ends { after: Duration::from_millis(1500), code: 3 });
        assert_eq!(fate("OnFailure", "true"), Fate::Ends { after: Duration::ZERO, code: 0 });
    }

    #[test]
    fn a_container_that_exits_and_is_restarted_crashes() {
        assert_eq!(fate("Always", "exit 0"), Fate::Crashes);
        assert_eq!(fate("OnFailure", "exit 1"), Fate::Crashes);
        assert_eq!(fate("Always", "sleep infinity"), Fate::Serves);
    }

    #[test]
    fn any_sleep_gives_a_usable_time() {
        for (word, time) in [("infinity", FOREVER), ("1e300", FOREVER), ("-1", Duration::ZERO), ("NaN", Duration::ZERO)]
        {
            assert_eq!(sleep_in(&["/bin/sleep", word]), time, "{word}");
        }
    }
}
