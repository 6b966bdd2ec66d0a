/// It quotes no more of the source than one token, so that a caller decides what is shown.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message} ({line}:{column})")]
pub struct Error {
    pub message: String,
    /// From 1.
    pub line: usize,
    /// From 1, in characters.
    pub column: usize,
}

/// An error at a byte offset.
pub struct Fault {
    at: usize,
    message: String,
}

impl Fault {
    pub fn new(at: usize, message: impl Into<String>) -> Self {
        Self { at, message: message.into() }
    }

    pub fn locate(self, source: &str) -> Error {
        let before = &source[..source.floor_char_boundary(self.at)];
        let column = before.chars().rev().take_while(|c| *c != '\n').count() + 1;
        Error { message: self.message, line: before.matches('\n').count() + 1, column }
    }
}

pub trait At<T> {
    fn at(self, at: usize) -> Result<T, Fault>;
}

impl<T> At<T> for Result<T, String> {
    fn at(self, at: usize) -> Result<T, Fault> {
        self.map_err(|message| Fault::new(at, message))
    }
}

/// For a part of expr-lang that we do not have.
pub fn unsupported(what: &str) -> String {
    format!("{what} is not supported by this version of Tidegate")
}
