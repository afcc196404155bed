//! A lab's variants: what each one comes to, and making new ones.

use super::Lab;
use super::check::DEFAULTS;
use crate::json::{self, Json, Value};
use crate::protocol::Model;

/// What belongs to the experiment as a whole, and so to none of its variants.
const UNVARIED: [&str; 12] = [
    "title",
    "prompt",
    "follow_ups",
    "script",
    "loop",
    "run_tools",
    "you_play",
    "questions",
    "repeats",
    "concurrency",
    "variant",
    "check",
];
/// Who is asked and how long they are waited for. People often settle these after they have added their variants.
const FOLLOWED: [&str; 3] = ["model", "reply_timeout", "tool_timeout"];

impl Lab {
    /// This lab with a variant's settings in place of its own, and without the experiment.
    pub fn varied(&self, changes: &Value) -> Result<Self, String> {
        let mut lab =
            Self { variant: Vec::new(), check: Vec::new(), questions: Vec::new(), script: Vec::new(), ..self.clone() };
        lab.prune();
        let mut value = Self { model: None, ..lab }.to_value();
        if let Some((key, _)) = changes.fields().find(|(key, _)| UNVARIED.contains(&key.as_str())) {
            return Err(format!("A variant cannot set \"{key}\"."));
        }
        // `unset` takes away the lab's value, never the variant's own.
        for key in changes["unset"].items() {
            value.unset(key.text());
        }
        // A bare name is another model of the same server.
        let renamed = changes["model"].as_str().zip(self.model.as_ref()).map(|(name, own)| own.renamed(name));
        let is_bare =
            changes["model"].as_str().is_some_and(|name| self.model.is_some() || Model::from_spelling(name).is_none());
        value.merge(changes, if is_bare { &["name", "unset", "model"] } else { &["name", "unset"] });
        let varied = Self::from_value(value).map_err(|fault| fault.message)?;
        Ok(Self { model: renamed.or(varied.model.clone()).or(self.model.clone()), ..varied })
    }

    /// A variant that gives these very settings, whatever the lab is changed to later.
    pub fn as_variant(&self, name: &str) -> Value {
        self.variant_without(name, &[])
    }

    /// Adds the present settings as a variant, which follows the lab's model and time-outs.
    pub fn add_variant(&mut self) {
        let taken = self.variant_names();
        let mut names = (taken.len() + 1..).map(|number| format!("Variant {number}"));
        let name = names.find(|name| !taken.contains(name)).unwrap_or_default();
        self.variant.push(self.variant_without(&name, &FOLLOWED));
    }

    /// No two are alike, since the grid and the CSV tell variants apart by name alone.
    pub fn variant_names(&self) -> Vec<String> {
        let mut names: Vec<String> = Vec::new();
        for (position, changes) in self.variant.iter().enumerate() {
            let given = changes["name"].text().trim();
            let given = if given.is_empty() { format!("Variant {}", position + 1) } else { given.into() };
            let (mut name, mut copy) = (given.clone(), 1);
            while names.contains(&name) {
                copy += 1;
                name = format!("{given} ({copy})");
            }
            names.push(name);
        }
        names
    }

    /// The lab for going on with one run of this lab's experiment: that run's settings, and the same experiment.
    pub fn going_on_from(&self, run: &Self) -> Self {
        // Written out in full, or the variants would inherit the run's settings.
        let written_out = |(name, changes): (String, &Value)| match self.varied(changes) {
            Ok(lab) => {
                let (own, run) = (json::to_value(&lab), json::to_value(run));
                let still_follows = |key: &&str| changes.get(key).is_none() && own[key] == run[key];
                lab.variant_without(&name, &FOLLOWED.into_iter().filter(still_follows).collect::<Vec<_>>())
            }
            Err(_) => changes.clone(),
        };
        Self {
            variant: self.variant_names().into_iter().zip(&self.variant).map(written_out).collect(),
            questions: if self.questions.is_empty() && run.prompt.trim() != self.prompt.trim() {
                vec![self.prompt.clone()]
            } else {
                self.questions.clone()
            },
            check: self.check.clone(),
            repeats: self.repeats,
            concurrency: self.concurrency,
            run_tools: self.run_tools,
            ..run.clone()
        }
    }

    fn variant_without(&self, name: &str, followed: &[&str]) -> Value {
        let mut lab = self.clone();
        lab.prune();
        let (set, left_out) = (lab.to_value(), [&UNVARIED, followed].concat());
        // The defaults do not list `encoding`, which is written only when it is set.
        let keys = DEFAULTS.fields().map(|(key, _)| key.as_str()).chain(["encoding"]);
        let unset = keys.filter(|key| set.get(key).is_none() && !left_out.contains(key));
        let mut variant = crate::object! {"name": name, "unset": unset.collect::<Value>()};
        variant.merge(&set, &left_out);
        variant
    }
}
