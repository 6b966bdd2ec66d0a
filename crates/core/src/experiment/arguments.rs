//! The placeholders that an Experiment fills into its analyses' arguments.

use tidegate_api::analysis::Argument;
use tidegate_api::duration;
use tidegate_api::time::Time;

use super::State;

pub(super) fn resolve(state: &State<'_>, args: &[Argument], available_at: Time) -> Result<Vec<Argument>, String> {
    let resolve_one = |arg: &Argument| {
        let value = arg.value.as_deref().map(|text| fill(text, |name| lookup(state, name, available_at)));
        let value = value.transpose().map_err(|why| format!("argument '{}': {why}", arg.name))?;
        Ok(Argument { value, ..arg.clone() })
    };
    args.iter().map(resolve_one).collect()
}

fn fill(text: &str, lookup: impl Fn(&str) -> Option<String>) -> Result<String, String> {
    let (mut filled, mut rest) = (String::new(), text);
    while let Some((before, opened)) = rest.split_once("{{") {
        let (name, after) = opened.split_once("}}").ok_or("a {{ is never closed")?;
        filled += before;
        filled += &lookup(name.trim()).ok_or_else(|| format!("failed to resolve {{{{{name}}}}}"))?;
        rest = after;
    }
    Ok(filled + rest)
}

fn lookup(state: &State<'_>, name: &str, available_at: Time) -> Option<String> {
    match name {
        "experiment.availableAt" => Some(available_at.to_string()),
        "experiment.finishedAt" => {
            Some((available_at + duration::parse(&state.experiment.spec.duration).ok()?).to_string())
        }
        _ => {
            let field = name.strip_prefix("templates.")?;
            match field.strip_suffix(".podTemplateHash") {
                Some(template) => Some(state.replica_set(template)?.hash().to_owned()),
                None => Some(state.replica_set(field.strip_suffix(".replicaset.name")?)?.metadata.name.clone()),
            }
        }
    }
}
