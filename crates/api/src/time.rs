//! Points in time. Pure crates are told the time and never read a clock.

use std::fmt;
use std::num::NonZeroU64;
use std::ops::Add;
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// Milliseconds since the Unix epoch. On the wire it is RFC 3339 in whole seconds, as Kubernetes stores it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time(NonZeroU64);

impl Time {
    pub const fn from_millis(millis: i64) -> Self {
        // Counted from the least `i64`, which is given up so that an `Option<Time>` takes no more room than a time.
        Self(NonZeroU64::MIN.saturating_add(millis.abs_diff(i64::MIN).saturating_sub(1)))
    }

    pub const fn millis(self) -> i64 {
        i64::MIN.wrapping_add_unsigned(self.0.get())
    }

    /// This time as it reads back from the API server.
    pub const fn stored(self) -> Self {
        Self::from_millis(self.millis().saturating_sub(self.millis().rem_euclid(1000)))
    }

    pub const fn plus_seconds(self, seconds: i64) -> Self {
        Self::from_millis(self.millis().saturating_add(seconds.saturating_mul(1000)))
    }

    /// Zero if `earlier` is in fact later.
    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_millis(self.millis().saturating_sub(earlier.millis()).try_into().unwrap_or(0))
    }

    fn timestamp(self) -> jiff::Timestamp {
        let limit = if self.millis() < 0 { jiff::Timestamp::MIN } else { jiff::Timestamp::MAX };
        jiff::Timestamp::from_millisecond(self.millis()).unwrap_or(limit)
    }

    /// The six-digit form that a Lease requires.
    pub fn with_microseconds(self) -> String {
        format!("{:.6}", self.timestamp())
    }
}

impl Default for Time {
    fn default() -> Self {
        Self::from_millis(0)
    }
}

impl From<std::time::SystemTime> for Time {
    fn from(time: std::time::SystemTime) -> Self {
        Self::default() + time.duration_since(std::time::UNIX_EPOCH).unwrap_or_default()
    }
}

impl Add<Duration> for Time {
    type Output = Self;

    fn add(self, duration: Duration) -> Self {
        Self::from_millis(self.millis().saturating_add(duration.as_millis().try_into().unwrap_or(i64::MAX)))
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.0}", self.timestamp())
    }
}

impl fmt::Debug for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.3}", self.timestamp())
    }
}

impl FromStr for Time {
    type Err = jiff::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Ok(Self::from_millis(text.parse::<jiff::Timestamp>()?.as_millisecond()))
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_wire_form_drops_fractions_and_offsets() {
        let time: Time = "2026-01-02T04:04:05.678+01:00".parse().unwrap();
        assert_eq!(time.to_string(), "2026-01-02T03:04:05Z");
        assert_eq!(time.with_microseconds(), "2026-01-02T03:04:05.678000Z");
        assert_eq!(time.to_string().parse::<Time>().unwrap(), time.stored());
    }

    #[test]
    fn milliseconds_and_their_order_are_kept() {
        let millis = [i64::MIN + 1, -1, 0, 1, i64::MAX];
        assert_eq!(millis.map(|millis| Time::from_millis(millis).millis()), millis);
        assert!(millis.map(Time::from_millis).is_sorted());
        assert_eq!(Time::from_millis(i64::MIN).millis(), millis[0]);
    }

    #[test]
    fn arithmetic_saturates() {
        let far = Time::default().plus_seconds(i64::MAX) + Duration::MAX;
        assert!(far.to_string().starts_with("9999-"));
        assert_eq!(Time::default().since(far), Duration::ZERO);
    }
}
