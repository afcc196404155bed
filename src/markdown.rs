//! Markdown from a stranger, as HTML that can do nothing but be read.

use pulldown_cmark::{CowStr, Event, Options, Parser, Tag, TagEnd, html};

/// Browsers crawl on deeper nesting, and no answer needs it.
const MAX_DEPTH: usize = 32;
/// A short label can stand for a long address any number of times. Addresses may add up to this many times the text.
const MAX_ADDRESS_GROWTH: usize = 10;
/// The parser takes this for a letter. Unicode keeps it for a program's own use, and it never reaches the page.
const GLUE: char = '\u{fdd0}';

/// What a lesson's text may have, and a model's may not.
pub struct Extras<'a> {
    /// TeX, and whether it stands on a line of its own, as MathML.
    pub formula: &'a dyn Fn(&str, bool) -> Option<String>,
    /// An address, and whether it is an image's, as the page may use it.
    pub resolve: &'a dyn Fn(&str, bool) -> Option<String>,
}

pub fn to_html(text: &str) -> String {
    render(text, None)
}

pub fn render(text: &str, extras: Option<&Extras>) -> String {
    let mut text = glued(&crate::toml_file::clean(text));
    if extras.is_none() {
        // A line such as "[Answer]: 42" would define a link, and show nothing.
        text = text.replace("]:", &format!("]{GLUE}:"));
    }
    let text = &text;
    let mut address_bytes = 0;
    // For each open tag, what to write when it closes.
    let mut closers: Vec<Option<Event>> = Vec::new();
    let math = if extras.is_some() { Options::ENABLE_MATH } else { Options::empty() };
    let parser = Parser::new_ext(text, tables_for(text) | Options::ENABLE_STRIKETHROUGH | math);
    let formula = |tex: CowStr<'_>, is_block| match extras
        .and_then(|extras| (extras.formula)(&tex.replace(GLUE, ""), is_block))
    {
        Some(markup) => Event::InlineHtml(markup.into()),
        None => Event::Code(tex.into_static()),
    };
    let events = parser.into_offset_iter().filter_map(|(event, range)| match event {
        Event::Start(tag) => {
            let mut is_affordable = closers.len() < MAX_DEPTH;
            if let Tag::Link { dest_url, title, .. } | Tag::Image { dest_url, title, .. } = &tag {
                address_bytes += dest_url.len() + title.len();
                is_affordable &= address_bytes <= text.len() * MAX_ADDRESS_GROWTH;
            }
            let pair = if is_affordable { rewrite(tag, text.split_at(range.start), extras) } else { None };
            let (opener, closer) = pair.unzip();
            closers.push(closer);
            opener
        }
        Event::End(_) => closers.pop().flatten(),
        Event::Html(markup) | Event::InlineHtml(markup) => Some(Event::Text(markup)),
        Event::SoftBreak if extras.is_none() => Some(Event::HardBreak),
        Event::InlineMath(tex) => Some(formula(tex, false)),
        Event::DisplayMath(tex) => Some(formula(tex, true)),
        other => Some(other),
    });
    let mut output = String::new();
    html::push_html(&mut output, events);
    output.replace(GLUE, "").replace("<a href=", "<a target=\"_blank\" rel=\"noopener noreferrer\" href=")
}

/// The parser fills every short row up to its header's width, so a small text can ask for a vast table. An honest
/// table spends at least a byte on each cell. Any other is left as the text that it is.
pub fn tables_for(text: &str) -> Options {
    let (mut columns, mut cells) = (0, 0usize);
    for line in text.lines() {
        let is_blank = line.trim_matches([' ', '\t']).is_empty();
        columns = if is_blank { 0 } else { columns.max(line.matches('|').count()) };
        cells = cells.saturating_add(columns);
    }
    if cells <= text.len() { Options::ENABLE_TABLES } else { Options::empty() }
}

/// Hangul, kana and Chinese characters, which need no space around a word.
pub fn is_east_asian(letter: char) -> bool {
    matches!(letter, '\u{1100}'..='\u{11ff}' | '\u{3040}'..='\u{d7af}')
}

