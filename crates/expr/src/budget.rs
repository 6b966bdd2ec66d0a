//! Bounds the time and the memory of one evaluation.

const MAX_STEPS: usize = 10_000_000;
/// So the steps allow for a million new items.
const STEPS_PER_ITEM: usize = 10;
/// The text that counts as much as one item.
pub const BYTES_PER_ITEM: usize = 16;

#[derive(Default)]
pub struct Budget {
    spent: usize,
}

impl Budget {
    pub fn spend(&mut self, steps: usize) -> Result<(), String> {
        self.spent = self.spent.saturating_add(steps);
        if self.spent <= MAX_STEPS { Ok(()) } else { Err(format!("evaluation takes more than {MAX_STEPS} steps")) }
    }

    pub fn make_items(&mut self, items: usize) -> Result<(), String> {
        self.spend(items.saturating_mul(STEPS_PER_ITEM))
    }

    pub fn make_text(&mut self, bytes: usize) -> Result<(), String> {
        self.make_items(bytes / BYTES_PER_ITEM)
    }
}
