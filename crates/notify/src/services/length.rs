//! Cuts a text to what a service takes, since a message without its end is better than a refused one.

const ELLIPSIS: &str = "...";

/// In characters.
pub fn shortened(text: &str, most: usize) -> String {
    shortened_by(|_| 1, text, most)
}

pub fn shortened_by(width: fn(char) -> usize, text: &str, most: usize) -> String {
    if text.chars().map(width).sum::<usize>() <= most {
        return text.to_owned();
    }
    let mut length = ELLIPSIS.len();
    let fits = |character: &char| {
        length += width(*character);
        length <= most
    };
    text.chars().take_while(fits).chain(ELLIPSIS.chars()).collect()
}
