//! A subcommand as a function: each flag is a keyword, and an input can be in memory.

mod refusal;

use std::collections::BTreeMap;
use std::sync::{Arc, mpsc};

use clap::{Arg, CommandFactory, FromArgMatches};
use flopsheet_core::{Balancer, Error, Scenario};

pub use self::refusal::Refusal;
use crate::answer::Answered;
use crate::args::{Args, Command};
use crate::input::{IN_MEMORY, Reader};

/// The flags that choose a form of the answer. A function's result has them all.
const FORMS: [&str; 6] = ["json", "link", "base", "explain", "markdown", "help"];

/// What a keyword is set to.
pub enum Value {
    /// For a flag that stands alone.
    Switch(bool),
    /// One for each time that the flag would be given.
    Items(Vec<Item>),
}

/// One argument of a flag.
pub enum Item {
    /// As it would be typed.
    Word(String),
    /// What a file would hold.
    Contents(Arc<[u8]>),
}

/// By keyword.
pub type Values = BTreeMap<String, Value>;

/// A function, and the flags that it takes.
pub struct Function {
    subcommand: String,
    /// By keyword, in the order of the help.
    pub flags: Vec<(String, Arg)>,
}

impl Function {
    /// Of the subcommand with this name, which must exist.
    pub fn of(subcommand: &str) -> Self {
        let all = Args::command();
        let own = all.find_subcommand(subcommand).expect("the package names a subcommand");
        let flags = own.get_arguments().chain(all.get_arguments()).map(|arg| {
            (arg.get_long().unwrap_or(arg.get_id().as_str()).replace('-', "_"), arg.clone())
        });
        let flags = flags.filter(|(keyword, _)| !FORMS.contains(&&keyword[..])).collect();
        Self { subcommand: subcommand.into(), flags }
    }

    /// It takes a job whose steps the caller makes.
    pub fn balance() -> Self {
        let mut plan = Self::of("plan");
        let unused = [&Balancer::UNUSED[..], &["lengths", "trace"]].concat();
        plan.flags.retain(|(keyword, _)| !unused.contains(&&keyword[..]));
        plan
    }

    /// Does what the subcommand does before it prints. `notes` hears what is noted on the way, then or later.
    ///
    /// # Errors
    /// When the command would refuse.
    pub fn call(&self, values: Values, notes: mpsc::Sender<String>) -> Result<Answered, Refusal> {
        let (command, reader) = self.parsed(values, &[], notes)?;
        Ok(command.answered(&reader)?)
    }

    /// For [`Self::balance`]: the job, with lengths that stand for any.
    ///
    /// # Errors
    /// When the command would refuse.
    pub fn job(&self, values: Values, notes: mpsc::Sender<String>) -> Result<Scenario, Refusal> {
        let (Command::Plan { options, .. }, reader) =
            self.parsed(values, &["--lengths=chat"], notes)?
        else {
            unreachable!("only a plan has a job");
        };
        let scenario = options.scenario(&reader)?;
        options.idle_flags(&scenario.settings).into_iter().for_each(|words| reader.note(words));
        Ok(scenario)
    }

    fn parsed(
        &self,
        values: Values,
        fixed: &[&str],
        notes: mpsc::Sender<String>,
    ) -> Result<(Command, Reader), Refusal> {
        let mut flags = [&["flopsheet", &self.subcommand], fixed]
            .concat()
            .into_iter()
            .map(String::from)
            .collect::<Vec<_>>();
        let (mut positional, mut in_memory) = (vec!["--".to_owned()], BTreeMap::new());
        for (keyword, value) in values {
            let arg = self.flag(&keyword)?;
            let long = arg.get_long().map(|long| format!("--{long}"));
            let misfit = |problem: &str, advice| Error::of_input(&keyword, problem, advice).into();
            match (value, arg.get_action().takes_values()) {
                (Value::Switch(is_on), false) => flags.extend(long.filter(|_| is_on)),
                (Value::Switch(_), true) => {
                    let help = arg.get_help().map(|help| format!("{help}.")).unwrap_or_default();
                    return Err(misfit("It takes a value, not True or False.", help));
                }
                (Value::Items(_), false) => {
                    return Err(misfit("It takes no other value.", "Give True or False.".into()));
                }
                (Value::Items(items), true) => {
                    for item in items {
                        let word = match item {
                            Item::Word(word) => word,
                            Item::Contents(contents) => {
                                let name = format!("{IN_MEMORY}text {}", in_memory.len() + 1);
                                in_memory.insert(name.clone(), contents);
                                name
                            }
                        };
                        match &long {
                            Some(long) => flags.push(format!("{long}={word}")),
                            None => positional.push(word),
                        }
                    }
                }
            }
        }
        let mut matches = Args::command().try_get_matches_from([flags, positional].concat())?;
        let Args { command, reading, .. } = Args::from_arg_matches_mut(&mut matches)?;
        // Nobody may be listening any more.
        let mut reader =
            Reader::new(reading, Arc::new(move |words| drop(notes.send(words.into()))));
        reader.in_memory = in_memory;
        Ok((command, reader))
    }

    fn flag(&self, keyword: &str) -> Result<&Arg, Refusal> {
        let found = self.flags.iter().find(|(known, _)| known == keyword).map(|(_, arg)| arg);
        found.ok_or_else(|| match FORMS.contains(&keyword) {
            true => Refusal::of_a_form(keyword),
            false => Refusal::of_unknown(keyword, self.flags.iter().map(|(known, _)| &known[..])),
        })
    }
}
