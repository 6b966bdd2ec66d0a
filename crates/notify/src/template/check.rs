//! Looks at a template without running it.

use gotmpl::parse::{Expr, ListNode, Node, PipeNode};

use super::{Returned, functions};

/// All of them, with those in branches and parentheses.
pub fn operands<'a>(lists: impl Iterator<Item = &'a ListNode>) -> Vec<&'a Expr> {
    let mut found = Vec::new();
    lists.for_each(|nodes| list(nodes, &mut found));
    found
}

pub fn ensure_defined(operand: &Expr) -> Returned<()> {
    match operand {
        Expr::Identifier(_, name) if name == "and" || name == "or" => Ok(()),
        Expr::Identifier(at, name) => functions::find(name).map(drop).map_err(|why| format!("line {}: {why}", at.line)),
        _ => Ok(()),
    }
}

/// As a field, or as the text that `index` and `get` take.
pub fn names(operand: &Expr, field: &str) -> bool {
    match operand {
        Expr::Field(_, path) | Expr::Variable(_, _, path) | Expr::Chain(_, _, path) => {
            path.iter().any(|it| it == field)
        }
        Expr::String(_, text) => **text == *field,
        _ => false,
    }
}

fn list<'a>(nodes: &'a ListNode, found: &mut Vec<&'a Expr>) {
    for node in &nodes.nodes {
        match node {
            Node::List(inner) => list(inner, found),
            Node::Define(definition) => list(&definition.body, found),
            Node::Action(action) => pipeline(&action.pipe, found),
            Node::Template(call) => call.pipe.iter().for_each(|pipe| pipeline(pipe, found)),
            Node::If(branch) | Node::Range(branch) | Node::With(branch) => {
                pipeline(&branch.pipe, found);
                branch.else_body.iter().chain([&branch.body]).for_each(|body| list(body, found));
            }
            Node::Text(_) | Node::Break(_) | Node::Continue(_) => {}
        }
    }
}

fn pipeline<'a>(pipe: &'a PipeNode, found: &mut Vec<&'a Expr>) {
    pipe.commands.iter().flat_map(|command| &command.args).for_each(|it| operand(it, found));
}

fn operand<'a>(expression: &'a Expr, found: &mut Vec<&'a Expr>) {
    found.push(expression);
    match expression {
        Expr::Pipe(_, pipe) => pipeline(pipe, found),
        Expr::Chain(_, inner, _) => operand(inner, found),
        _ => {}
    }
}
