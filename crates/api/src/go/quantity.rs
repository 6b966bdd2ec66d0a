//! Kubernetes quantities, such as `0.5`, `500m` and `1.5Gi`.

use serde_json::Value;

use crate::duration::split_digits;

const DECIMAL_SUFFIXES: [(&str, i32); 10] =
    [("n", -9), ("u", -6), ("m", -3), ("", 0), ("k", 3), ("M", 6), ("G", 9), ("T", 12), ("P", 15), ("E", 18)];
/// Indexed by the power of 1024.
const BINARY_SUFFIXES: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
const NANO: i32 = -9;
const MILLI: i32 = -3;

/// The text that Go writes back, or `None` if Go cannot read the value.
pub fn canonical(value: &Value) -> Option<String> {
    with_written(value, |written| if written.is_kept_as_is() { None } else { written.rewritten() })
}

/// One spelling per amount, after the API server has rounded it up to thousandths.
pub fn stored_amount(value: &Value) -> Option<String> {
    with_written(value, |written| Some(written.amount()?.rounded_up(MILLI).scientific(written.sign)))
}

/// Falls back to the text itself, which is also the answer for a number too long for 128 bits.
fn with_written(value: &Value, rewrite: impl Fn(&Written) -> Option<String>) -> Option<String> {
    let text = match value {
        Value::Null => "0".to_owned(),
        Value::String(text) => text.trim().to_owned(),
        Value::Number(number) => number_as_go_writes(number),
        _ => return None,
    };
    Some(rewrite(&Written::parse(&text)?).unwrap_or(text))
}

fn number_as_go_writes(number: &serde_json::Number) -> String {
    match number.as_f64().filter(|_| number.is_f64()) {
        Some(float) if float != 0.0 && float.abs() < 1e-6 => format!("{float:e}"),
        Some(float) => float.to_string(),
        None => number.to_string(),
    }
}

#[derive(Clone, Copy)]
enum Suffix {
    Decimal(i32),
    Exponent(i32),
    /// The power of 1024.
    Binary(u32),
}

struct Written<'a> {
    sign: &'static str,
    /// Without leading zeros.
    whole: &'a str,
    fraction: &'a str,
    suffix: Suffix,
}

impl<'a> Written<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let sign = if text.starts_with('-') { "-" } else { "" };
        let (whole, rest) = split_digits(text.strip_prefix(['+', '-']).unwrap_or(text));
        let (fraction, suffix) = rest.strip_prefix('.').map_or(("", rest), split_digits);
        let suffix = if let Some((_, exponent)) = DECIMAL_SUFFIXES.iter().find(|(name, _)| *name == suffix) {
            Suffix::Decimal(*exponent)
        } else if let Some((power, _)) = (0..).zip(BINARY_SUFFIXES).find(|(_, name)| *name == suffix) {
            Suffix::Binary(power)
        } else {
            Suffix::Exponent(suffix.strip_prefix(['e', 'E'])?.parse::<i16>().ok()?.into())
        };
        (!text.is_empty()).then(|| Self { sign, whole: whole.trim_start_matches('0'), fraction, suffix })
    }

    /// Go takes some texts for canonical without checking, `1.500` and `+1` among them.
    fn is_kept_as_is(&self) -> bool {
        let Some(Amount { digits, exponent }) = self.unrounded() else { return false };
        match self.suffix {
            Suffix::Binary(power) => {
                let is_short = self.fraction.is_empty() && self.whole.len() + 3 * power as usize <= 14;
                is_short && (digits >> (10 * power)) % 8 != 0
            }
            Suffix::Decimal(_) | Suffix::Exponent(_) => {
                let is_short = self.whole.len() + self.fraction.len() <= 18 && exponent >= NANO;
                is_short && !self.whole.is_empty() && exponent % 3 == 0 && digits % 1000 != 0
            }
        }
    }

    fn unrounded(&self) -> Option<Amount> {
        let digits: u128 = format!("0{}{}", self.whole, self.fraction).parse().ok()?;
        let (factor, exponent) = match self.suffix {
            Suffix::Decimal(exponent) | Suffix::Exponent(exponent) => (1, exponent),
            Suffix::Binary(power) => (1024_u128.pow(power), 0),
        };
        let exponent = exponent.checked_sub(self.fraction.len().try_into().ok()?)?;
        Some(Amount { digits: digits.checked_mul(factor)?, exponent })
    }

    /// Go caps a binary amount at the largest 64-bit integer.
    fn amount(&self) -> Option<Amount> {
        let amount = self.unrounded().map(|amount| amount.rounded_up(NANO));
        let Suffix::Binary(power) = self.suffix else { return amount };
        let limit = u128::from(i64::MAX.unsigned_abs());
        let whole = format!("0{}", self.whole).parse().unwrap_or(u128::MAX);
        let is_capped = whole.saturating_mul(1024_u128.pow(power)) > limit || amount?.rounded_up(0).integer()? > limit;
        if is_capped { Some(Amount { digits: limit, exponent: 0 }) } else { amount }
    }

    fn rewritten(&self) -> Option<String> {
        let (sign, amount) = (self.sign, self.amount()?);
        if amount.digits == 0 {
            return Some("0".to_owned());
        }
        if let (Suffix::Binary(_), Some(integer @ 1024..)) = (self.suffix, amount.integer()) {
            let power = integer.trailing_zeros() / 10;
            return Some(format!("{sign}{}{}", integer >> (10 * power), BINARY_SUFFIXES.get(power as usize)?));
        }
        let padding = amount.exponent.rem_euclid(3).unsigned_abs();
        let (digits, exponent) = (amount.digits.checked_mul(10_u128.pow(padding))?, amount.exponent.div_euclid(3) * 3);
        if matches!(self.suffix, Suffix::Exponent(_)) && exponent != 0 {
            return Some(format!("{sign}{digits}e{exponent}"));
        }
        let suffix = DECIMAL_SUFFIXES.iter().find(|(_, named)| *named == exponent).map_or("", |(name, _)| name);
        Some(format!("{sign}{digits}{suffix}"))
    }
}

