//! Links a value in an argument or an answer to where it appeared earlier. It is plain matching, with no model:
//! found does not mean correct.

use super::mentions::{self, Meaning, Mention, Scan};
use crate::json::{self, Json, Value};
use crate::markdown::is_east_asian;
use crate::run::{Author, Item, Row, Run, Settings, Step, Turn, react};
use std::ops::Range;
use std::sync::Arc;

/// Capitalised because they open a sentence, or because they are SQL. None is a name.
const COMMON: &str = "a about after all also an and any are as at based be but by can could count current currently do does for from \
    give group has have he her here his how however if in is it its join let limit me my no not now of on or order our please right \
    search select she should since so sorry sum that the their then there therefore these they this those to today tomorrow was we \
    were what when where which who why will with would yes you your";

/// A text that values can come from: a prompt or a tool's result.
pub struct Source {
    pub row: usize,
    /// For a result, its call's position in the turn.
    pub call: Option<usize>,
    pub label: String,
    pub text: String,
    /// The rows whose requests can hold it. A system prompt's end when it is replaced.
    lifetime: Range<usize>,
    place: Place,
    scan: Scan,
}

/// Where a source stands in a request.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    System,
    /// In the history, which can leave it out by the position of its event.
    History(usize),
    /// At this position in the `messages` of a student's loop.
    Own(usize),
}

/// A run's sources, each read once however often it is searched.
#[derive(Default)]
pub struct Sources {
    pub list: Vec<Source>,
    /// For each row that has been read, the settings and the row of the latest user message.
    rows_read: Vec<(Arc<Settings>, usize)>,
    /// In a student's loop, the arguments of its latest `create`.
    own_request: Value,
    /// How many of the list have been searched to their end.
    scanned: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Link {
    pub range: Range<usize>,
    pub meaning: Meaning,
    pub is_found: bool,
}

impl Sources {
    /// Reads the sources before this row. Those never change again.
    pub fn read_up_to(&mut self, run: &Run, end: usize) {
        self.list_up_to(run, end);
        while self.scan_on() {}
    }

    /// Searches a little further in what has been listed. Returns whether there is more.
    pub fn scan_on(&mut self) -> bool {
        if let Some(source) = self.list.get_mut(self.scanned) {
            self.scanned += usize::from(!source.scan.step());
        }
        self.scanned < self.list.len()
    }

    pub fn list_up_to(&mut self, run: &Run, end: usize) {
        for (position, row) in run.rows().iter().enumerate().take(end).skip(self.rows_read.len()) {
            if run.is_own_loop() {
                self.list_own(run, position);
            } else {
                self.list_row(position, row);
            }
            let is_latest = matches!(row.item, Item::Message { author: Author::Person, .. });
            let latest = if is_latest { position } else { self.rows_read.last().map_or(0, |(_, latest)| *latest) };
            self.rows_read.push((row.settings.clone(), latest));
        }
    }

    fn list_row(&mut self, position: usize, row: &Row) {
        let (place, settings) = (Place::History(row.event), &row.settings);
        match &row.item {
            Item::Settings { before } if before.as_ref().is_none_or(|old| old.lab.system != settings.lab.system) => {
                self.end(position, |place| place == Place::System);
                self.add(Place::System, (position, None), "the system prompt".into(), &settings.lab.system, false);
            }
            Item::Message { text, author } if *author != Author::Program => {
                self.add(place, (position, None), "the user's message".into(), text, false)
            }
            Item::Turn(turn) => {
                for (index, (_, result)) in turn.calls().enumerate() {
                    if let Some((result, label)) = result.zip(result_label(settings, turn, index)) {
                        self.add(place, (position, Some(index)), label, &result.content, result.is_json);
                    }
                }
            }
            _ => {}
        }
    }

    /// A student's loop sends what it puts in `messages`, which need not be what the lab or a tool gave it.
    fn list_own(&mut self, run: &Run, position: usize) {
        let [.., Row { item: Item::OwnMessages(added), .. }, Row { item: Item::Loop(step), .. }] =
            &run.rows()[..=position]
        else {
            return;
        };
        let Step::Create { arguments, .. } = &**step else { return };
        arguments.apply(&mut self.own_request);
        let kept = self.own_request["messages"].items().len().saturating_sub(added.len());
        self.end(position, |place| matches!(place, Place::Own(index) if index >= kept));
        for (index, message) in (kept..).zip(added.iter()).filter(|(_, message)| message["role"] != "assistant") {
            let asked = |(at, row): (usize, &Row)| {
                let Item::Turn(turn) = &row.item else { return None };
                let call = turn.reply.content.calls.iter().position(|call| message["tool_call_id"] == *call.id)?;
                Some(((at, Some(call)), result_label(&row.settings, turn, call)))
            };
            let asked =
                run.rows()[..position].iter().enumerate().rev().filter(|_| message["role"] == "tool").find_map(asked);
            if let (card, Some(label)) = asked.unwrap_or(((position - 1, None), Some("a prompt".into()))) {
                let text = message["content"].plain();
                let is_json = text.starts_with(['[', '{']) && json::parse(&text).is_ok();
                self.add(Place::Own(index), card, label, &text, is_json);
            }
        }
    }

