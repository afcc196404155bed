//! `calculate`: decimal arithmetic with 28 digits. It parses; nothing is ever evaluated as code.

use super::BuiltIn;
use crate::json::{self, Value};
use crate::object;
use crate::words::excerpt;
use rust_decimal::Decimal;

pub const TOOL: BuiltIn = BuiltIn {
    name: "calculate",
    description: "Work out an arithmetic expression in exact decimals.",
    parameters: r#"{"expression": {"type": "string",
        "description": "Numbers with + - * / // % ** and brackets, such as (2 + 3) * 4."}}"#,
    example: r#"{"expression": "0.1 + 0.2"}"#,
};

const MAX_DEPTH: usize = 100;
const OVERFLOW: &str = "Overflow: a number is too large. The limit is about 7.9e28.";
const UNDERFLOW: &str = "Underflow: a number is too close to zero. The limit is 28 decimal places.";
const BY_ZERO: &str = "Division by zero.";

type Number = Result<Decimal, String>;

pub fn calculate(expression: &str) -> Result<Value, String> {
    let plain = expression.replace(['×', '·'], "*").replace('÷', "/").replace('−', "-");
    let mut parser = Parser { rest: plain.trim(), depth: 0 };
    let result = parser.sum()?;
    if !parser.rest.is_empty() {
        return Err(parser.unexpected());
    }
    Ok(object! {"expression": expression, "result": json::parse(&result.normalize().to_string())?})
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
            total = total.checked_add(if sign == "-" { -term } else { term }).ok_or(OVERFLOW)?;
        }
        Ok(total)
    }

    fn product(&mut self) -> Number {
        let mut left = self.signed()?;
        while let Some(operator) = self.eat(&["*", "//", "/", "%"]) {
            let right = self.signed()?;
            left = match operator {
                "*" => multiply(left, right)?,
                "/" => divide(left, right)?,
                "%" => remainder(left, right)?,
                _ => divide(left.checked_sub(remainder(left, right)?).ok_or(OVERFLOW)?, right)?.round(),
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
    let value: Decimal = digits.parse().map_err(|_| OVERFLOW)?;
    if value.is_zero() {
        return if digits.contains(|c| ('1'..='9').contains(&c)) { Err(UNDERFLOW.into()) } else { Ok(value) };
    }
    multiply(value, power(Decimal::TEN, exponent.into())?)
}

/// A result that rounds to zero would be a wrong answer, not an imprecise one.
fn nonzero(result: Option<Decimal>, should_be_zero: bool) -> Number {
    let result = result.ok_or(OVERFLOW)?;
    if result.is_zero() && !should_be_zero { Err(UNDERFLOW.into()) } else { Ok(result) }
}

fn multiply(left: Decimal, right: Decimal) -> Number {
    nonzero(left.checked_mul(right), left.is_zero() || right.is_zero())
}

fn divide(left: Decimal, right: Decimal) -> Number {
    if right.is_zero() { Err(BY_ZERO.into()) } else { nonzero(left.checked_div(right), left.is_zero()) }
}

/// Takes the divisor's sign, as in Python.
fn remainder(left: Decimal, right: Decimal) -> Number {
    if right.is_zero() {
        return Err(BY_ZERO.into());
    }
    let rest = left.checked_rem(right).ok_or(OVERFLOW)?;
    let differs = !rest.is_zero() && rest.is_sign_negative() != right.is_sign_negative();
    Ok(if differs { rest.checked_add(right).ok_or(OVERFLOW)? } else { rest })
}

fn power(base: Decimal, exponent: Decimal) -> Number {
    if exponent.is_sign_negative() && !exponent.is_zero() {
        // The reciprocal of a number that is too large is too small, and the other way round.
        let swapped = |error: String| match error.as_str() {
            OVERFLOW => UNDERFLOW.into(),
            UNDERFLOW => OVERFLOW.into(),
            _ => error,
        };
        return divide(Decimal::ONE, power(base, -exponent).map_err(swapped)?);
    }
    if !exponent.fract().is_zero() {
        return root(base, exponent);
    }
    let (mut result, mut square, mut rest) = (Decimal::ONE, base, exponent.normalize().mantissa());
    while rest > 0 {
        if rest % 2 == 1 {
            result = multiply(result, square)?;
        }
        rest /= 2;
        if rest > 0 {
            square = multiply(square, square)?;
        }
    }
    Ok(result)
}

/// Most roots have no exact decimal, so they are given to the 14 digits that floating point gets right.
fn root(base: Decimal, exponent: Decimal) -> Number {
    if base.is_zero() {
        return Ok(base);
    }
    if base.is_sign_negative() {
        return Err("A negative number has no real power with a fractional exponent.".into());
    }
    let float = |value: Decimal| value.to_string().parse::<f64>().unwrap_or(f64::NAN);
    let result = float(base).powf(float(exponent));
    if !(1e-28..7e28).contains(&result) {
        return Err(if result < 1.0 { UNDERFLOW } else { OVERFLOW }.into());
    }
    let shift = result.log10().floor() as i64 - 13;
    let digits = (result / 10f64.powf(shift as f64)).round() as i64;
    multiply(multiply(digits.into(), Decimal::new(1, 13))?, power(Decimal::TEN, (shift + 13).into())?)
}
