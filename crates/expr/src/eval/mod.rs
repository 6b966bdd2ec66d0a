//! Walks the tree.

pub mod access;
mod loops;
mod operators;

use std::collections::BTreeMap;
use std::sync::Arc;

use regex::Regex;

use crate::ast::{Access, Binary, Form, Node, Order};
use crate::budget::Budget;
use crate::checker::{mismatch, not_a};
use crate::error::{At, Fault};
use crate::functions::Call;
use crate::types::Type;
use crate::value::Value;

/// Values are compared, printed and dropped by recursion.
const MAX_VALUE_DEPTH: usize = 200;

type Evaluated<T = Value> = Result<T, Fault>;

pub fn evaluate(root: &Node, result: &Value) -> Evaluated {
    let variables = vec![("result", result.clone())];
    Evaluator { result, variables, budget: Budget::default(), patterns: BTreeMap::new() }.eval(root)
}

struct Evaluator<'a> {
    result: &'a Value,
    variables: Vec<(&'a str, Value)>,
    budget: Budget,
    patterns: BTreeMap<Arc<str>, Regex>,
}

impl<'a> Evaluator<'a> {
    fn eval(&mut self, node: &'a Node) -> Evaluated {
        self.budget.spend(1).at(node.at)?;
        let value = self.form(node)?;
        if value.depth() > MAX_VALUE_DEPTH {
            return Err(Fault::new(node.at, format!("a value is more than {MAX_VALUE_DEPTH} levels deep")));
        }
        Ok(value)
    }

    fn form(&mut self, node: &'a Node) -> Evaluated {
        let at = node.at;
        match &node.form {
            Form::Literal(value) => Ok(value.clone()),
            Form::Variable(name) => {
                let bound = self.variables.iter().rfind(|(bound, _)| bound == name);
                bound.map(|(_, value)| value.clone()).ok_or_else(|| Fault::new(at, format!("unknown name {name}")))
            }
            Form::List(items) => {
                self.budget.make_items(items.len()).at(at)?;
                items.iter().map(|item| self.eval(item)).collect()
            }
            Form::Map(entries) => self.map(entries),
            Form::Sequence(nodes) => nodes.iter().try_fold(Value::Nil, |_, node| self.eval(node)),
            Form::Unary(operator, operand) => operators::unary(*operator, self.eval(operand)?).at(at),
            Form::Binary(operator, pair) => self.binary(*operator, pair, at),
            Form::Comparison(first, rest) => self.comparison(first, rest).map(Value::Bool),
            Form::Member(..) => Ok(self.chain(node)?.unwrap_or(Value::Nil)),
            Form::Slice { base, from, to } => {
                let base = self.eval(base)?;
                let (from, to) = (self.optional(from.as_deref())?, self.optional(to.as_deref())?);
                access::slice(&base, from, to, &mut self.budget).at(at)
            }
            Form::Conditional { condition, then, otherwise } => match (self.truth(condition)?, then) {
                (true, Some(then)) => self.eval(then),
                (true, None) => Ok(Value::Bool(true)),
                (false, _) => self.eval(otherwise),
            },
            Form::Let { name, value, body } => self.eval(value).and_then(|value| self.eval_with([(name, value)], body)),
            Form::Call(function, arguments) => {
                let arguments = arguments.iter().map(|argument| self.eval(argument)).collect::<Evaluated<Vec<_>>>()?;
                function.call(Call { arguments: &arguments, result: self.result, budget: &mut self.budget }).at(at)
            }
            Form::Loop { loop_, list, body, extra } => self.loop_(*loop_, list, body, extra.as_deref(), at),
        }
    }

    fn optional(&mut self, node: Option<&'a Node>) -> Evaluated<Option<Value>> {
        node.map(|node| self.eval(node)).transpose()
    }

    fn eval_with<const N: usize>(&mut self, variables: [(&'a str, Value); N], node: &'a Node) -> Evaluated {
        self.variables.extend(variables);
        let value = self.eval(node);
        self.variables.truncate(self.variables.len() - N);
        value
    }

    fn truth(&mut self, node: &'a Node) -> Evaluated<bool> {
        operators::truth(&self.eval(node)?).at(node.at)
    }

    fn map(&mut self, entries: &'a [(Node, Node)]) -> Evaluated {
        let entry = |(key, value): &'a (Node, Node)| match self.eval(key)? {
            Value::String(name) => {
                self.budget.make_text(name.len()).and_then(|()| self.budget.make_items(2)).at(key.at)?;
                Ok((name, self.eval(value)?))
            }
            other => Err(Fault::new(key.at, not_a("a string", &Type::of(&other)))),
        };
        entries.iter().map(entry).collect::<Evaluated<_>>().map(Value::map)
    }

    fn binary(&mut self, operator: Binary, [left, right]: &'a [Node; 2], at: usize) -> Evaluated {
        match operator {
            Binary::And => Ok(Value::Bool(self.truth(left)? && self.truth(right)?)),
            Binary::Or => Ok(Value::Bool(self.truth(left)? || self.truth(right)?)),
            _ => match self.eval(left)? {
                Value::Nil if operator == Binary::Coalesce => self.eval(right),
                left if operator == Binary::Coalesce => Ok(left),
                // `500 not in ["500"]` is an error in Go, and must not be true here.
                left if operator == Binary::In
                    && lists_strings(right)
                    && !Type::of(&left).is_comparable_to(&Type::String) =>
                {
                    Err(Fault::new(at, not_a("a string", &Type::of(&left))))
                }
                left => self.eval(right).and_then(|right| self.apply(operator, &left, &right).at(at)),
            },
        }
    }

    fn comparison(&mut self, first: &'a Node, rest: &'a [(Order, usize, Node)]) -> Evaluated<bool> {
        let mut left = self.eval(first)?;
        for (order, at, operand) in rest {
            let right = self.eval(operand)?;
            let ordering = left.compare(&right).ok_or_else(|| mismatch(order, &Type::of(&left), &Type::of(&right)));
            if !order.holds(ordering.at(*at)?) {
                return Ok(false);
            }
            self.budget.spend(left.weight()).at(*at)?;
            left = right;
        }
        Ok(true)
    }

    /// `None` once a `?.` has found nil.
    fn chain(&mut self, node: &'a Node) -> Evaluated<Option<Value>> {
        let Form::Member(access, pair) = &node.form else { return self.eval(node).map(Some) };
        let base = match (self.chain(&pair[0])?, access) {
            (None, Access::Dot | Access::Optional) | (Some(Value::Nil), Access::Optional) => return Ok(None),
            (base, _) => base.unwrap_or(Value::Nil),
        };
        access::member(&base, &self.eval(&pair[1])?).map(Some).at(node.at)
    }
}

fn lists_strings(node: &Node) -> bool {
    let is_string = |item: &Node| matches!(item.form, Form::Literal(Value::String(_)));
    matches!(&node.form, Form::List(items) if !items.is_empty() && items.iter().all(is_string))
}