/// Puts `GLUE` where CommonMark would misread East Asian text, for which the parser has no option.
fn glued(text: &str) -> String {
    let is_sign = |c: char| !c.is_alphanumeric() && !c.is_whitespace() && c != '\\';
    let (mut output, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(first) = rest.chars().next() {
        let after = match first {
            '*' | '~' => rest.trim_start_matches(first),
            '0'..='9' => rest.trim_start_matches(|c: char| c.is_ascii_digit()),
            _ => &rest[first.len_utf8()..],
        };
        let run = &rest[..rest.len() - after.len()];
        let (is_marker, is_double) = (first == '*' || run == "~~", run.len() > 1);
        // A particle joins the word before it, so **35%**입니다 has no space to close the emphasis.
        if is_marker && output.ends_with(is_sign) && after.starts_with(is_east_asian) {
            output.push(GLUE);
        }
        // A single asterisk there is a product, as in 가격*(1+세율).
        // No phrase starts with a comma, but a hidden name can end before one, as in 김**, 이**.
        let starts_phrase = after.starts_with(is_sign) && !after.starts_with([',', '.', ')', '/']);
        let opens = is_marker && is_double && output.ends_with(is_east_asian) && starts_phrase;
        output.push_str(run);
        if opens || first.is_ascii_digit() && starts_date(run, after) {
            output.push(GLUE);
        }
        rest = after;
    }
    output
}

/// Whether these digits, which could number a list's item, are the start of "2027. 1. 5." or "5. 1. 2027".
fn starts_date(digits: &str, after: &str) -> bool {
    let Some(next) = after.strip_prefix(". ") else { return false };
    let rest = next.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_part = (1..=2).contains(&(next.len() - rest.len()))
        && rest.strip_prefix('.').is_some_and(|rest| !rest.starts_with(|c: char| c.is_ascii_digit()));
    digits.len() == 4 || is_part
}

/// Whether the text is one line that Markdown would leave as it is. Most short answers are, and need no parser.
pub fn is_plain(text: &str) -> bool {
    text.starts_with(char::is_alphabetic)
        && !text.trim_end().contains(['\n', '\r', '\\', '`', '*', '_', '[', '<', '&', '~', '\0'])
}

/// For an element's text or a quoted attribute.
pub fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

pub fn is_web_link(url: &str) -> bool {
    let url = url.to_ascii_lowercase();
    url.starts_with("https://") || url.starts_with("http://")
}

/// The events that open and close a tag, or none if only its content is kept.
fn rewrite<'a>(
    tag: Tag<'a>,
    (before, source): (&str, &str),
    extras: Option<&Extras>,
) -> Option<(Event<'a>, Event<'a>)> {
    let follows_operand = before.trim_end_matches(GLUE).ends_with(|last: char| last.is_ascii_digit() || last == ')');
    let is_in_word = before.trim_end_matches(GLUE).ends_with(char::is_alphabetic) && !source.starts_with("**");
    let resolve = |url: &str, is_image| (extras?.resolve)(&url.replace(GLUE, ""), is_image).map(CowStr::from);
    let as_text = |marker: &'static str| Some((Event::Text(marker.into()), Event::Text(marker.into())));
    let tag = match tag {
        // 2*3*4 is a product, and must not read as 234. So is price*count*2, and 김*수 hides a letter of a name.
        Tag::Emphasis if follows_operand || is_in_word => return as_text("*"),
        Tag::Strong if follows_operand => return as_text("**"),
        // One tilde means "about" or a range.
        Tag::Strikethrough if !source.starts_with("~~") => return as_text("~"),
        Tag::Strikethrough if follows_operand => return as_text("~~"),
        Tag::Image { link_type, dest_url, title, id } if resolve(&dest_url, true).is_some() => {
            Tag::Image { link_type, dest_url: resolve(&dest_url, true)?, title, id }
        }
        // Any other image would be fetched from wherever the text says, so it becomes a link.
        Tag::Link { link_type, dest_url, title, id } | Tag::Image { link_type, dest_url, title, id } => {
            let dest_url = resolve(&dest_url, false).unwrap_or_else(|| dest_url.replace(GLUE, "").into());
            is_web_link(&dest_url).then_some(Tag::Link { link_type, dest_url, title, id })?
        }
        Tag::HtmlBlock => Tag::Paragraph,
        other => other,
    };
    let end: TagEnd = tag.to_end();
    Some((Event::Start(tag), Event::End(end)))
}
