//! Marks the values in an argument or an answer, and lights up their sources while one is pointed at.

use crate::browser::time;
use crate::insight::evidence::{Sources, comes_from};
use crate::insight::mentions::{self, Meaning};
use crate::ui::app::App;
use crate::words::excerpt;
use gloo_events::EventListener;
use js_sys::Array;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::{Element, Node};

#[wasm_bindgen(
    inline_js = "export const highlight = (ranges) => CSS.highlights?.set('evidence', new Highlight(...ranges));"
)]
extern "C" {
    fn highlight(ranges: &Array);
}

#[derive(Default)]
struct Marks {
    generation: usize,
    sources: Sources,
    /// Each marked value with its row. An element's `data-value` is its position here.
    values: Vec<(usize, Meaning)>,
    listeners: Vec<EventListener>,
}

fn with_marks<T: Default>(app: App, act: impl FnOnce(&mut Marks) -> T) -> T {
    let acted =
        app.marks.try_update_value(|own| own.get_or_insert_with(|| Box::new(Marks::default())).downcast_mut().map(act));
    acted.flatten().unwrap_or_default()
}

/// Marks the text inside `element`, a little at a time. Returns what to say under an answer.
pub async fn mark(app: App, element: Element, row: usize, is_argument: bool) -> String {
    // The run may be replaced meanwhile, and then the element leaves the page.
    let go_on = async || {
        time::breathe().await;
        element.is_connected()
    };
    with_marks(app, |marks| {
        if marks.listeners.is_empty() || marks.generation != app.generation.get_untracked() {
            *marks =
                Marks { generation: app.generation.get_untracked(), listeners: listeners(app), ..Marks::default() };
        }
        marks.sources.list_up_to(&app.driver.run.read_untracked(), row);
    });
    while go_on().await && with_marks(app, |marks| (0..20).all(|_| marks.sources.scan_on())) {}
    let mut values: Vec<(String, bool)> = Vec::new();
    for node in text_nodes(&element) {
        if go_on().await {
            values.extend(with_marks(app, |marks| mark_node(marks, &node, row, is_argument)));
        }
    }
    let mut flagged = Vec::new();
    for (text, _) in values.iter().filter(|(_, is_found)| !is_found) {
        flagged.extend((!flagged.contains(&text.as_str())).then_some(text.as_str()));
    }
    let sent = if with_marks(app, |marks| marks.sources.has_unsent(row)) { " that the model was sent" } else { "" };
    match flagged.len() {
        _ if is_argument || values.is_empty() => String::new(),
        0 => "Underlined values appeared earlier: point at one. Found does not mean correct.".into(),
        _ => format!(
            "Appeared in no prompt or result{sent}: {}. The model worked it out, recalled it or made it up.",
            excerpt(&flagged.join("; "), 300)
        ),
    }
}

/// Gives each value that it marks, and whether that was found.
fn mark_node(marks: &mut Marks, node: &Node, row: usize, is_argument: bool) -> Vec<(String, bool)> {
    let mut values = Vec::new();
    let mut tag = |element: &Element, text: &str, meaning, is_found: bool| {
        marks.values.push((row, meaning));
        values.push((excerpt(text, 60), is_found));
        element.set_class_name(if is_found { "traced" } else { "traced nowhere" });
        element
            .set_attribute("data-value", &(marks.values.len() - 1).to_string())
            .and(element.set_attribute("tabindex", "0"))
    };
    // A link's address is a value too, though only its words are in view.
    if let Some(anchor) = node.parent_element().and_then(|parent| parent.closest("a").ok()?) {
        let address = anchor.get_attribute("href").unwrap_or_default();
        marks.sources.links(row, &address, false).pop().map(|link| tag(&anchor, &address, link.meaning, link.is_found));
        return values;
    }
    let text = node.text_content().unwrap_or_default();
    let is_list = is_argument && text.starts_with(['[', '{']);
    let links =
        marks.sources.links(row, &if is_list { mentions::unpunctuated(&text) } else { text.clone() }, is_argument);
    // A model chooses arguments such as a LIMIT itself, so only an answer's values are flagged.
    let mut wrapped = Vec::new();
    for link in links.into_iter().filter(|link| link.is_found || !is_argument) {
        let Ok(mark) = document().create_element("mark") else { continue };
        tag(&mark, &text[link.range.clone()], link.meaning, link.is_found).ok();
        wrapped.push((link.range, mark));
    }
    // From the end, so that the earlier offsets still hold.
    for (range, mark) in wrapped.into_iter().rev() {
        range_in(node, &text, range).and_then(|range| range.surround_contents(&mark)).ok();
    }
    values
}

