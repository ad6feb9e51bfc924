//! Keeps a session's successful steps, in a form that plays again on a later visit.

pub(crate) mod expectation;
pub(crate) mod file;

use std::collections::BTreeMap;

use axref_page::internal::{MASK, Redactor, typed_character};
use axref_page::{Page, Ref, Snapshot};
use serde_json::{Value, json};

use self::expectation::Expectation;
use self::file::{MAX_STEPS, Step, placeholder};
use crate::reply::arguments;
use crate::{Error, Result};

/// The arguments that name an element.
const TARGETS: [&str; 3] = ["target", "startTarget", "endTarget"];
/// A shorter password is replaced only where it is the whole of a typed text.
const MIN_MASKED_CHARS: usize = 5;

#[derive(Default)]
pub(crate) struct Recorder {
    /// They hold secrets as they are, until they are written.
    steps: Vec<Step>,
    /// Kept here, because a redactor forgets old ones.
    passwords: Vec<String>,
    /// Whether what the page shows is still the last step's doing.
    is_open: bool,
    /// The page before the last step.
    before: Option<Snapshot>,
    has_overflowed: bool,
    /// How many calls named their tab, and so are no steps.
    pub(crate) left_out: usize,
}

/// The texts of the arguments with these names, at any depth.
fn texts_named<'a>(value: &'a mut Value, names: &[&str]) -> Vec<&'a mut String> {
    match value {
        Value::Array(items) => items.iter_mut().flat_map(|item| texts_named(item, names)).collect(),
        Value::Object(members) => members
            .iter_mut()
            .flat_map(|(name, member)| match member {
                Value::String(text) => Vec::from_iter(names.contains(&&**name).then_some(text)),
                // What a page's own tool takes is none of ours.
                _ if name == "input" => Vec::new(),
                inner => texts_named(inner, names),
            })
            .collect(),
        _ => Vec::new(),
    }
}

/// The ref that a target begins with, and the rest of its chain.
fn leading_ref(target: &str) -> Option<(Ref, &str)> {
    let (first, rest) = target.split_at(target.find(" >> ").unwrap_or(target.len()));
    Some((first.parse().ok()?, rest))
}

impl Step {
    pub(crate) fn new(tool: &str, arguments: Value) -> Self {
        Self { tool: tool.to_owned(), arguments, ..Self::default() }
    }

    pub(crate) fn has_refs(&self) -> bool {
        let mut arguments = self.arguments.clone();
        texts_named(&mut arguments, &TARGETS).iter().any(|target| leading_ref(target).is_some())
    }

    /// Puts a generated locator in place of each ref that the snapshot has.
    pub(crate) async fn replace_refs(&mut self, seen: &Snapshot, page: &Page) {
        for target in texts_named(&mut self.arguments, &TARGETS) {
            let Some((reference, rest)) = leading_ref(target) else { continue };
            let Some(node) = seen.get(reference) else { continue };
            let generated = page.locator_for_node(node, seen).await;
            *target = format!("{}{rest}", generated.locator);
            self.counts
                .extend(generated.counts.iter().map(|(all, count)| (all.to_string(), *count)));
            self.beside.insert(generated.locator.to_string(), generated.beside);
        }
    }

    pub(crate) fn typed_texts(&mut self) -> Vec<&mut String> {
        texts_named(&mut self.arguments, &arguments::TYPED)
    }
}

impl Recorder {
    pub(crate) fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    /// Derives the last step's expectation from the page as the caller last saw it.
    pub(crate) fn observe(&mut self, page: &Snapshot) {
        if let Some(last) = self.steps.last_mut().filter(|_| self.is_open) {
            last.expect = Expectation::of_change(self.before.as_ref(), page);
        }
    }

    /// A replay leaves a failed step out, and must not expect what it did.
    pub(crate) fn step_failed(&mut self) {
        self.is_open = false;
    }

    pub(crate) fn tab_closed(&mut self) {
        if let Some(last) = self.steps.last_mut() {
            last.expect = Expectation::tab_closes();
        }
        self.is_open = false;
    }

    pub(crate) fn add(&mut self, mut step: Step, before: Option<Snapshot>, redactor: &Redactor) {
        self.has_overflowed |= self.steps.len() == MAX_STEPS;
        self.is_open = !self.has_overflowed;
        if self.has_overflowed {
            return;
        }
        for text in step.typed_texts() {
            if redactor.is_password(text) && !self.passwords.contains(text) {
                self.passwords.push(text.clone());
            }
        }
        self.forget_new_ids(&mut step);
        let character = step.arguments["key"].as_str().and_then(typed_character);
        if let Some(character) = character.filter(|_| step.is_secret_key) {
            // The keys of a password become one step, which can name it.
            let earlier = self.steps.pop_if(|last| last.is_secret_key);
            let typed = earlier.as_ref().and_then(|earlier| earlier.arguments["text"].as_str());
            let text = format!("{}{character}", typed.unwrap_or_default());
            (step.tool, step.arguments) =
                ("type".to_owned(), json!({ "text": text, "slowly": true }));
        }
        self.steps.push(step);
        self.before = before;
    }

