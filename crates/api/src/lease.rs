//! The controller's Leases, and how shards split the namespaces among them.

use std::fmt;
use std::str::FromStr;

use crate::digest;

const NAME: &str = "argo-rollouts-controller-lock";
const SHARDS: &str = "tidegate-shards-";
pub const MOST_SHARDS: u32 = 64;
/// Argo Rollouts' own.
pub const USUAL_NAMESPACE: &str = "argo-rollouts";

/// Argo Rollouts uses the same, so the two controllers exclude each other.
pub fn name(instance_id: &str) -> String {
    if instance_id.is_empty() { NAME.to_owned() } else { format!("{NAME}-{instance_id}") }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shard {
    index: u32,
    count: u32,
}

impl Shard {
    pub fn all(count: u32) -> impl Iterator<Item = Self> {
        (0..count).map(move |index| Self { index, count })
    }

    /// Those that hold the controller's Lease under this name. There are none for any other holder.
    pub fn behind(holder: &str) -> impl Iterator<Item = Self> {
        let count = holder.strip_prefix(SHARDS).and_then(|count| count.parse().ok());
        Self::all(count.filter(|count| *count <= MOST_SHARDS).unwrap_or(0))
    }

    pub fn count(self) -> u32 {
        self.count
    }

    /// Two releases run side by side during an upgrade, so this must never change.
    pub fn owns(self, namespace: &str) -> bool {
        let hash = digest::number(namespace);
        (hash ^ (hash >> 32)) % u64::from(self.count) == u64::from(self.index)
    }

    pub fn lease_name(self, instance_id: &str) -> String {
        format!("{}.shard-{}-of-{}", name(instance_id), self.index, self.count)
    }

    /// All shards of one count hold the controller's Lease together, under this name.
    pub fn joint_holder(self) -> String {
        format!("{SHARDS}{}", self.count)
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers = text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
        let numbers = numbers.filter(|(index, count)| index < count && *count <= MOST_SHARDS);
        let problem = || format!("write I/N, with I from 0 to N - 1 and N at most {MOST_SHARDS}, such as 0/3");
        numbers.map(|(index, count)| Self { index, count }).ok_or_else(problem)
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_namespace_has_one_shard_and_the_shares_are_even() {
        let namespaces: Vec<_> = (0..6000).map(|nth| format!("team-{nth}")).collect();
        for count in [1, 2, 3, 8] {
            assert!(namespaces.iter().all(|name| Shard::all(count).filter(|it| it.owns(name)).count() == 1));
            for shard in Shard::all(count) {
                let share = namespaces.iter().filter(|name| shard.owns(name)).count() * count as usize;
                assert!((5400..6600).contains(&share), "{shard}: {share}");
            }
        }
    }

    #[test]
    fn the_split_is_the_same_in_every_release() {
        let index = |namespace| Shard::all(7).position(|shard| shard.owns(namespace));
        assert_eq!(["default", "shop", "payments"].map(index), [Some(4), Some(0), Some(5)]);
    }

    #[test]
    fn a_shard_is_written_as_its_index_and_the_count() {
        assert_eq!("2/3".parse::<Shard>().unwrap().lease_name("a"), "argo-rollouts-controller-lock-a.shard-2-of-3");
        assert!(["3/3", "0/0", "1", "-1/2", "0/65", "a/b"].iter().all(|text| text.parse::<Shard>().is_err()));
    }
}
