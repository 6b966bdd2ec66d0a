//! The tree of an expression.

use crate::functions::Function;
use crate::value::Value;

pub struct Node {
    pub form: Form,
    /// The byte that an error points at.
    pub at: usize,
    /// The parser bounds this, so whatever walks the tree may recurse.
    pub height: usize,
}

pub enum Form {
    Literal(Value),
    /// `result`, a name from `let`, or one that starts with `#`.
    Variable(String),
    List(Vec<Node>),
    Map(Vec<(Node, Node)>),
    Unary(Unary, Box<Node>),
    Binary(Binary, Box<[Node; 2]>),
    /// `a < b <= c`.
    Comparison(Box<Node>, Vec<(Order, usize, Node)>),
    Member(Access, Box<[Node; 2]>),
    Slice {
        base: Box<Node>,
        from: Option<Box<Node>>,
        to: Option<Box<Node>>,
    },
    /// `a ?: b` has no `then`.
    Conditional {
        condition: Box<Node>,
        then: Option<Box<Node>>,
        otherwise: Box<Node>,
    },
    Let {
        name: String,
        value: Box<Node>,
        body: Box<Node>,
    },
    Sequence(Vec<Node>),
    Call(&'static Function, Vec<Node>),
    /// `body` is evaluated for each item of `list`, and `extra` once.
    Loop {
        loop_: Loop,
        list: Box<Node>,
        body: Box<Node>,
        extra: Option<Box<Node>>,
    },
}

impl Form {
    pub fn children(&self) -> Vec<&Node> {
        match self {
            Self::Literal(_) | Self::Variable(_) => Vec::new(),
            Self::List(nodes) | Self::Sequence(nodes) | Self::Call(_, nodes) => nodes.iter().collect(),
            Self::Map(entries) => entries.iter().flat_map(|(key, value)| [key, value]).collect(),
            Self::Unary(_, operand) => vec![operand],
            Self::Binary(_, pair) | Self::Member(_, pair) => pair.iter().collect(),
            Self::Comparison(first, rest) => rest.iter().map(|(.., node)| node).chain([&**first]).collect(),
            Self::Slice { base, from, to } => from.iter().chain(to).chain([base]).map(Box::as_ref).collect(),
            Self::Let { value, body, .. } => vec![value, body],
            Self::Conditional { condition: one, otherwise: other, then: optional }
            | Self::Loop { list: one, body: other, extra: optional, .. } => {
                optional.iter().chain([one, other]).map(Box::as_ref).collect()
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    /// `a.b`, which is skipped along with an earlier `?.` that found nil.
    Dot,
    /// `a[b]`.
    Index,
    /// `a?.b` or `a?.[b]`.
    Optional,
}

/// Declares an enum whose variants have spellings. The first spelling is the one in messages.
macro_rules! spelled {
    ($name:ident { $($variant:ident = $first:literal $(| $other:literal)*,)* }) => {
        #[derive(Clone, Copy, PartialEq)]
        pub enum $name {
            $($variant,)*
        }

        impl $name {
            pub fn spelled(text: &str) -> Option<Self> {
                match text {
                    $($first $(| $other)* => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(match self {
                    $(Self::$variant => $first,)*
                })
            }
        }
    };
}

spelled!(Unary {
    Not = "!" | "not",
    Minus = "-",
    Plus = "+",
});

spelled!(Order {
    Less = "<",
    AtMost = "<=",
    Greater = ">",
    AtLeast = ">=",
});

spelled!(Binary {
    Or = "||" | "or",
    And = "&&" | "and",
    Equal = "==",
    Unequal = "!=",
    In = "in",
    Matches = "matches",
    Contains = "contains",
    StartsWith = "startsWith",
    EndsWith = "endsWith",
    Range = "..",
    Add = "+",
    Subtract = "-",
    Multiply = "*",
    Divide = "/",
    Remainder = "%",
    Power = "**" | "^",
    Coalesce = "??",
});

spelled!(Loop {
    All = "all",
    Any = "any",
    None = "none",
    One = "one",
    Count = "count",
    Filter = "filter",
    Find = "find",
    FindIndex = "findIndex",
    FindLast = "findLast",
    FindLastIndex = "findLastIndex",
    Map = "map",
    Sum = "sum",
    SortBy = "sortBy",
    Reduce = "reduce",
});

impl Order {
    pub fn holds(self, ordering: Option<std::cmp::Ordering>) -> bool {
        ordering.is_some_and(|ordering| match self {
            Self::Less => ordering.is_lt(),
            Self::AtMost => ordering.is_le(),
            Self::Greater => ordering.is_gt(),
            Self::AtLeast => ordering.is_ge(),
        })
    }
}
