//! `calculate`: decimal arithmetic. It parses; nothing is ever evaluated as code.

use super::BuiltIn;
use crate::json::{self, Value};
use crate::object;
use crate::words::excerpt;
use bigdecimal::{BigDecimal, One, RoundingMode, Signed, ToPrimitive, Zero};

pub const TOOL: BuiltIn = BuiltIn {
    name: "calculate",
    description: "Work out an arithmetic expression in exact decimals.",
    parameters: r#"{"expression": {"type": "string",
        "description": "Numbers with + - * / // % ** and brackets, such as (2 + 3) * 4."}}"#,
    example: r#"{"expression": "0.1 + 0.2"}"#,
};

const MAX_DEPTH: usize = 100;
/// Numbers stay between ten to the minus this and ten to this, so every whole number is exact.
const RANGE: i64 = 60;
const WORKING_DIGITS: u64 = 100;
/// For a result whose digits do not end, such as a third.
const SHOWN_DIGITS: u64 = 28;
const OVERFLOW: &str = "Overflow: a number is too large. The limit is 1e60.";
const UNDERFLOW: &str = "Underflow: a number is too close to zero. The limit is 1e-60.";
const BY_ZERO: &str = "Division by zero.";

type Number = Result<BigDecimal, String>;

pub fn calculate(expression: &str) -> Result<Value, String> {
    let plain = expression.replace(['×', '·'], "*").replace('÷', "/").replace('−', "-");
    let mut parser = Parser { rest: plain.trim(), depth: 0 };
    let mut result = parser.sum()?.normalized();
    if !parser.rest.is_empty() {
        return Err(parser.unexpected());
    }
    if result.digits() > RANGE as u64 {
        result = rounded(&result, SHOWN_DIGITS).normalized();
    }
    Ok(object! {"expression": expression, "result": json::parse(&result.to_plain_string())?})
}

struct Parser<'a> {
    rest: &'a str,
    depth: usize,
}

