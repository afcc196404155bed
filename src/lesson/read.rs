//! Reads a lesson file. A block with a mistake is left out and reported by its line, and the rest still opens.

use super::{Block, Exercise, Kind, Lesson, NAME, Question, STUDENT_ID, Step, fill};
use crate::insight::experiment::Plan;
use crate::json::{Json, Value};
use crate::lab::Lab;
use crate::limits::{LESSON_FILE, LESSON_LABS, LESSON_QUESTIONS, PLACEHOLDERS};
use crate::object;
use crate::toml_file::{self, Mistake};
use crate::words::excerpt;
use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

const SETTINGS: &str = r#"{"additionalProperties": false, "properties": {"id": {"type": "string"},
    "homework": {"type": "boolean"}, "recordings": {"type": "string"}, "model": {}}}"#;
const PANELS: [&str; 4] = ["tools", "settings", "database", "tokens"];
/// Past this, the file is hardly a lesson, and a longer list would help nobody.
const MOST_MISTAKES: usize = 100;

#[derive(Default)]
struct Reader {
    lesson: Lesson,
    /// The labs and questions so far, by id.
    known: BTreeMap<String, Block>,
    /// The ids of all blocks, so that one with a mistake is not also reported as missing.
    tried: BTreeSet<String>,
    /// Blocks of each kind so far, those with mistakes included.
    labs: usize,
    questions: usize,
}

impl Lesson {
    pub fn read(text: &str) -> Result<Self, String> {
        LESSON_FILE.check(text.len())?;
        let text = toml_file::clean(text);
        if text.trim_start().get(..5).is_some_and(|start| ["<!doc", "<html"].contains(&&*start.to_ascii_lowercase())) {
            return Err("It is a web page. Use the address of the raw Markdown file.".into());
        }
        let mut reader = Reader::default();
        reader.lesson.steps.push(Step { line: 1, ..Step::default() });
        let options = Options::ENABLE_HEADING_ATTRIBUTES | crate::markdown::tables_for(&text);
        let mut events = Parser::new_ext(&text, options).into_offset_iter();
        let (mut taken, mut counted, mut line, mut depth) = (0, 0, 1, 0);
        while let Some((event, range)) = events.next() {
            let Event::Start(tag) = event else {
                depth -= usize::from(matches!(event, Event::End(_)));
                continue;
            };
            let is_ours = match &tag {
                Tag::Heading { level: HeadingLevel::H1, .. } => depth == 0 && reader.lesson.title.is_empty(),
                Tag::Heading { level: HeadingLevel::H2, .. } => depth == 0,
                Tag::CodeBlock(CodeBlockKind::Fenced(info)) => ["lesson", "lab", "experiment", "question"]
                    .contains(&&*words(info).next().unwrap_or("").to_ascii_lowercase()),
                _ => false,
            };
            let near_miss = if depth == 0 && !is_ours { near_miss(&tag, &text[range.clone()]) } else { None };
            if is_ours || near_miss.is_some() {
                line += text[counted..range.start].matches('\n').count();
                counted = range.start;
            }
            if !is_ours {
                reader.lesson.mistakes.extend(near_miss.map(|message| Mistake { line, message: message.into() }));
                depth += 1;
                continue;
            }
            let inside = events.by_ref().map(|(event, _)| event).take_while(|event| *event != Event::End(tag.to_end()));
            let content: String = inside
                .filter_map(|event| {
                    if let Event::Text(text) | Event::Code(text) | Event::InlineHtml(text) = event {
                        Some(text.to_string())
                    } else {
                        None
                    }
                })
                .collect();
            reader.add_text(&text[taken.min(range.start)..range.start]);
            taken = range.end;
            let at = |message: &str| Mistake { line, message: message.into() };
            let outcome = match tag {
                Tag::Heading { level: HeadingLevel::H1, .. } => {
                    reader.lesson.title = content;
                    Ok(())
                }
                Tag::Heading { attrs, .. } => {
                    let attributes = attrs.iter().map(|(name, value)| (&**name, value.as_deref().unwrap_or("")));
                    reader.add_step(content, line, attributes).map_err(|message| at(&message))
                }
                _ if depth > 0 => Err(at("This block is inside a list or a quote. Start it at the left margin.")),
                Tag::CodeBlock(CodeBlockKind::Fenced(info)) => reader.add_block(&info, &content, line),
                _ => Ok(()),
            };
            reader.lesson.mistakes.extend(outcome.err());
        }
        reader.add_text(&text[taken..]);
        Ok(reader.finish())
    }
}

