//! Refuses an expression whose types cannot fit, in branches that will not be taken too.

use crate::ast::{Binary, Form, Loop, Node, Unary};
use crate::error::{At, Fault};
use crate::types::{Kinds, Type};
use crate::value::Value;
use crate::{functions, pattern};

pub fn check(root: &Node, result: &Type) -> Result<Type, Fault> {
    Checker { variables: vec![("result", result.clone())] }.check(root)
}

struct Checker<'a> {
    variables: Vec<(&'a str, Type)>,
}

impl<'a> Checker<'a> {
    fn check(&mut self, node: &'a Node) -> Result<Type, Fault> {
        match &node.form {
            Form::Literal(value) => Ok(Type::of(value)),
            Form::Variable(name) => self.variable(name).ok_or_else(|| unknown(name)).at(node.at),
            Form::List(items) => self.check_all(items).map(|items| Type::list_of(common(items))),
            Form::Map(_) => self.check_all(node.form.children()).map(|_| Type::Map),
            Form::Sequence(nodes) => Ok(self.check_all(nodes)?.pop().unwrap_or(Type::Nil)),
            Form::Unary(Unary::Not, operand) => self.require(operand, Kinds::BOOL, "a bool").map(|_| Type::Bool),
            Form::Unary(_, operand) => self.require(operand, Kinds::NUMBER, "a number"),
            Form::Binary(operator, pair) => self.binary(*operator, pair, node.at),
            Form::Comparison(first, rest) => {
                let mut left = self.check(first)?;
                for (order, at, operand) in rest {
                    let right = self.check(operand)?;
                    if !both(Kinds::NUMBER, &left, &right) && !both(Kinds::STRING, &left, &right) {
                        return Err(Fault::new(*at, mismatch(order, &left, &right)));
                    }
                    left = right;
                }
                Ok(Type::Bool)
            }
            Form::Member(_, pair) => member(&self.check(&pair[0])?, &self.check(&pair[1])?).at(node.at),
            Form::Slice { base, from, to } => {
                let base = self.require(base, Kinds::LIST.or(Kinds::STRING), "an array or a string")?;
                let bound = if base == Type::Any { Kinds::NUMBER } else { Kinds::INT };
                from.iter().chain(to).try_for_each(|node| self.require(node, bound, "an int").map(drop))?;
                Ok(base)
            }
            Form::Conditional { condition, then, otherwise } => {
                let condition = self.require(condition, Kinds::BOOL, "a bool")?;
                let then = then.as_ref().map_or(Ok(condition), |then| self.check(then))?;
                Ok(then.either(self.check(otherwise)?))
            }
            Form::Let { name, value, body } => {
                if self.variable(name).is_some() || functions::is_taken(name) {
                    return Err(Fault::new(node.at, format!("cannot redeclare {name}")));
                }
                let value = self.check(value)?;
                self.check_with(vec![(name, value)], body)
            }
            Form::Call(function, arguments) => function.check(&self.check_all(arguments)?).at(node.at),
            Form::Loop { loop_, list, body, extra } => self.loop_(*loop_, list, body, extra.as_deref()),
        }
    }

    fn variable(&self, name: &str) -> Option<Type> {
        self.variables.iter().rfind(|(bound, _)| *bound == name).map(|(_, type_)| type_.clone())
    }

    fn check_all(&mut self, nodes: impl IntoIterator<Item = &'a Node>) -> Result<Vec<Type>, Fault> {
        nodes.into_iter().map(|node| self.check(node)).collect()
    }

