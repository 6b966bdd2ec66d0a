//! The built-ins that evaluate an expression over `#` for each item of a list.

use super::{Evaluated, Evaluator, operators};
use crate::ast::{Binary, Loop, Node};
use crate::checker::not_a;
use crate::error::{At, Fault};
use crate::functions::sorted;
use crate::types::Type;
use crate::value::Value::{self, Bool};

impl<'a> Evaluator<'a> {
    pub(super) fn loop_(
        &mut self,
        loop_: Loop,
        list: &'a Node,
        body: &'a Node,
        extra: Option<&'a Node>,
        at: usize,
    ) -> Evaluated {
        let value = self.eval(list)?;
        let items = value.as_list().ok_or_else(|| not_a("an array", &Type::of(&value))).at(list.at)?;
        let extra = self.optional(extra)?;
        let found = |index: Option<usize>| index.map_or(Value::Nil, |index| items[index].clone());
        let place = |index: Option<usize>| index.map_or(Value::Nil, Value::count);
        let forwards = items.iter().enumerate();
        Ok(match loop_ {
            Loop::All => Bool(self.search(forwards, body, false)?.is_none()),
            Loop::Any => Bool(self.search(forwards, body, true)?.is_some()),
            Loop::None => Bool(self.search(forwards, body, true)?.is_none()),
            Loop::Find => found(self.search(forwards, body, true)?),
            Loop::FindIndex => place(self.search(forwards, body, true)?),
            Loop::FindLast => found(self.search(forwards.rev(), body, true)?),
            Loop::FindLastIndex => place(self.search(forwards.rev(), body, true)?),
            Loop::One => Bool(self.filter(items, body)?.len() == 1),
            Loop::Count => Value::count(self.filter(items, body)?.len()),
            Loop::Filter => {
                let kept = self.filter(items, body)?;
                self.budget.make_items(kept.len()).at(at)?;
                kept.into_iter().cloned().collect()
            }
            Loop::Map => self.each(items, body)?.into_iter().collect(),
            Loop::Sum => {
                let mut terms = self.each(items, body)?.into_iter();
                terms.try_fold(Value::Int(0), |sum, term| self.apply(Binary::Add, &sum, &term)).at(at)?
            }
            Loop::SortBy => sorted(items, &self.each(items, body)?, extra.as_ref(), &mut self.budget).at(at)?,
            Loop::Reduce => self.reduce(items, body, extra, at)?,
        })
    }

    fn holds_for(&mut self, item: &Value, body: &'a Node) -> Evaluated<bool> {
        operators::truth(&self.eval_with([("#", item.clone())], body)?).at(body.at)
    }

    /// The index of the first item for which the body gives `wanted`.
    fn search<'v>(
        &mut self,
        items: impl Iterator<Item = (usize, &'v Value)>,
        body: &'a Node,
        wanted: bool,
    ) -> Evaluated<Option<usize>> {
        for (index, item) in items {
            if self.holds_for(item, body)? == wanted {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }

    fn filter<'v>(&mut self, items: &'v [Value], body: &'a Node) -> Evaluated<Vec<&'v Value>> {
        let keep = |item| self.holds_for(item, body).map(|holds| holds.then_some(item)).transpose();
        items.iter().filter_map(keep).collect()
    }

    fn each(&mut self, items: &[Value], body: &'a Node) -> Evaluated<Vec<Value>> {
        self.budget.make_items(items.len()).at(body.at)?;
        let yielded =
            |(index, item): (_, &Value)| self.eval_with([("#", item.clone()), ("#index", Value::count(index))], body);
        items.iter().enumerate().map(yielded).collect()
    }

    fn reduce(&mut self, items: &[Value], body: &'a Node, initial: Option<Value>, at: usize) -> Evaluated {
        let mut items = items.iter().cloned().enumerate();
        let initial = initial.or_else(|| items.next().map(|(_, first)| first));
        let initial = initial.ok_or_else(|| Fault::new(at, "reduce of an empty array needs an initial value"))?;
        items.try_fold(initial, |acc, (index, item)| {
            self.eval_with([("#", item), ("#index", Value::count(index)), ("#acc", acc)], body)
        })
    }
}
