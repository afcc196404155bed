//! A conversation that is pasted in from a notebook.

mod dialects;
mod lists;

use super::{Author, Run, Settings};
use crate::json::{Json, Value};
use crate::lab::Lab;
use crate::protocol::{Content, Message, read_messages};
use crate::tools;
use crate::words::{count, excerpt};

impl Run {
    /// Each list of messages in a pasted text, after a title by which a person can choose it.
    pub fn lists_in(text: &str) -> Result<Vec<(String, Value)>, String> {
        crate::limits::RUN_FILE.check(text.len())?;
        let titled = |list: Value| {
            let messages = dialects::as_openai(&list);
            let first = messages.iter().find(|message| message["role"] == "user");
            let start = first.map_or("No user message".into(), |message| excerpt(message["content"].text(), 60));
            (format!("{start} ({})", count(messages.len(), "message")), list)
        };
        Ok(lists::find(text)?.into_iter().map(titled).collect())
    }

    /// From a text with one `messages` list, as a notebook prints it: JSON, or Python with an SDK's objects in it.
    pub fn from_messages(at: u64, text: &str) -> Result<Self, String> {
        match &Self::lists_in(text)?[..] {
            [(_, list)] => Self::from_list(at, list),
            lists => Err(format!("It holds {}. Choose one.", count(lists.len(), "list"))),
        }
    }

    /// From one of `lists_in`.
    pub fn from_list(at: u64, list: &Value) -> Result<Self, String> {
        let list = &dialects::as_openai(list)[..];
        let roles = ["system", "developer", "user", "assistant", "tool"];
        if let Some(position) = list.iter().position(|message| !roles.contains(&message["role"].text())) {
            return Err(format!("Message {} needs one of the roles {}.", position + 1, roles.join(", ")));
        }
        if let Some(position) = list.iter().position(|message| message["role"] == "user" && message["content"] == "") {
            return Err(format!("Message {} has no text in \"content\".", position + 1));
        }
        let is_system = |message: &Value| roles[..2].contains(&message["role"].text());
        if list.iter().skip_while(|message| is_system(message)).any(is_system) {
            return Err("A system message comes in the middle. The timeline can show one only at the start.".into());
        }
        let (system, messages) = read_messages(list);
        let Some(Message::User(prompt)) = messages.first() else {
            return Err("The list must begin with a user message, after any system message.".into());
        };
        let called = |name: &&str| {
            list.iter().flat_map(|message| message["tool_calls"].items()).any(|call| call["function"]["name"] == *name)
        };
        let tools = tools::BUILT_IN.iter().map(|tool| tool.name).filter(called).map(String::from).collect();
        let lab = Lab {
            system,
            prompt: prompt.to_string(),
            tools,
            max_turns: (list.len() as u32).clamp(10, crate::limits::TURNS),
            ..Lab::default()
        };

        let (mut run, mut asked) = (Self::default(), Vec::new());
        run.configure(at, &Settings::new(super::Source::Person, lab, &Default::default()))?;
        for message in messages {
            match message {
                Message::User(text) => run.say(at, &text)?,
                Message::Assistant { text, calls, .. } => {
                    run.close_calls(at, "The pasted list has no result for this call.");
                    run.request(at)
                        .ok_or("Two assistant messages follow each other, or the list has too many turns.")?;
                    asked = calls.iter().map(|call| Some(call.id.clone())).collect();
                    run.stand_in(at, Author::Import, Content { text: text.into(), calls, ..Content::default() });
                }
                Message::Results(results) => {
                    for (call, result) in results {
                        let position = asked.iter().position(|id| id.as_ref() == Some(&call.id));
                        let position = position.ok_or_else(|| {
                            format!(
                                "A tool message has the id {}, which no waiting call has.",
                                Value::from(excerpt(&call.id, 60))
                            )
                        })?;
                        asked[position] = None;
                        run.result(at, position, Author::Import, result.into_owned());
                    }
                }
            }
        }
        Ok(run)
    }
}
