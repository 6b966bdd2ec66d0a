//! The built controller with many Rollouts. Each scenario prints one line of JSON. See docs/performance.md.

#![allow(clippy::unwrap_used)]

mod bystanders;
mod controller;
mod http;
mod long_life;
mod measurements;
mod model;
mod objects;
mod specimen;
mod update;

use futures::FutureExt;

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let chosen: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let scenarios = [
        ("update_1k", update::run(1_000).boxed_local()),
        ("update_10k", update::run(10_000).boxed_local()),
        ("update_50k", update::run(50_000).boxed_local()),
        ("bystanders", bystanders::run().boxed_local()),
        ("long_life", long_life::run().boxed_local()),
        ("measurements", measurements::run().boxed_local()),
    ];
    for (name, scenario) in scenarios {
        if chosen.is_empty() || chosen.iter().any(|word| name.contains(word)) {
            println!("{name} {}", scenario.await);
        }
    }
}
