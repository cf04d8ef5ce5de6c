//! Flags, made from the declarations of the inputs.

use std::marker::PhantomData;

use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use flopsheet_core::Result;
use flopsheet_core::input::{InputState, Inputs, Texts, ValueKind};

/// The help lists no more values of a flag than this.
const MOST_LISTED: usize = 16;

/// The inputs that a subcommand takes as flags.
pub(crate) trait FlagSet: 'static {
    type Target: Inputs;

    /// Whether an input that has no default must be given.
    const REQUIRES: bool = true;

    /// With every default.
    fn blank() -> Self::Target;

    fn takes(_: &InputState) -> bool {
        true
    }
}

/// What was typed after the flags of `S`.
pub(crate) struct Flags<S> {
    given: Texts,
    set: PhantomData<fn() -> S>,
}

impl<S: FlagSet> Flags<S> {
    pub(crate) fn has(&self, id: &str) -> bool {
        self.given.contains_key(id)
    }

    /// Any input that was not given is at its default.
    pub(crate) fn value(&self) -> Result<S::Target> {
        let mut texts = S::blank().texts();
        texts.extend(self.given.clone());
        S::blank().with(&texts)
    }

    /// The flag of the input with this id, dashes included.
    pub(crate) fn name_of(id: &str) -> Option<String> {
        Some(format!("--{}", Self::inputs().find(|state| state.id == id)?.declared.flag()?))
    }

    fn inputs() -> impl Iterator<Item = InputState> {
        S::blank().all_states().into_iter().filter(|state| {
            state.scope.is_empty() && state.declared.flag().is_some() && S::takes(state)
        })
    }

    fn arg(state: InputState) -> Arg {
        let InputState { id, declared, kind, .. } = &state;
        let is_required = declared.is_required && S::REQUIRES;
        let arg = Arg::new(id.clone())
            .long(declared.flag().unwrap_or_default())
            .help(help(&state))
            .help_heading(declared.group.title());
        let arg = match kind.is_list {
            true => arg.value_name("LIST").value_delimiter(',').action(ArgAction::Append),
            false => arg.value_name(value_name(&state)).required(is_required),
        };
        match &kind.value {
            ValueKind::Switch => arg.value_name(None).action(ArgAction::SetTrue),
            ValueKind::Choice(options) if options.len() <= MOST_LISTED => {
                arg.value_parser(PossibleValuesParser::new(
                    options.iter().map(|one| PossibleValue::new(one.id).help(one.meaning)),
                ))
            }
            _ => arg.value_parser(move |text: &str| {
                S::blank()
                    .with(&Texts::from([(state.id.clone(), text.into())]))
                    .map(|_| text.to_owned())
            }),
        }
    }
}

fn help(InputState { declared, kind, default, .. }: &InputState) -> String {
    let words = declared.help.trim_end_matches('.');
    match &default[..] {
        _ if declared.is_required || kind.value == ValueKind::Switch || default.is_empty() => {
            words.into()
        }
        default => format!("{words} [default: {}]", default.replace(' ', ",")),
    }
}

fn value_name(InputState { declared, kind, .. }: &InputState) -> &'static str {
    match kind.value {
        ValueKind::Whole if declared.unit == "tokens" => "TOKENS",
        ValueKind::Whole => "N",
        ValueKind::Real if declared.unit.starts_with('%') => "PERCENT",
        ValueKind::Real => "X",
        ValueKind::Choice(_) => "ID",
        ValueKind::Switch | ValueKind::Text { .. } => "TEXT",
    }
}

impl<S: FlagSet> Args for Flags<S> {
    fn augment_args(command: Command) -> Command {
        command.args(Self::inputs().map(Self::arg))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<S: FlagSet> FromArgMatches for Flags<S> {
    fn from_arg_matches(matches: &ArgMatches) -> clap::error::Result<Self> {
        let given = |InputState { id, kind, .. }| {
            let text = match kind.value {
                ValueKind::Switch => matches.get_flag(&id).then(|| true.to_string())?,
                _ => matches.get_many::<String>(&id)?.cloned().collect::<Vec<_>>().join(" "),
            };
            Some((id, text))
        };
        Ok(Self { given: Self::inputs().filter_map(given).collect(), set: PhantomData })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> clap::error::Result<()> {
        self.given.extend(Self::from_arg_matches(matches)?.given);
        Ok(())
    }
}
