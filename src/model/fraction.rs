//! Exact rational numbers.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, ToPrimitive, Zero};

/// Reduction is quadratic in the size of the terms.
const MAX_TERM_BITS: u64 = 100_000;

/// In lowest terms, with a positive denominator.
#[derive(Debug, Clone, PartialEq)]
pub struct Fraction {
    numerator: BigInt,
    denominator: BigInt,
}

impl Fraction {
    /// `None` if `denominator` is zero, or a term exceeds [`MAX_TERM_BITS`].
    pub fn new(numerator: BigInt, denominator: BigInt) -> Option<Self> {
        if denominator.is_zero() || numerator.bits().max(denominator.bits()) > MAX_TERM_BITS {
            return None;
        }
        let divisor = numerator.gcd(&denominator) * denominator.signum();
        Some(Self { numerator: numerator / &divisor, denominator: denominator / divisor })
    }

    /// Reads `1/3` or `2`.
    pub fn parse(text: &str) -> Option<Self> {
        let (numerator, denominator) = text.split_once('/').unwrap_or((text, "1"));
        let parse_term = |term: &str| (term.len() as u64 <= MAX_TERM_BITS).then(|| term.trim().parse().ok())?;
        Self::new(parse_term(numerator)?, parse_term(denominator)?)
    }

    pub fn numerator(&self) -> &BigInt {
        &self.numerator
    }

    pub fn denominator(&self) -> &BigInt {
        &self.denominator
    }

    pub fn to_integer(&self) -> Option<BigInt> {
        self.denominator.is_one().then(|| self.numerator.clone())
    }

    pub fn to_float(&self) -> f64 {
        // Either term alone may overflow a float.
        let excess_bits = self.numerator.bits().max(self.denominator.bits()).saturating_sub(1000);
        let [numerator, denominator] =
            [&self.numerator, &self.denominator].map(|term| (term >> excess_bits).to_f64().unwrap_or(f64::NAN));
        numerator / denominator
    }
}
