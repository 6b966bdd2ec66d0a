//! Kubernetes label selectors.

use std::fmt;

use crate::meta::Labels;
use crate::wire::records;

records! {
    pub struct LabelSelector {
        /// Labels that a pod must have.
        pub match_labels: Labels,
        /// Requirements that a pod must meet, all of them.
        pub match_expressions: Vec<LabelSelectorRequirement> [atomic],
    }

    pub struct LabelSelectorRequirement {
        /// The label to look at.
        pub key: String [required],
        /// In, NotIn, Exists or DoesNotExist.
        pub operator: String [required],
        /// The values for In and NotIn.
        pub values: Vec<String> [atomic],
    }
}

impl LabelSelector {
    pub fn is_empty(&self) -> bool {
        self.match_labels.is_empty() && self.match_expressions.is_empty()
    }

    /// An empty selector matches everything, and a malformed one nothing.
    pub fn matches(&self, labels: &Labels) -> bool {
        self.match_labels.iter().all(|(key, value)| labels.get(key) == Some(value))
            && self.match_expressions.iter().all(|requirement| requirement.matches(labels))
    }
}

impl LabelSelectorRequirement {
    /// Whether the operator is known, and has values exactly if it needs them.
    pub fn is_well_formed(&self) -> bool {
        match self.operator.as_str() {
            "In" | "NotIn" => !self.values.is_empty(),
            "Exists" | "DoesNotExist" => self.values.is_empty(),
            _ => false,
        }
    }

    fn matches(&self, labels: &Labels) -> bool {
        let found = labels.get(&self.key).is_some_and(|value| self.values.is_empty() || self.values.contains(value));
        self.is_well_formed() && found == matches!(self.operator.as_str(), "In" | "Exists")
    }

    fn text(&self) -> String {
        let mut values = self.values.clone();
        values.sort();
        match self.operator.as_str() {
            "Exists" => self.key.clone(),
            "DoesNotExist" => format!("!{}", self.key),
            operator => format!("{} {} ({})", self.key, operator.to_lowercase(), values.join(",")),
        }
    }
}

/// As Kubernetes' `FormatLabelSelector`: `app=web,tier in (a,b)`, or `<none>`, or `<error>`.
impl fmt::Display for LabelSelector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_empty() {
            return f.write_str("<none>");
        }
        if !self.match_expressions.iter().all(LabelSelectorRequirement::is_well_formed) {
            return f.write_str("<error>");
        }
        let labels = self.match_labels.iter().map(|(key, value)| (key, format!("{key}={value}")));
        let expressions = self.match_expressions.iter().map(|requirement| (&requirement.key, requirement.text()));
        let mut terms: Vec<_> = labels.chain(expressions).collect();
        terms.sort_by_key(|(key, _)| *key);
        f.write_str(&terms.into_iter().map(|(_, text)| text).collect::<Vec<_>>().join(","))
    }
}
