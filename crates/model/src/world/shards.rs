//! Controllers that split the namespaces, and a change from one split to another. A count of 1 stands for no shards.

use std::time::Duration;

use tidegate_api::kind::Kind;
use tidegate_api::lease::Shard;

use super::controller::Delivery;
use super::replicas::Replica;
use super::{Hindrance, World};

const AFTERLIFE: Duration = Duration::from_secs(20);

/// How the processes of an earlier split go.
#[derive(Clone, Copy, Debug)]
pub enum Retirement {
    Terminated,
    Killed,
    /// They stand still, or are cut off, for this long, and then run on for a while.
    Hindered(Hindrance, Duration),
}

impl World {
    /// Beside the replicas that run, which must elect their leader too.
    pub fn start_shards(&mut self, count: u32) -> &mut Self {
        for shard in Shard::all(count) {
            self.replicas.push(Replica { shard: (count > 1).then_some(shard), ..Replica::default() });
            self.end_process(self.replicas.len() - 1, Duration::ZERO);
        }
        self
    }

    /// One replica of the split with this count. Returns whether there was one left.
    pub fn retire_one_of(&mut self, count: u32, how: Retirement) -> bool {
        let is_one = |replica: &Replica| !replica.is_retired && replica.shard.map_or(1, Shard::count) == count;
        let Some(nth) = self.replicas.iter().position(is_one) else { return false };
        self.replicas[nth].is_retired = true;
        match how {
            Retirement::Terminated => self.send(nth, Duration::ZERO, Delivery::Terminate(Duration::ZERO)),
            Retirement::Killed => self.end_process(nth, Duration::ZERO),
            Retirement::Hindered(hindrance, duration) => {
                self.replicas[nth].hindrance = Some(hindrance);
                self.send(nth, duration, Delivery::Recover);
                self.send(nth, duration + AFTERLIFE, Delivery::Terminate(Duration::ZERO));
            }
        }
        true
    }

    /// How many objects of a kind each leader has in its cache.
    pub fn cached_by_leaders(&self, kind: Kind) -> Vec<usize> {
        let engines = self.replicas.iter().filter_map(|replica| Some(&replica.process.as_ref()?.engine));
        engines.filter(|engine| engine.is_leader()).map(|engine| engine.objects(kind).count()).collect()
    }
}