/// What is valid Markdown, and almost surely a slip.
fn near_miss(tag: &Tag, source: &str) -> Option<&'static str> {
    let has_setting = || source.lines().any(|line| ["ask =", "prompt ="].iter().any(|key| line.starts_with(key)));
    match tag {
        Tag::Paragraph if source.starts_with("##") => Some("A step's heading needs a plain space after ##."),
        Tag::CodeBlock(CodeBlockKind::Fenced(info)) if words(info).count() > 1 && has_setting() => {
            Some("This block's kind is unknown. Allowed: lesson, lab, experiment, question.")
        }
        // A Mac's Korean keyboard has ₩ on the backtick's key.
        Tag::Paragraph if source.starts_with("₩₩₩") => Some("A block starts and ends with ```, not ₩₩₩."),
        _ => None,
    }
}

fn words(info: &str) -> impl Iterator<Item = &str> {
    info.split_whitespace()
}

fn whole_number(name: &str, value: &str) -> Result<u32, String> {
    let number = value.trim_matches('"').parse().ok().filter(|number| *number <= 10_000);
    number.ok_or_else(|| format!("Write {name} with a whole number, such as {name}=5."))
}

impl Reader {
    fn add(&mut self, block: Block) {
        self.lesson.steps.last_mut().into_iter().for_each(|step| step.blocks.push(block.clone()));
    }

    fn add_text(&mut self, text: &str) {
        if !text.trim().is_empty() {
            self.add(Block::Text(text.trim_matches('\n').into()));
        }
    }

