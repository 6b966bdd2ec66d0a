//! Applies a metric's conditions to what was measured.

use std::time::SystemTime;

use tidegate_api::analysis::AnalysisPhase::{self, Error, Failed, Inconclusive, Successful};
use tidegate_api::analysis::{Measurement, Metric};
use tidegate_expr::{Budget, Expression, Gap, Measured};

use crate::reading::{Outcome, Reading, Sample};
use crate::secrets::Secrets;

type Verdict = (AnalysisPhase, String);

pub fn judge(metric: &Metric, Reading { outcome, mut value, metadata }: Reading, secrets: &Secrets) -> Measurement {
    let (phase, message) = match outcome {
        Outcome::Phase(phase, message) => (phase, message),
        Outcome::Samples(samples) => match Conditions::of(metric, secrets) {
            Ok(conditions) => conditions.worst(samples, &value),
            Err(problem) => (Error, problem),
        },
    };
    // As in Argo Rollouts, only these two show a value that could not be judged.
    if phase == Error && metric.provider.graphite.is_none() && metric.provider.cloud_watch.is_none() {
        value.clear();
    }
    Measurement { phase, message, value, metadata, ..Measurement::default() }
}

struct Conditions<'a> {
    success: Option<Condition<'a>>,
    failure: Option<Condition<'a>>,
    named: Vec<Gap>,
}

struct Condition<'a> {
    field: &'static str,
    text: &'a str,
    expression: Expression,
    secrets: &'a Secrets,
}

impl<'a> Condition<'a> {
    fn parse(field: &'static str, text: &'a str, secrets: &'a Secrets) -> Result<Option<Self>, String> {
        let parsed = (!text.is_empty()).then(|| Expression::parse(text)).transpose();
        let parsed = parsed.map_err(|error| problem(field, text, secrets, &error))?;
        Ok(parsed.map(|expression| Self { field, text, expression, secrets }))
    }

    fn holds(&self, result: &Measured, budget: &mut Budget) -> Result<bool, String> {
        let holds = self.expression.holds_within(result, budget);
        holds.map_err(|error| match result.is_empty() {
            // The evaluator would only say that an index is out of range.
            true => format!("could not evaluate {} \"{}\"", self.field, self.text.trim()),
            false => problem(self.field, self.text, self.secrets, &error),
        })
    }
}

fn problem(field: &str, text: &str, secrets: &Secrets, error: &tidegate_expr::Error) -> String {
    format!("could not evaluate {field} \"{}\": {}", text.trim(), secrets.unless_in(text, error))
}

impl<'a> Conditions<'a> {
    fn of(metric: &'a Metric, secrets: &'a Secrets) -> Result<Self, String> {
        let success = Condition::parse("successCondition", &metric.success_condition, secrets)?;
        let failure = Condition::parse("failureCondition", &metric.failure_condition, secrets)?;
        let named = success.iter().chain(&failure).flat_map(|condition| condition.expression.named_gaps()).collect();
        Ok(Self { success, failure, named })
    }

    /// Of equally bad series, the first that has something to say.
    fn worst(&self, samples: Vec<Sample>, value: &str) -> Verdict {
        let (mut budgets, is_alone) = (Default::default(), samples.len() == 1);
        let mut worst = (Successful, String::new());
        for mut sample in samples {
            let name = std::mem::take(&mut sample.name);
            let (phase, message) = self.verdict(sample, is_alone.then_some(value), &mut budgets);
            if phase > worst.0 || phase == worst.0 && worst.1.is_empty() {
                let message = match &*message {
                    _ if is_alone => message,
                    "" if phase == Successful => message,
                    "" => format!("the series {name:?} is {phase}"),
                    _ => format!("the series {name:?}: {message}"),
                };
                worst = (phase, message);
            }
        }
        worst
    }

    fn verdict(&self, sample: Sample, value: Option<&str>, budgets: &mut [Budget; 2]) -> Verdict {
        let Sample { result, gaps, with_nulls, .. } = sample;
        let result = with_nulls.filter(|_| self.named.contains(&Gap::Null)).unwrap_or(result).at(SystemTime::now());
        let unnamed = gaps.iter().find(|gap| !self.named.contains(gap));
        let gap = unnamed.or(gaps.first()).copied();
        match (self.phase(&result, budgets), unnamed) {
            (Ok(Successful), Some(gap)) => {
                let (cause, test) = (cause(*gap), test_for(*gap));
                (
                    Inconclusive,
                    format!("{cause}, which is no pass; to accept that, test for it in the condition: {test}"),
                )
            }
            (Ok(phase), _) => (phase, gap.map(cause).unwrap_or_default().to_owned()),
            (Err(problem), _) => match (gap.or(result.is_empty().then_some(Gap::NoData)), value) {
                (Some(gap), _) => (Error, format!("{}; {problem}", cause(gap))),
                (None, Some(value)) => (Error, format!("{problem}; the value was {value}")),
                (None, None) => (Error, problem),
            },
        }
    }

    fn phase(&self, result: &Measured, [first, second]: &mut [Budget; 2]) -> Result<AnalysisPhase, String> {
        let is_success = self.success.as_ref().map(|condition| condition.holds(result, first)).transpose()?;
        let is_failure = self.failure.as_ref().map(|condition| condition.holds(result, second)).transpose()?;
        Ok(match (is_success, is_failure) {
            (_, Some(true)) | (Some(false), None) => Failed,
            (Some(false), Some(false)) => Inconclusive,
            (Some(true) | None, _) => Successful,
        })
    }
}

fn cause(gap: Gap) -> &'static str {
    match gap {
        Gap::NoData => "the provider returned no data",
        Gap::EmptySeries => "the provider returned a series with no data",
        Gap::Null => "the provider returned null for a value",
        Gap::NotANumber => "the provider returned NaN",
        Gap::Infinity => "the provider returned infinity",
    }
}

fn test_for(gap: Gap) -> &'static str {
    match gap {
        Gap::NoData => "len(result) == 0 for a list, or default(result, 0) for a number",
        Gap::EmptySeries => "len() of that series, as in len(result[0].Values) == 0",
        Gap::Null => "?? after that value, as in (result.rate ?? 0)",
        Gap::NotANumber => "isNaN(result[0])",
        Gap::Infinity => "isInf(result[0])",
    }
}
