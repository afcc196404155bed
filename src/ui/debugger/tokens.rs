//! The token bill, as two charts and a table.

use crate::insight::bill::{self, Charge};
use crate::ui::app::App;
use crate::ui::widgets::*;
use crate::words::{count, duration};
use leptos::prelude::*;

/// A chart's drawing area, inside its labels.
const WIDTH: f64 = 330.0;
const HEIGHT: f64 = 170.0;

pub fn view(app: App) -> AnyView {
    let charges = Memo::new(move |_| bill::charges(&app.driver.run.read()));
    live(move || {
        let charges = charges.read();
        let Some(last) = charges.last() else {
            return hint("Nothing has been sent yet. Press Run, and each turn's tokens show here.");
        };
        let estimates = charges.iter().filter(|charge| charge.is_estimate).count();
        let caveat = format!(
            "No server gave token counts for {}. Figures marked ~ are estimates, at four bytes a token: about four English letters, or one Korean syllable.",
            count(estimates, "turn")
        );
        let legend = group("head legend", [span("prompt", "Prompt"), span("completion", "Completion")]);
        all([
            paragraph(
                "lead",
                &format!(
                    "{}{} tokens in {}",
                    if estimates > 0 { "About " } else { "" },
                    last.total,
                    count(charges.len(), "turn")
                ),
            ),
            when(estimates > 0, || paragraph("note", &caveat)),
            group(
                "beside charts",
                [
                    group("", [paragraph("title", "Tokens in each turn"), bars(&charges), legend]),
                    group("", [paragraph("title", "Running total"), curve(&charges)]),
                ],
            ),
            hint(
                "Each request sends the whole history again. So the prompt grows with every turn, and the total grows with the square of the turns.",
            ),
            table(&charges),
        ])
    })
}

fn bars(charges: &[Charge]) -> AnyView {
    let top = charges.iter().map(|charge| charge.prompt.saturating_add(charge.completion)).max().unwrap_or(0);
    let step = WIDTH / charges.len() as f64;
    let bars = charges.iter().enumerate().map(|(position, charge)| {
        let bar = |class, from: u64, tokens: u64| {
            let (x, y, height) = (
                step * (position as f64 + 0.15),
                HEIGHT - scaled(from.saturating_add(tokens), top),
                scaled(tokens, top),
            );
            format!(
                r#"<rect class="{class}" x="{}" y="{}" width="{}" height="{}"/>"#,
                short(x),
                short(y),
                short(step * 0.7),
                short(height)
            )
        };
        bar("prompt", 0, charge.prompt) + &bar("completion", charge.prompt, charge.completion)
    });
    chart(
        "Prompt and completion tokens in each turn. The table has the figures.",
        &bars.collect::<String>(),
        top,
        charges.len(),
    )
}

fn curve(charges: &[Charge]) -> AnyView {
    let top = charges.last().map_or(0, |charge| charge.total);
    let step = WIDTH / charges.len() as f64;
    let points: Vec<_> = charges
        .iter()
        .enumerate()
        .map(|(position, charge)| (short(step * (position as f64 + 0.5)), short(HEIGHT - scaled(charge.total, top))))
        .collect();
    let line: String = points.iter().map(|(x, y)| format!("{x},{y} ")).collect();
    let dots: String = points
        .iter()
        .filter(|_| points.len() <= 30)
        .map(|(x, y)| format!(r#"<circle cx="{x}" cy="{y}" r="3"/>"#))
        .collect();
    chart(
        "The running total of tokens. The table has the figures.",
        &format!(r#"<polyline points="{line}"/>{dots}"#),
        top,
        charges.len(),
    )
}

fn scaled(tokens: u64, top: u64) -> f64 {
    HEIGHT * tokens as f64 / top.max(1) as f64
}

fn short(length: f64) -> String {
    crate::json::Value::from((length * 100.0).round() / 100.0).to_string()
}

/// The markup holds only numbers and our own words.
fn chart(label: &'static str, marks: &str, top: u64, turns: usize) -> AnyView {
    let level = |tokens: u64| {
        let y = short(HEIGHT - scaled(tokens, top));
        format!(r#"<path d="M0 {y}h330"/><text x="-6" y="{y}" dy="4" text-anchor="end">{tokens}</text>"#)
    };
    let ticks = (1..=turns).filter(|turn| turn % turns.div_ceil(8) == 0);
    let ticks: String = ticks
        .map(|turn| {
            format!(
                r#"<text x="{}" y="186" text-anchor="middle">{turn}</text>"#,
                short(WIDTH * (turn as f64 - 0.5) / turns as f64)
            )
        })
        .collect();
    let levels = [0, top / 2, top].map(level).concat();
    let svg = format!(
        r#"<svg viewBox="-56 -10 396 216">{levels}{marks}{ticks}<text x="165" y="202" text-anchor="middle">Turn</text></svg>"#
    );
    view! { <div class="chart" role="img" aria-label=label inner_html=svg /> }.into_any()
}

fn table(charges: &[Charge]) -> AnyView {
    let mut is_estimated = false;
    let rows = charges.iter().map(|charge| {
        is_estimated |= charge.is_estimate;
        let figure = |tokens: u64, is_estimate| format!("{}{tokens}", if is_estimate { "~" } else { "" });
        let cells = [
            charge.turn.to_string(),
            figure(charge.prompt, charge.is_estimate),
            figure(charge.completion, charge.is_estimate),
            figure(charge.total, is_estimated),
            charge.first_token_ms.map_or("not measured".into(), |ms| duration(ms.into())),
            charge.tokens_a_second.map_or("not measured".into(), |speed| figure(speed, charge.is_estimate)),
        ];
        table_row(cells.map(|text| table_cell("number", span("", &text))))
    });
    data_table(
        ["Turn", "Prompt", "Completion", "Running total", "First token after", "Tokens a second"].map(String::from),
        all(rows),
    )
}