    fn add_step<'a>(
        &mut self,
        title: String,
        line: usize,
        attributes: impl Iterator<Item = (&'a str, &'a str)>,
    ) -> Result<(), String> {
        if self.lesson.steps.len() > LESSON_LABS {
            return Err(format!("A lesson can have at most {LESSON_LABS} steps."));
        }
        let mut step = Step { title, line, ..Step::default() };
        let outcome = { attributes }.try_for_each(|(name, value)| match name.trim_end_matches(',') {
            "minutes" => whole_number(name, value.trim_end_matches(',')).map(|minutes| step.minutes = minutes),
            "optional" => {
                step.is_optional = true;
                Ok(())
            }
            _ => Err(format!("Unknown option \"{}\" for a step. Allowed: minutes=N, optional.", excerpt(name, 60))),
        });
        let has_stray_options = crate::words::mentions(&step.title, &["{minutes", "{optional"]);
        self.lesson.steps.push(step);
        if has_stray_options {
            return Err("A step's options must end its heading, as in ## Title {minutes=5}.".into());
        }
        outcome
    }

    fn add_block(&mut self, info: &str, body: &str, line: usize) -> Result<(), Mistake> {
        let at = |message: String| Mistake { line, message };
        let inside = |mistake: Mistake| Mistake { line: line + mistake.line, ..mistake };
        let mut words = words(info);
        let kind = words.next().unwrap_or("").to_ascii_lowercase();
        if kind == "lesson" {
            return toml_file::read(body, |value| self.configure(value)).map_err(inside);
        }
        let id = words.next().filter(|id| fill::is_id(id));
        let id = id.ok_or_else(|| {
            at(format!("Give this block an id of English letters, digits, - and _, such as ```{kind} first-try."))
        })?;
        if self.known.contains_key(id) || [NAME, STUDENT_ID].contains(&id) {
            return Err(at(format!(
                "The id \"{id}\" is taken. Answers and runs are saved by id, so each needs its own."
            )));
        }
        self.tried.insert(id.into());
        if body.lines().any(|line| line.starts_with("```") && !line.trim_start_matches('`').trim().is_empty())
            && toml_file::read(body, Ok).is_err()
        {
            return Err(at("This block is not closed. End it with ``` before the next one.".into()));
        }
        let (seen, most, what) = if kind == "question" {
            (&mut self.questions, LESSON_QUESTIONS, "questions")
        } else {
            (&mut self.labs, LESSON_LABS, "labs")
        };
        *seen += 1;
        if *seen > most {
            return Err(at(format!("A lesson can have at most {most} {what}.")));
        }
        let block = if kind == "question" {
            if let Some(extra) = words.next() {
                return Err(at(format!(
                    "A question's settings go inside its block, not \"{}\" here.",
                    excerpt(extra, 60)
                )));
            }
            Block::Question(Arc::new(toml_file::read(body, |value| Question::read(id, line, value)).map_err(inside)?))
        } else {
            let mut exercise =
                Exercise { id: id.into(), line, is_experiment: kind == "experiment", ..Exercise::default() };
            words.try_for_each(|word| self.set_option(&mut exercise, word)).map_err(at)?;
            let read = |mut value: Value| {
                if let Some(Block::Lab(earlier)) = self.known.get(&exercise.code_from) {
                    value.merge(&object! {"python": &*earlier.lab.python, "loop": &*earlier.lab.own_loop}, &[]);
                }
                Lab::from_file_value(value)
            };
            exercise.lab = toml_file::read(body, read).map_err(inside)?;
            exercise.is_played |= exercise.lab.you_play && !exercise.is_experiment;
            self.check(&exercise).map_err(at)?;
            Block::Lab(Arc::new(exercise))
        };
        self.known.insert(id.into(), block.clone());
        self.add(block);
        Ok(())
    }

    fn configure(&mut self, value: Value) -> Result<(), crate::schema::Mismatch> {
        let value = toml_file::checked(SETTINGS, value)?;
        // A later block adds to an earlier one.
        for (key, value) in value.fields() {
            match key.as_str() {
                "id" => self.lesson.id = value.plain(),
                "homework" => self.lesson.is_homework = *value == true,
                "recordings" => self.lesson.recordings = value.plain(),
                _ => self.lesson.model = Lab::from_file_value(object! {"model": value.clone()})?.model,
            }
        }
        Ok(())
    }

    fn set_option(&self, exercise: &mut Exercise, word: &str) -> Result<(), String> {
        match word.split_once('=').unwrap_or((word, "")) {
            ("you-play", "") if !exercise.is_experiment => exercise.is_played = true,
            ("points", value) => exercise.points = whole_number("points", value)?,
            ("pass", value) if exercise.is_experiment => exercise.pass = whole_number("pass", value)? as usize,
            ("code", id) if matches!(self.known.get(id), Some(Block::Lab(_))) => exercise.code_from = id.into(),
            ("code", id) => return Err(format!("code= names \"{}\", which is no earlier lab.", excerpt(id, 60))),
            ("show", names) if names.split(',').all(|name| PANELS.contains(&name)) => {
                exercise.shown = names.split(',').map(String::from).collect()
            }
            ("show", _) => return Err(format!("show= takes any of {}, with commas and no spaces.", PANELS.join(", "))),
            _ => {
                let own = if exercise.is_experiment { "pass=N" } else { "you-play" };
                return Err(format!(
                    "Unknown option \"{}\". Allowed: show=, code=, points=N, {own}.",
                    excerpt(word, 60)
                ));
            }
        }
        Ok(())
    }

    fn check(&self, exercise: &Exercise) -> Result<(), String> {
        let used = exercise.placeholders();
        if used.len() > PLACEHOLDERS {
            return Err(format!("A lab can use answers in at most {PLACEHOLDERS} places."));
        }
        let is_answer = |id: &&String| {
            matches!(self.known.get(*id), Some(Block::Question(_))) || *id == NAME && self.lesson.is_homework
        };
        if let Some(id) = used.iter().find(|id| !is_answer(id)) {
            return Err(format!("This lab uses {{{{{id}}}}}, which is no earlier question."));
        }
        if !exercise.lab.script.is_empty() && (exercise.is_experiment || !used.is_empty()) {
            return Err("A script cannot react, so an experiment, or a lab that uses an answer, can have none.".into());
        }
        match exercise.is_experiment.then(|| Plan::of(&exercise.lab)).transpose()? {
            Some(plan) if exercise.pass > plan.runs() => Err(format!("pass= is more than its {} runs.", plan.runs())),
            _ => Ok(()),
        }
    }

    fn finish(self) -> Lesson {
        let Self { mut lesson, known, tried, .. } = self;
        let is_lab = |question: &Question| match known.get(&question.lab) {
            Some(Block::Lab(exercise)) => question.kind == Kind::Predict || !exercise.is_experiment,
            Some(_) => false,
            None => question.lab.is_empty() || tried.contains(&question.lab),
        };
        let strays: Vec<_> = lesson.questions().filter(|question| !is_lab(question)).cloned().collect();
        lesson.mistakes.extend(strays.iter().map(|question| Mistake {
            line: question.line,
            message: format!(
                "This question names the lab \"{}\", and there is no such lab.",
                excerpt(&question.lab, 60)
            ),
        }));
        if lesson.title.is_empty() {
            lesson.mistakes.push(Mistake { line: 1, message: "A lesson starts with its title: # Title.".into() });
        }
        if lesson.id.is_empty() {
            lesson.id = lesson.title.clone();
        }
        lesson.mistakes.sort_by_key(|mistake| mistake.line);
        lesson.mistakes.truncate(MOST_MISTAKES);
        lesson
    }
}
