//! How long an HTTP answer asks us to wait.

use std::time::{Duration, SystemTime};

use tidegate_providers::http::Response;

pub fn asked_pause(response: &Response) -> Option<Duration> {
    if let Some(asked) = response.header("retry-after") {
        return asked
            .parse()
            .map(Duration::from_secs)
            .ok()
            .or_else(|| httpdate::parse_http_date(asked).ok().map(until));
    }
    let reset = |prefix| {
        response.header(&format!("{prefix}-remaining")).filter(|left| *left == "0")?;
        response.header(&format!("{prefix}-reset"))?.parse().ok()
    };
    let moment = |since_epoch| SystemTime::UNIX_EPOCH.checked_add(since_epoch).map(until);
    // PagerDuty and Mattermost count seconds from now, GitHub seconds from 1970, and Rocket.Chat milliseconds.
    match reset("x-ratelimit").or_else(|| reset("ratelimit"))? {
        seconds @ ..1_000_000_000 => Some(Duration::from_secs(seconds)),
        seconds @ ..1_000_000_000_000 => moment(Duration::from_secs(seconds)),
        milliseconds => moment(Duration::from_millis(milliseconds)),
    }
}

fn until(time: SystemTime) -> Duration {
    time.duration_since(SystemTime::now()).unwrap_or_default()
}