/// `digits` times ten to the `exponent`.
#[derive(Clone, Copy)]
struct Amount {
    digits: u128,
    exponent: i32,
}

impl Amount {
    /// The result has no trailing zeros in its digits.
    fn rounded_up(self, precision: i32) -> Self {
        let Self { mut digits, mut exponent } = self;
        if digits == 0 {
            return Self { digits, exponent: 0 };
        }
        if exponent < precision {
            digits = 10_u128.checked_pow(precision.abs_diff(exponent)).map_or(1, |unit| digits.div_ceil(unit));
            exponent = precision;
        }
        while digits % 10 == 0 {
            digits /= 10;
            exponent += 1;
        }
        Self { digits, exponent }
    }

    fn integer(self) -> Option<u128> {
        self.digits.checked_mul(10_u128.checked_pow(self.exponent.try_into().ok()?)?)
    }

    fn scientific(self, sign: &str) -> String {
        if self.digits == 0 { "0".to_owned() } else { format!("{sign}{}e{}", self.digits, self.exponent) }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_quantity_is_written_back_as_go_writes_it() {
        let cases = [
            (json!(0.5), "500m"),
            (json!(2), "2"),
            (json!(1000), "1k"),
            (json!(1e-7), "100e-9"),
            (json!("1000m"), "1"),
            (json!("1024Mi"), "1Gi"),
            (json!("1.5Gi"), "1536Mi"),
            (json!("0.1Mi"), "104857600m"),
            (json!("0.5Ki"), "512"),
            (json!("12e4"), "120e3"),
            (json!("0.0000000001"), "1n"),
            (json!("-0"), "0"),
            (json!("100Ei"), "9223372036854775807"),
            (json!("217072507005.5598500991Ei"), "9223372036854775807"),
            (json!("1.500"), "1.500"),
            (json!("+1"), "+1"),
            (json!(" 128Mi "), "128Mi"),
        ];
        for (written, expected) in cases {
            assert_eq!(canonical(&written).as_deref(), Some(expected), "{written}");
        }
    }

    #[test]
    fn other_text_is_no_quantity() {
        for written in
            [json!("invalid"), json!(""), json!("1GB"), json!("1K"), json!("1.2.3"), json!("1e"), json!(true)]
        {
            assert_eq!(canonical(&written), None, "{written}");
        }
    }

    #[test]
    fn equal_amounts_are_stored_alike() {
        assert_eq!(stored_amount(&json!("1Gi")), stored_amount(&json!(1_073_741_824)));
        assert_eq!(stored_amount(&json!("0.0001")), stored_amount(&json!("1m")));
        assert_ne!(stored_amount(&json!("1G")), stored_amount(&json!("1Gi")));
    }

    #[test]
    fn an_enormous_number_is_left_as_written() {
        let digits = "9".repeat(100);
        assert_eq!(canonical(&json!(digits)), Some(digits));
    }
}
