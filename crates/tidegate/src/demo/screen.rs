//! Standard output. A terminal gets a live panel below the story; anything else gets plain lines.

use std::io::{IsTerminal, Write, stdout};
use std::time::Instant;

use anstream::{AutoStream, ColorChoice};
use anyhow::{Context, Result};

use super::panel;
use super::picture::Picture;

const ERASE_BELOW: &str = "\x1b[J";
const ERASE_REST_OF_LINE: &str = "\x1b[K";
/// Wrapped lines would spoil the count of lines to go back over.
const WRAP_OFF: &str = "\x1b[?7l";
const WRAP_ON: &str = "\x1b[?7h";

pub struct Screen {
    is_live: bool,
    has_colours: bool,
    /// The panel that is showing.
    panel: Vec<String>,
    gist: String,
    first_shown: Option<Instant>,
}

impl Screen {
    pub fn new() -> Self {
        Self {
            is_live: stdout().is_terminal() && std::env::var_os("TERM").is_some_and(|term| term != "dumb"),
            has_colours: AutoStream::choice(&stdout()) != ColorChoice::Never,
            panel: Vec::new(),
            gist: String::new(),
            first_shown: None,
        }
    }

    /// Takes the panel's place. The next `show` draws that below.
    pub fn print(&mut self, text: &str) -> Result<()> {
        let erase = if self.panel.is_empty() { String::new() } else { self.back_to_top() + ERASE_BELOW };
        self.panel.clear();
        write(&format!("{erase}{}\n", self.coloured(text)))
    }

    pub fn show(&mut self, picture: &Picture) -> Result<()> {
        if self.is_live { self.draw(panel::lines(picture)) } else { self.log(picture) }
    }

    /// Leaves the panel standing, and goes on below it.
    pub fn freeze(&mut self) {
        self.panel.clear();
    }

    fn draw(&mut self, panel: Vec<String>) -> Result<()> {
        if panel == self.panel {
            return Ok(());
        }
        let lines: String = panel.iter().map(|line| self.coloured(line) + ERASE_REST_OF_LINE + "\n").collect();
        let frame = format!("{}{WRAP_OFF}{lines}{ERASE_BELOW}{WRAP_ON}", self.back_to_top());
        self.panel = panel;
        write(&frame)
    }

    fn log(&mut self, picture: &Picture) -> Result<()> {
        let gist = panel::gist(picture);
        if gist == self.gist || picture.versions.is_empty() {
            return Ok(());
        }
        self.gist = gist;
        let seconds = self.first_shown.get_or_insert_with(Instant::now).elapsed().as_secs();
        self.print(&format!("  {seconds:>3}s  {}", panel::line(picture)))
    }

    fn back_to_top(&self) -> String {
        if self.panel.is_empty() { String::new() } else { format!("\r\x1b[{}A", self.panel.len()) }
    }

    fn coloured(&self, text: &str) -> String {
        if self.has_colours { text.to_owned() } else { anstream::adapter::strip_str(text).to_string() }
    }
}

fn write(text: &str) -> Result<()> {
    let mut out = stdout().lock();
    out.write_all(text.as_bytes()).and_then(|()| out.flush()).context("cannot write to standard output")
}
