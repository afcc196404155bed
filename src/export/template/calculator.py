"""As tools/calculate.rs."""

import re
from decimal import ROUND_FLOOR, ROUND_HALF_EVEN, ROUND_HALF_UP, Context, Decimal, localcontext

from .common import Json, ToolError, excerpt

OVERFLOW = "Overflow: a number is too large. The limit is 1e60."
UNDERFLOW = "Underflow: a number is too close to zero. The limit is 1e-60."


def calculate(expression: str) -> Json:
    """Decimal arithmetic to 100 digits. It parses, and never calls eval."""
    parser = Arithmetic(expression.translate(str.maketrans("×·÷−", "**/-")).strip())
    with localcontext(prec=400):
        result = parser.sum().normalize()
        if parser.rest:
            raise parser.unexpected()
        if len(result.as_tuple().digits) > 60:
            result = rounded(result, 28).normalize()
    return {"expression": expression, "result": result}


class Arithmetic:
    def __init__(self, text: str) -> None:
        self.rest, self.depth = text, 0

    def sum(self) -> Decimal:
        total = self.product()
        while sign := self.eat("+", "-"):
            total = add(total, -self.product() if sign == "-" else self.product())
        return total

    def product(self) -> Decimal:
        left = self.signed()
        while operator := self.eat("*", "//", "/", "%"):
            right = self.signed()
            if operator == "*":
                left = bounded(left * right)
            elif operator == "/":
                left = divide(left, right)
            else:
                whole = rounded(divide(left, right), 95).to_integral_value(ROUND_FLOOR)
                left = whole if operator == "//" else add(-whole * right, left)
        return left

    def signed(self) -> Decimal:
        self.depth += 1
        if self.depth > 100:
            raise ToolError("The expression is nested more than 100 levels deep.")
        if sign := self.eat("+", "-"):
            value = -self.signed() if sign == "-" else self.signed()
        else:
            value = self.atom()
            if self.eat("**", "^"):
                value = power(value, self.signed())
        self.depth -= 1
        return value

    def atom(self) -> Decimal:
        if self.eat("("):
            inside = self.sum()
            if not self.eat(")"):
                raise self.unexpected()
            return inside
        number = re.match(r"([0-9.]*[0-9][0-9.]*)(?:[eE]([+-]?[0-9]+))?", self.rest)
        if not number:
            self.rest = self.rest.lstrip(".")
            raise self.unexpected()
        digits, exponent = number.groups("0")
        if digits.count(".") > 1:
            raise ToolError(f'Not arithmetic: "{excerpt(digits, 20)}" is not a number.')
        if len(digits) > 200:
            raise ToolError("A number can have at most 200 digits.")
        self.rest = self.rest[number.end() :].lstrip()
        return bounded(Decimal(digits).scaleb(max(-1000, min(int(exponent), 1000))))

    def eat(self, *symbols: str) -> str:
        symbol = next((symbol for symbol in symbols if self.rest.startswith(symbol)), "")
        self.rest = self.rest.removeprefix(symbol).lstrip()
        return symbol

    def unexpected(self) -> ToolError:
        problem = f'unexpected "{excerpt(self.rest, 20)}"' if self.rest else "the expression ends too early"
        return ToolError(
            f"Not arithmetic: {problem}. Use only numbers without separators, + - * / // % ** and brackets."
        )


def rounded(value: Decimal, digits: int) -> Decimal:
    return Context(digits, ROUND_HALF_UP).plus(value)


def bounded(value: Decimal) -> Decimal:
    if value and not -60 <= value.adjusted() < 60:
        raise ToolError(OVERFLOW if value.adjusted() > 0 else UNDERFLOW)
    return rounded(value, 100) or Decimal(0)


def add(left: Decimal, right: Decimal) -> Decimal:
    """Drops the last digits, so that 1 / 3 * 3 - 1 is 0 and not their rounding error."""
    last_place = Decimal(1).scaleb(max(left.adjusted(), right.adjusted()) - 94)
    return bounded((left + right).quantize(last_place, ROUND_HALF_EVEN))


def divide(left: Decimal, right: Decimal) -> Decimal:
    if not right:
        raise ToolError("Division by zero.")
    return bounded(left / right)


def power(base: Decimal, exponent: Decimal) -> Decimal:
    if exponent < 0:
        return power(divide(Decimal(1), base), -exponent)
    if exponent % 1:
        return root(base, exponent)
    if exponent >= 2**128:
        raise ToolError(OVERFLOW)
    result, rest = Decimal(1), int(exponent)
    while rest:
        if rest % 2:
            result = bounded(result * base)
        if rest := rest // 2:
            base = bounded(base * base)
    return result


def root(base: Decimal, exponent: Decimal) -> Decimal:
    """To the 14 digits that floating point gets right."""
    if base < 0:
        raise ToolError("A negative number has no real power with a fractional exponent.")
    try:
        result = float(base) ** float(exponent)
    except OverflowError:
        raise ToolError(OVERFLOW) from None
    if base and not result:
        raise ToolError(UNDERFLOW)
    return bounded(rounded(Decimal(result), 14))
