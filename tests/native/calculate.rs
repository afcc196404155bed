//! `calculate`.

use glassloop::tools::calculate::calculate;

fn result(expression: &str) -> String {
    calculate(expression).map_or_else(|error| error, |value| value["result"].to_string())
}

#[test]
fn arithmetic_is_decimal_with_pythons_precedence() {
    for (expression, expected) in [
        ("0.1 + 0.2", "0.3"),
        ("1.10 * 3", "3.3"),
        ("2 + 3 * 4 - 6 / 4", "12.5"),
        ("-2 ** 2", "-4"),
        ("2 ^ 3 ^ 2", "512"),
        ("2 ** -2", "0.25"),
        ("(1 - 1) * -1", "0"),
        ("-7 // 2", "-4"),
        ("-7 % 3", "2"),
        ("1.05 ** 3", "1.157625"),
        ("1 / 3", "0.3333333333333333333333333333"),
        ("12345678901234567890 + 1", "12345678901234567891"),
        ("1.5e3 + .5 + 2. + 1E-2", "1502.51"),
        ("6 × 7 ÷ 2 − 1", "20"),
        ("16 ** 0.5", "4"),
        ("2 ** 0.5", "1.4142135623731"),
        ("1 ** 1e20", "1"),
        ("1.66e-27 * 6.022e26", "0.999652"),
        ("0.5 ** -60", "1152921504606846976"),
        ("2 ** 100", "1267650600228229401496703205376"),
        ("1 / 3 * 3 - 1", "0"),
        ("1 / 3 * 3 // 1", "1"),
        ("3 ** -1 * 6", "2"),
        ("-2 / 3", "-0.6666666666666666666666666667"),
        ("-1 / 3 * 3", "-1"),
        ("2 / 3", "0.6666666666666666666666666667"),
    ] {
        assert_eq!(result(expression), expected, "{expression}");
    }
}

#[test]
fn everything_else_is_an_error_that_says_why() {
    for (expressions, cause) in [
        (&["1/0", "1 % 0", "1 // (2 - 2)", "0 ** -1"][..], "Division by zero"),
        (&["9 ** 9 ** 9", "1e60", "7e59 + 7e59", &"9".repeat(61), "1e99999999999999999999"], "Overflow"),
        (&["1e-40 * 1e-40", "1e-70", "0.5 ** 1000"], "Underflow"),
        (&["", "1 +", "(1", "2 3", "1,000", "1.2.3", "sqrt(4)", "__import__('os')", "2e", "1 == 1"], "Not arithmetic"),
        (&["(-8) ** 0.5"], "no real power"),
        (&[&"(".repeat(100_000), &"-".repeat(100_000)], "nested more than"),
    ] {
        expressions
            .iter()
            .for_each(|expression| assert!(result(expression).contains(cause), "{expression}: {}", result(expression)));
    }
}

#[test]
fn sums_of_products_agree_with_integers_and_noise_never_panics() {
    let mut random = fastrand::Rng::with_seed(6);
    let tokens = [
        "0",
        "7",
        "0.5",
        ".",
        "e",
        "1e28",
        "1e-28",
        "79228162514264337593543950335",
        "+",
        "-",
        "*",
        "/",
        "//",
        "%",
        "**",
        "(",
        ")",
        " ",
        "é",
    ];
    for _ in 0..5000 {
        let [a, b, c] = [0; 3].map(|_| random.i64(-99999..99999));
        let d = random.i64(1..999);
        assert_eq!(result(&format!("{a} - {b} * {c} // {d}")), (a - (b * c).div_euclid(d)).to_string());
        result(&(0..random.usize(..8)).map(|_| tokens[random.usize(..tokens.len())]).collect::<String>());
    }
}
