//! Reads the arguments of a call written as in Python. Only literals are understood, and nothing is evaluated.

use crate::json::{self, Json, Value};
use crate::object;
use crate::words::excerpt;

const MAX_DEPTH: usize = 32;

/// A keyword, if there is one, and a value.
pub type Argument = (Option<String>, Value);

/// `text` starts after the opening bracket. Returns the arguments and what follows the closing one.
pub fn arguments(text: &str) -> Result<(Vec<Argument>, &str), String> {
    let mut reader = Reader { rest: text, reads_objects: false };
    let mut arguments: Vec<Argument> = Vec::new();
    reader.sequence(')', &mut |reader| {
        let start = reader.rest;
        let word = reader.word();
        let keyword = (!word.is_empty() && reader.eat('=')).then(|| word.to_string());
        if keyword.is_none() {
            reader.rest = start;
            if arguments.last().is_some_and(|(keyword, _)| keyword.is_some()) {
                return Err("a positional argument follows a keyword argument.".into());
            }
        }
        arguments.push((keyword, reader.value(0)?));
        Ok(())
    })?;
    Ok((arguments, reader.rest))
}

/// The value that the text starts with, as Python prints it, and what follows. `Function(name='a')` counts as
/// `{'__class__': 'Function', 'name': 'a'}`.
pub fn printed(text: &str) -> Result<(Value, &str), String> {
    let mut reader = Reader { rest: text, reads_objects: true };
    Ok((reader.value(0)?, reader.rest))
}

struct Reader<'a> {
    rest: &'a str,
    reads_objects: bool,
}

impl<'a> Reader<'a> {
    fn value(&mut self, depth: usize) -> Result<Value, String> {
        if depth > MAX_DEPTH {
            return Err("it is nested too deeply.".into());
        }
        for (opener, closer) in [('[', ']'), ('(', ')')] {
            if self.eat(opener) {
                let (mut items, mut has_comma) = (Vec::new(), false);
                self.sequence(closer, &mut |reader| {
                    items.push(reader.value(depth + 1)?);
                    has_comma |= reader.rest.trim_start().starts_with(',');
                    Ok(())
                })?;
                // Round brackets make a tuple only with a comma.
                let is_bracketed = opener == '(' && items.len() == 1 && !has_comma;
                return Ok(if is_bracketed { items.remove(0) } else { items.into() });
            }
        }
        if self.eat('{') {
            let mut fields = object! {};
            self.sequence('}', &mut |reader| {
                let key = reader.value(depth + 1)?.plain();
                reader.expect(':')?;
                reader.value(depth + 1).map(|value| fields.set(&key, value))
            })?;
            return Ok(fields);
        }
        if let Some(mut closer) = self.open_quote() {
            // Strings that follow each other are one, which is how pprint wraps a long line.
            let mut text = String::new();
            loop {
                text += &self.string(closer)?;
                let Some(next) = self.open_quote() else { return Ok(text.into()) };
                closer = next;
            }
        }
        // An enum's member, such as <Role.USER: 'user'>.
        if self.reads_objects && self.eat('<') {
            self.word();
            self.expect(':')?;
            let value = self.value(depth + 1)?;
            return self.expect('>').map(|()| value);
        }
        let start = self.rest;
        match self.word() {
            "True" => Ok(true.into()),
            "False" => Ok(false.into()),
            "None" => Ok(Value::Null),
            class if self.reads_objects && self.eat('(') => {
                let mut fields = object! {"__class__": class};
                self.sequence(')', &mut |reader| {
                    // As in HumanMessage("Hi").
                    let key = if reader.rest.starts_with(['\'', '"']) {
                        "content"
                    } else {
                        let key = reader.word();
                        reader.expect('=')?;
                        key
                    };
                    reader.value(depth + 1).map(|value| fields.set(key, value))
                })?;
                Ok(fields)
            }
            word => {
                let word = word.trim_start_matches('+');
                let padded = if word.starts_with('.') { format!("0{word}") } else { word.into() };
                json::parse(&padded).map_err(|_| unexpected(start))
            }
        }
    }

    /// Takes the quote that opens a string, if one comes next. Returns the one that closes it.
    fn open_quote(&mut self) -> Option<&'static str> {
        let quotes = [("\"\"\"", "\"\"\""), ("'''", "'''"), ("\"", "\""), ("'", "'"), ("“", "”")];
        let start = self.rest.trim_start();
        let (rest, closer) = quotes.iter().find_map(|(opener, closer)| Some((start.strip_prefix(opener)?, *closer)))?;
        self.rest = rest;
        Some(closer)
    }

    fn string(&mut self, closer: &str) -> Result<String, String> {
        let mut text = String::new();
        loop {
            if let Some(rest) = self.rest.strip_prefix(closer) {
                self.rest = rest;
                return Ok(text);
            }
            match self.next()? {
                '\\' => self.escape(&mut text)?,
                character => text.push(character),
            }
        }
    }

    fn escape(&mut self, text: &mut String) -> Result<(), String> {
        match self.next()? {
            'n' => text.push('\n'),
            't' => text.push('\t'),
            'r' => text.push('\r'),
            'b' => text.push('\u{8}'),
            'f' => text.push('\u{c}'),
            quoted @ ('\\' | '\'' | '"') => text.push(quoted),
            kind @ ('x' | 'u' | 'U') => {
                let length = match kind {
                    'x' => 2,
                    'u' => 4,
                    _ => 8,
                };
                let (digits, rest) = self.rest.split_at_checked(length).unwrap_or_default();
                text.push(
                    u32::from_str_radix(digits, 16).ok().and_then(char::from_u32).ok_or("a \\u escape is wrong.")?,
                );
                self.rest = rest;
            }
            // Python keeps the backslash of an escape that it does not know.
            other => text.extend(['\\', other]),
        }
        Ok(())
    }

    /// Items with commas between them, and perhaps after the last.
    fn sequence(&mut self, closer: char, item: &mut dyn FnMut(&mut Self) -> Result<(), String>) -> Result<(), String> {
        while !self.eat(closer) {
            item(self)?;
            if !self.eat(',') {
                return self.expect(closer);
            }
        }
        Ok(())
    }

    fn word(&mut self) -> &'a str {
        let end = self.rest.find(|c: char| !c.is_alphanumeric() && !"_+-.".contains(c)).unwrap_or(self.rest.len());
        let (word, rest) = self.rest.split_at(end);
        self.rest = rest;
        word
    }

    fn next(&mut self) -> Result<char, String> {
        let mut characters = self.rest.chars();
        let next = characters.next().ok_or("a string is not closed.")?;
        self.rest = characters.as_str();
        Ok(next)
    }

    /// Skips the space before the symbol, even if that is not there.
    fn eat(&mut self, symbol: char) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, symbol: char) -> Result<(), String> {
        if self.eat(symbol) { Ok(()) } else { Err(unexpected(self.rest)) }
    }
}

fn unexpected(rest: &str) -> String {
    match rest {
        "" => "it ends before its closing bracket.".into(),
        _ => format!("unexpected {}. Arguments must be literals, with text in quotes.", excerpt(rest, 20)),
    }
}