    /// Typing may have made a record, which gets another number each time.
    fn forget_new_ids(&self, step: &mut Step) {
        let has_digits = |text: &String| text.contains(char::is_numeric);
        if !step.beside.values().flatten().any(has_digits) {
            return;
        }
        let mut arguments = Value::from_iter(self.steps.iter().map(|it| it.arguments.clone()));
        let typed = texts_named(&mut arguments, &arguments::TYPED);
        let holds_typed =
            |text: &String| typed.iter().any(|it| has_digits(it) && text.contains(it.as_str()));
        for texts in step.beside.values_mut().filter(|_| !typed.is_empty()) {
            texts.retain(|text| !has_digits(text) || holds_typed(text));
        }
    }

    /// In order. Some turn out to be passwords only later, when their field hides them.
    fn typed_passwords(&self, known: &Redactor) -> Vec<String> {
        let mut passwords = Vec::new();
        for step in &self.steps {
            for text in texts_named(&mut step.arguments.clone(), &arguments::TYPED) {
                let is_one =
                    step.is_secret_key || self.passwords.contains(text) || known.is_password(text);
                if is_one && !passwords.contains(text) {
                    passwords.push(text.clone());
                }
            }
        }
        passwords
    }

    /// The file's text, and what its user must do before it plays.
    pub(crate) fn write(
        &self,
        secrets: &BTreeMap<String, String>,
        known: &Redactor,
    ) -> Result<(String, Vec<String>)> {
        if self.has_overflowed {
            let message = format!("the session has had more than {MAX_STEPS} steps to record");
            return Err(Error::failed(message));
        }
        let unnamed = self.typed_passwords(known);
        let unnamed = unnamed.iter().filter(|typed| !secrets.values().any(|one| one == *typed));
        let free = (1..).map(|count| format!("PASSWORD_{count}"));
        let free = free.filter(|name| !secrets.contains_key(name));
        let passwords: BTreeMap<String, String> = free.zip(unnamed.cloned()).collect();
        let redactor = Redactor::default();
        let long = passwords.iter().filter(|(_, one)| one.chars().count() >= MIN_MASKED_CHARS);
        secrets.iter().chain(long).for_each(|(name, value)| redactor.add_named(name, value));
        known.passwords().iter().for_each(|password| redactor.add_password(password));
        let name_of = |text: &str| {
            let found = secrets.iter().chain(&passwords).find(|(_, value)| *value == text);
            found.map(|(name, _)| placeholder(name))
        };
        let without_secrets = |(target, texts): (&String, &Vec<String>)| {
            // A text that has been cut short may end in the start of one.
            let is_plain = |text: &&String| {
                let start =
                    text.strip_suffix('…').and_then(|cut| cut.split_whitespace().next_back());
                redactor.url(text) == **text
                    && !start.is_some_and(|start| {
                        secrets.values().chain(passwords.values()).any(|it| it.contains(start))
                    })
            };
            let texts = Vec::from_iter(texts.iter().filter(is_plain).cloned());
            (!texts.is_empty()).then(|| (redactor.prose(target), texts))
        };
        let mask = |step: &Step| Step {
            tool: step.tool.clone(),
            arguments: arguments::mask(&step.arguments, &redactor, &name_of),
            counts: step.counts.iter().map(|(all, count)| (redactor.prose(all), *count)).collect(),
            beside: step.beside.iter().filter_map(without_secrets).collect(),
            expect: step.expect.without(|text| redactor.url(text) != text),
            is_secret_key: false,
        };
        let steps: Vec<Step> = self.steps.iter().map(mask).collect();
        let needs = passwords.keys().map(|name| {
            format!("A typed password is saved as {name}; give its value in --secrets to replay")
        });
        let flaws = (1..).zip(&steps).filter_map(|(number, step)| {
            Some(format!("Step {number} cannot be replayed: {}", step.flaw()?))
        });
        Ok((file::to_text(&steps), needs.chain(flaws).collect()))
    }
}

impl Step {
    /// Why it must be edited before it can play.
    pub(crate) fn flaw(&self) -> Option<String> {
        if self.has_refs() {
            return Some("it names a ref, which does not last; put a selector there".to_owned());
        }
        let advice = format!("a credential was left out; put {} there", placeholder("NAME"));
        self.arguments.to_string().contains(MASK).then_some(advice)
    }
}
