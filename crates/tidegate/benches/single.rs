//! One decision, and one watch event. See docs/performance.md.

#![allow(clippy::unwrap_used)]

#[path = "fleet/objects.rs"]
mod objects;

use divan::Bencher;
use serde_json::{Value, json};
use tidegate_api::kind::Kind;
use tidegate_engine::io::{Input, Now, Output};
use tidegate_engine::{Config, Engine};
use tidegate_model::cluster::LabelQuery;
use tidegate_model::world::World;
use tidegate_sim::story::{Story, healthy, paused};

fn main() {
    divan::main();
}

/// A canary in its first pause, and an engine that has nothing to do about it.
struct Paused {
    world: World,
    engine: Engine,
}

impl Paused {
    fn new(steps: Value, padding_bytes: usize) -> Self {
        let mut world = World::default();
        let mut manifests = objects::routed_canary("web", steps);
        manifests[3]["spec"]["template"]["spec"]["containers"][1]["args"][0] = "x".repeat(padding_bytes).into();
        manifests.into_iter().for_each(|manifest| _ = world.apply(manifest).unwrap());
        world.run_until(healthy).settle().set_image("web:v2").run_until(paused).settle();
        let mut paused = Self { world, engine: Engine::new(Config::default()) };
        paused.decide();
        paused
    }

    fn ordinary() -> Self {
        Self::new(objects::two_weights_and_pauses(), 20)
    }

    fn decide(&mut self) {
        let (api, engine) = (self.world.api(), &mut self.engine);
        let now = Now { wall: api.now(), steady: api.steady() };
        engine.handle(Input::Review(Some(self.world.subject.clone())), now);
        while let Some(output) = engine.poll(now) {
            let Output::Watch { feed, label_selector } = output else { panic!("it is not at rest: {output:?}") };
            let query = LabelQuery::parse(&label_selector.unwrap_or_default()).unwrap();
            let selected = api.all(feed.kind).filter(|stored| query.matches(stored.labels()));
            selected.for_each(|stored| engine.handle(Input::Listed(stored.object().unwrap().clone()), now));
            engine.handle(Input::ListEnded(feed, api.version()), now);
        }
    }

    fn first(&self, kind: Kind) -> Value {
        self.world.api().all(kind).next().unwrap().json.clone()
    }
}

#[divan::bench(args = [4, 100, 1000])]
fn decide_with_steps(bencher: Bencher, count: usize) {
    let steps = objects::two_weights_and_pauses().as_array().unwrap().iter().cycle().take(count).cloned().collect();
    let mut paused = Paused::new(steps, 20);
    bencher.bench_local(|| paused.decide());
}

#[divan::bench]
fn decide_with_a_template_of_one_mib(bencher: Bencher) {
    let mut paused = Paused::new(objects::two_weights_and_pauses(), 1 << 20);
    bencher.bench_local(|| paused.decide());
}

#[divan::bench(args = [Kind::Rollout, Kind::ReplicaSet, Kind::Service, Kind::Ingress])]
fn decode_a_new_version(bencher: Bencher, kind: Kind) {
    let paused = Paused::ordinary();
    let mut object = paused.first(kind);
    object["metadata"]["resourceVersion"] = json!(u32::MAX.to_string());
    let text = object.to_string();
    bencher.bench_local(|| paused.engine.decode_change(kind, &text).unwrap());
}

#[divan::bench(args = [20, 1 << 20])]
fn decode_a_new_rollout_with_padding(bencher: Bencher, bytes: usize) {
    let text = Paused::new(objects::two_weights_and_pauses(), bytes).first(Kind::Rollout).to_string();
    let engine = Engine::new(Config::default());
    bencher.bench_local(|| engine.decode_change(Kind::Rollout, &text).unwrap());
}

#[divan::bench]
fn decode_the_echo_of_a_write(bencher: Bencher) {
    let paused = Paused::ordinary();
    let text = paused.first(Kind::Rollout).to_string();
    bencher.bench_local(|| paused.engine.decode_change(Kind::Rollout, &text).unwrap());
}