impl Parser<'_> {
    fn sum(&mut self) -> Number {
        let mut total = self.product()?;
        while let Some(sign) = self.eat(&["+", "-"]) {
            let term = self.product()?;
            total = add(total, if sign == "-" { -term } else { term })?;
        }
        Ok(total)
    }

    fn product(&mut self) -> Number {
        let mut left = self.signed()?;
        while let Some(operator) = self.eat(&["*", "//", "/", "%"]) {
            let right = self.signed()?;
            left = match operator {
                "*" => bounded(left * right)?,
                "/" => divide(&left, &right)?,
                "%" => add(-floor_divide(&left, &right)? * right, left)?,
                _ => floor_divide(&left, &right)?,
            };
        }
        Ok(left)
    }

    /// As in Python, -2 ** 2 is -4 and 2 ** 3 ** 2 is 512.
    fn signed(&mut self) -> Number {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(format!("The expression is nested more than {MAX_DEPTH} levels deep."));
        }
        let value = match self.eat(&["+", "-"]) {
            Some("-") => -self.signed()?,
            Some(_) => self.signed()?,
            None => {
                let base = self.atom()?;
                if self.eat(&["**", "^"]).is_some() { power(base, self.signed()?)? } else { base }
            }
        };
        self.depth -= 1;
        Ok(value)
    }

    fn atom(&mut self) -> Number {
        if self.eat(&["("]).is_some() {
            let inside = self.sum()?;
            return self.eat(&[")"]).map(|_| inside).ok_or_else(|| self.unexpected());
        }
        let digits = self.take_while(|c| c.is_ascii_digit() || c == '.').to_string();
        if !digits.contains(|c: char| c.is_ascii_digit()) {
            return Err(self.unexpected());
        }
        let mut exponent = 0;
        if let Some(rest) = self.rest.strip_prefix(['e', 'E']) {
            let unsigned = rest.strip_prefix(['+', '-']).unwrap_or(rest);
            if unsigned.starts_with(|c: char| c.is_ascii_digit()) {
                self.rest = unsigned;
                let size: i64 = self.take_while(|c| c.is_ascii_digit()).parse().unwrap_or(i64::MAX);
                exponent = if rest.starts_with('-') { -size } else { size };
            }
        }
        self.rest = self.rest.trim_start();
        number(&digits, exponent)
    }

    fn take_while(&mut self, wanted: fn(char) -> bool) -> &str {
        let (taken, rest) = self.rest.split_at(self.rest.find(|c| !wanted(c)).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    fn eat(&mut self, symbols: &[&'static str]) -> Option<&'static str> {
        let symbol = symbols.iter().find(|symbol| self.rest.starts_with(**symbol))?;
        self.rest = self.rest[symbol.len()..].trim_start();
        Some(symbol)
    }

    fn unexpected(&self) -> String {
        let problem = match self.rest {
            "" => "the expression ends too early".into(),
            rest => format!("unexpected \"{}\"", excerpt(rest, 20)),
        };
        format!("Not arithmetic: {problem}. Use only numbers without separators, + - * / // % ** and brackets.")
    }
}

fn number(digits: &str, exponent: i64) -> Number {
    if digits.matches('.').count() > 1 {
        return Err(format!("Not arithmetic: \"{}\" is not a number.", excerpt(digits, 20)));
    }
    if digits.len() > 200 {
        return Err("A number can have at most 200 digits.".into());
    }
    let (whole, scale) =
        format!("0{digits}").parse::<BigDecimal>().map_err(|error| error.to_string())?.into_bigint_and_exponent();
    bounded(BigDecimal::new(whole, scale - exponent.clamp(-1000, 1000)))
}

/// The power of ten just above a number.
fn magnitude(value: &BigDecimal) -> i64 {
    value.digits() as i64 - value.fractional_digit_count()
}

/// `with_prec` alone cuts a negative number off instead of rounding it.
fn rounded(value: &BigDecimal, digits: u64) -> BigDecimal {
    let size = value.abs().with_prec(digits);
    if value.is_negative() { -size } else { size }
}

fn bounded(value: BigDecimal) -> Number {
    match magnitude(&value) {
        _ if value.is_zero() => Ok(BigDecimal::zero()),
        size if size > RANGE => Err(OVERFLOW.into()),
        size if size <= -RANGE => Err(UNDERFLOW.into()),
        _ if value.digits() > WORKING_DIGITS => Ok(rounded(&value, WORKING_DIGITS)),
        _ => Ok(value),
    }
}

/// Drops the last working digits, so that 1 / 3 * 3 - 1 is 0 and not their rounding error.
fn add(left: BigDecimal, right: BigDecimal) -> Number {
    let scale = WORKING_DIGITS as i64 - 5 - magnitude(&left).max(magnitude(&right));
    bounded((left + right).with_scale_round(scale, RoundingMode::HalfEven).normalized())
}

fn divide(left: &BigDecimal, right: &BigDecimal) -> Number {
    if right.is_zero() { Err(BY_ZERO.into()) } else { bounded(left / right) }
}

fn floor_divide(left: &BigDecimal, right: &BigDecimal) -> Number {
    Ok(rounded(&divide(left, right)?, WORKING_DIGITS - 5).with_scale_round(0, RoundingMode::Floor))
}

fn power(base: BigDecimal, exponent: BigDecimal) -> Number {
    if exponent.is_negative() {
        return power(divide(&BigDecimal::one(), &base)?, -exponent);
    }
    if !exponent.is_integer() {
        return root(&base, &exponent);
    }
    let (mut result, mut square, mut rest) = (BigDecimal::one(), base, exponent.to_u128().ok_or(OVERFLOW)?);
    while rest > 0 {
        if rest % 2 == 1 {
            result = bounded(result * &square)?;
        }
        rest /= 2;
        if rest > 0 {
            square = bounded(square.square())?;
        }
    }
    Ok(result)
}

/// Most roots have no exact decimal, so they are given to the 14 digits that floating point gets right.
fn root(base: &BigDecimal, exponent: &BigDecimal) -> Number {
    if base.is_negative() {
        return Err("A negative number has no real power with a fractional exponent.".into());
    }
    let result = base.to_f64().zip(exponent.to_f64()).map(|(base, exponent)| base.powf(exponent)).ok_or(OVERFLOW)?;
    if result == 0.0 && !base.is_zero() {
        return Err(UNDERFLOW.into());
    }
    bounded(rounded(&BigDecimal::try_from(result).map_err(|_| OVERFLOW)?, 14))
}