    /// Adds a source of the row that is being read. It is drawn at `row`.
    fn add(&mut self, place: Place, (row, call): (usize, Option<usize>), label: String, text: &str, is_json: bool) {
        let scan = if is_json { Scan::new(&mentions::unpunctuated(text)) } else { Scan::new(text) };
        let lifetime = self.rows_read.len() + 1..usize::MAX;
        self.list.push(Source { row, call, label, text: text.into(), lifetime, place, scan });
    }

    fn end(&mut self, row: usize, is_replaced: impl Fn(Place) -> bool) {
        for source in self.list.iter_mut().filter(|source| is_replaced(source.place)) {
            source.lifetime.end = source.lifetime.end.min(row);
        }
    }

    /// Whether the request that the reply in this row answers held the source.
    fn was_sent(&self, source: &Source, row: usize) -> bool {
        let is_left_out = match (source.place, self.rows_read.get(row.saturating_sub(1))) {
            (Place::History(event), Some((settings, latest))) => source.row < *latest && settings.leaves_out(event),
            _ => false,
        };
        source.lifetime.contains(&row) && !is_left_out
    }

    /// Whether the timeline may show a prompt or a result before this row that its request did not hold.
    pub fn has_unsent(&self, row: usize) -> bool {
        self.own_request.is_object() || self.list.iter().any(|source| source.row < row && !self.was_sent(source, row))
    }

    /// The values in a text of this row. A number, date, time or URL is listed even if it appeared nowhere; a name only
    /// if it was found. In an argument any word can be a name, and in an answer only one that is written like a name.
    pub fn links(&self, row: usize, text: &str, is_argument: bool) -> Vec<Link> {
        let link = |Mention { range, value }: Mention| {
            if let Meaning::Word(word) = &value {
                let is_name = is_argument || !text[range.clone()].starts_with(char::is_lowercase);
                if !is_name || COMMON.split(' ').any(|common| common == word) {
                    return None;
                }
            }
            let is_found = self.find(row, &value).next().is_some();
            (is_found || !matches!(value, Meaning::Word(_))).then_some(Link { range, meaning: value, is_found })
        };
        mentions::find(text).into_iter().filter_map(link).take(500).collect()
    }

    /// Where a value appeared in this row's request, latest first.
    pub fn find<'a>(&'a self, row: usize, value: &'a Meaning) -> impl Iterator<Item = (&'a Source, Range<usize>)> {
        self.list.iter().rev().filter(move |source| self.was_sent(source, row)).filter_map(move |source| {
            Some((source, source.scan.mentions.iter().find(|earlier| comes_from(value, &earlier.value))?.range.clone()))
        })
    }
}

/// None for the react style's `finish`, which only repeats the model's own answer.
fn result_label(settings: &Settings, turn: &Turn, call: usize) -> Option<String> {
    let call = turn.calls().nth(call)?.0;
    let name = react::tool_name(settings, &call);
    (!react::is_finish(settings, &call)).then(|| format!("the result of {name} in turn {}", turn.number))
}

/// Whether `value` says the same as `earlier`, or says it less exactly.
pub fn comes_from(value: &Meaning, earlier: &Meaning) -> bool {
    use Meaning::*;
    let is_near = |readings: &[(f64, f64)], earlier: f64| {
        readings.iter().any(|(number, slack)| (number - earlier).abs() <= slack * 1.000_001)
    };
    match (value, earlier) {
        (Number(readings), Number(earlier)) => earlier.iter().any(|(earlier, _)| is_near(readings, *earlier)),
        (Number(readings), Word(word)) => readings[0].0 < 100.0 && mentions::number_of(word) == Some(readings[0].0),
        (Number(readings), Date(dates)) => {
            dates.iter().any(|[year, ..]| *year > 0 && readings[0].0 == f64::from(*year))
        }
        (Date(dates), Date(earlier)) => dates.iter().any(|date| {
            earlier.iter().any(|earlier| date.iter().zip(earlier).all(|(own, earlier)| *own == 0 || own == earlier))
        }),
        (
            Time { minutes, seconds, is_twelve_hour },
            Time { minutes: earlier, seconds: earlier_seconds, is_twelve_hour: was_twelve_hour },
        ) => {
            let same_minute =
                minutes == earlier || (*is_twelve_hour || *was_twelve_hour) && minutes % 720 == earlier % 720;
            same_minute && seconds.is_none_or(|seconds| seconds == earlier_seconds.unwrap_or(0))
        }
        // Korean and Japanese join particles to a name, and to an address.
        (Url(url), Url(earlier)) if earlier.ends_with(|last: char| last.is_ascii()) => url
            .strip_prefix(earlier)
            .is_some_and(|particle| particle.trim_start_matches(')').chars().all(is_east_asian)),
        (Word(word), Word(earlier)) if word.to_uppercase() == *word => word.contains(earlier) || earlier.contains(word),
        _ => value == earlier,
    }
}