    fn check_with(&mut self, variables: Vec<(&'a str, Type)>, node: &'a Node) -> Result<Type, Fault> {
        let outer = self.variables.len();
        self.variables.extend(variables);
        let type_ = self.check(node);
        self.variables.truncate(outer);
        type_
    }

    fn require(&mut self, node: &'a Node, kinds: Kinds, expected: &str) -> Result<Type, Fault> {
        let found = self.check(node)?;
        if found.may_be(kinds) { Ok(found) } else { Err(Fault::new(node.at, not_a(expected, &found))) }
    }

    fn binary(&mut self, operator: Binary, [left, right]: &'a [Node; 2], at: usize) -> Result<Type, Fault> {
        if let (Binary::Matches, Form::Literal(Value::String(text))) = (operator, &right.form) {
            pattern::compile(text).at(right.at)?;
        }
        let (left, right) = (self.check(left)?, self.check(right)?);
        binary(operator, &left, &right).ok_or_else(|| mismatch(operator, &left, &right)).at(at)
    }

    fn loop_(&mut self, loop_: Loop, list: &'a Node, body: &'a Node, extra: Option<&'a Node>) -> Result<Type, Fault> {
        let item = self.require(list, Kinds::LIST, "an array")?.item();
        let mut variables = vec![("#", item.clone())];
        variables.extend(matches!(loop_, Loop::Map | Loop::Reduce).then_some(("#index", Type::Int)));
        variables.extend((loop_ == Loop::Reduce).then_some(("#acc", Type::Any)));
        let yielded = self.check_with(variables, body)?;
        self.check_all(extra)?;
        Ok(match loop_ {
            Loop::Map => Type::list_of(yielded),
            Loop::Sum | Loop::Reduce => yielded,
            Loop::SortBy => Type::list_of(item),
            _ if !yielded.may_be(Kinds::BOOL) => return Err(Fault::new(body.at, not_a("a bool", &yielded))),
            Loop::All | Loop::Any | Loop::None | Loop::One => Type::Bool,
            Loop::Count | Loop::FindIndex | Loop::FindLastIndex => Type::Int,
            Loop::Filter => Type::list_of(item),
            Loop::Find | Loop::FindLast => item,
        })
    }
}

fn both(kinds: Kinds, left: &Type, right: &Type) -> bool {
    left.may_be(kinds) && right.may_be(kinds)
}

fn common(items: Vec<Type>) -> Type {
    items.into_iter().reduce(|one, other| if one == other { one } else { Type::Any }).unwrap_or(Type::Any)
}

fn binary(operator: Binary, left: &Type, right: &Type) -> Option<Type> {
    use Binary::*;
    let numeric = || match (left, right) {
        (Type::Any, _) | (_, Type::Any) => Type::Any,
        (Type::Int, Type::Int) => Type::Int,
        _ => Type::Float,
    };
    match operator {
        Equal | Unequal => left.is_comparable_to(right).then_some(Type::Bool),
        And | Or => both(Kinds::BOOL, left, right).then_some(Type::Bool),
        Matches | Contains | StartsWith | EndsWith => both(Kinds::STRING, left, right).then_some(Type::Bool),
        In => match right {
            Type::Map => left.may_be(Kinds::STRING).then_some(Type::Bool),
            Type::Any | Type::List(_) => left.is_comparable_to(&right.item()).then_some(Type::Bool),
            _ => None,
        },
        Range => both(Kinds::INT, left, right).then(|| Type::list_of(Type::Int)),
        Remainder => both(Kinds::INT, left, right).then_some(Type::Int),
        Add if both(Kinds::STRING, left, right) => Some(left.clone().either(right.clone())),
        Add | Subtract | Multiply => both(Kinds::NUMBER, left, right).then(numeric),
        Divide | Power => both(Kinds::NUMBER, left, right).then_some(Type::Float),
        Coalesce => Some(left.clone().either(right.clone())),
    }
}

fn member(base: &Type, key: &Type) -> Result<Type, String> {
    match base {
        Type::Any => Ok(Type::Any),
        Type::Map if key.may_be(Kinds::STRING) => Ok(Type::Any),
        Type::List(_) if key.may_be(Kinds::INT) => Ok(base.item()),
        _ => Err(no_member(base, key)),
    }
}

fn unknown(name: &str) -> String {
    if name.starts_with('#') { format!("{name} has no meaning here") } else { format!("unknown name {name}") }
}

// The evaluator finds the same faults where a type was not known, and says them in the same words.

pub fn mismatch(operator: impl std::fmt::Display, left: &Type, right: &Type) -> String {
    format!("invalid operation: {left} {operator} {right}")
}

pub fn not_a(expected: &str, found: &Type) -> String {
    format!("expected {expected}, but got {found}")
}

pub fn no_member(base: &Type, key: &Type) -> String {
    if *key == Type::String { format!("{base} has no fields") } else { format!("cannot index {base} by {key}") }
}