fn text_nodes(element: &Element) -> Vec<Node> {
    const SHOW_TEXT: u32 = 4;
    let Ok(walker) = document().create_tree_walker_with_what_to_show(element, SHOW_TEXT) else { return Vec::new() };
    let is_content = |node: &Node| {
        node.parent_element()
            .is_some_and(|parent| parent.closest(".who, .head, summary, button").is_ok_and(|label| label.is_none()))
    };
    std::iter::from_fn(|| walker.next_node().ok()?).filter(is_content).take(2000).collect()
}

fn range_in(node: &Node, text: &str, bytes: std::ops::Range<usize>) -> Result<web_sys::Range, JsValue> {
    let (range, units) = (document().create_range()?, |end: usize| text[..end].encode_utf16().count() as u32);
    range.set_start(node, units(bytes.start))?;
    range.set_end(node, units(bytes.end))?;
    Ok(range)
}

fn listeners(app: App) -> Vec<EventListener> {
    let point = move |event: &web_sys::Event| {
        let mark = event.target().and_then(|target| target.dyn_into::<Element>().ok()?.closest("[data-value]").ok()?);
        // A lesson has several timelines.
        let mark = mark.filter(|mark| app.find(".timeline").is_some_and(|own| own.contains(Some(mark))));
        if mark.is_some() || !app.pointed.read_untracked().is_empty() {
            app.pointed.set(with_marks(app, |marks| light_up(app, marks, mark.as_ref())).unwrap_or_default());
        }
    };
    ["mouseover", "focusin"].map(|name| EventListener::new(&document(), name, point)).into()
}

/// Returns where the value was found, in words, since its source may be out of view.
fn light_up(app: App, marks: &Marks, mark: Option<&Element>) -> Option<String> {
    while let Some(card) = app.find(".lit") {
        card.class_list().remove_1("lit").ok()?;
    }
    let ranges = Array::new();
    highlight(&ranges);
    let (row, value) = marks.values.get(mark?.get_attribute("data-value")?.parse::<usize>().ok()?)?;
    let mut places = Vec::new();
    for (source, range) in marks.sources.find(*row, value).take(3) {
        let before: Vec<char> = source.text[..range.start].chars().rev().take(30).collect();
        let (before, after): (String, _) = (before.iter().rev().collect(), excerpt(&source.text[range.end..], 30));
        places.push(format!(
            "In {}: {}{before}«{}»{after}",
            source.label,
            if before.len() < range.start { "…" } else { "" },
            &source.text[range]
        ));
        let card = source.call.map_or(".card:is(.user, .system, .program)".into(), |call| {
            format!(".pair:nth-child({}) .result", call + 1)
        });
        let Some(card) = app.find(&format!("[data-row='{}'] {card}", source.row)) else {
            continue;
        };
        card.class_list().add_1("lit").ok();
        for node in text_nodes(&card) {
            let text = node.text_content().unwrap_or_default();
            let same = mentions::find(&text).into_iter().filter(|earlier| comes_from(value, &earlier.value)).take(50);
            same.filter_map(|earlier| range_in(&node, &text, earlier.range).ok())
                .for_each(|range| _ = ranges.push(&range));
        }
    }
    highlight(&ranges);
    let found = if !places.is_empty() {
        places.join("\n")
    } else if marks.sources.has_unsent(*row) {
        "This appeared in no prompt or tool result that the model was sent.".into()
    } else {
        "This appeared in no earlier prompt or tool result.".into()
    };
    Some(format!("{found}\nThis is plain matching, with no model. Found does not mean correct."))
}
