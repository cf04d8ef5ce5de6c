//! The command's refusals, of keywords in place of flags.

use std::error::Error as _;

use clap::error::{ContextKind, ContextValue, ErrorKind};
use flopsheet_core::{Error, nearest, quoted};

/// Why a function gives no answer.
pub enum Refusal {
    /// A keyword is unknown, or one is missing.
    Signature(String),
    /// A value is wrong. Its `input` is the keyword.
    Value(Box<Error>),
}

impl Refusal {
    pub(super) fn of_unknown<'a>(keyword: &str, known: impl Iterator<Item = &'a str>) -> Self {
        let usual = match keyword {
            "world_size" | "num_replicas" => Some("ranks"),
            "batch_size" | "global_batch_size" => {
                Some("batch, the sequences of a step on all ranks")
            }
            "max_tokens" => Some("capacity"),
            _ => None,
        };
        let guess = usual
            .or_else(|| nearest(keyword, known))
            .map(|known| format!(" Did you mean {known}?"));
        Self::Signature(format!(
            "It has no keyword {}.{}",
            quoted(keyword),
            guess.unwrap_or_default()
        ))
    }

    pub(super) fn of_a_form(keyword: &str) -> Self {
        Self::Signature(format!(
            "It has no keyword {}. Its result is the JSON, and has link(), text() and markdown().",
            quoted(keyword)
        ))
    }
}

impl From<Error> for Refusal {
    fn from(mut refusal: Error) -> Self {
        refusal.advice += &crate::tokenizing_help(&refusal);
        refusal.input =
            keywords(&crate::place(&refusal)).into_iter().next().unwrap_or(refusal.input);
        Self::Value(Box::new(refusal))
    }
}

impl From<clap::Error> for Refusal {
    fn from(usage: clap::Error) -> Self {
        let said = |kind| match usage.get(kind) {
            Some(ContextValue::String(one)) => vec![one.clone()],
            Some(ContextValue::Strings(all)) => all.clone(),
            _ => Vec::new(),
        };
        let named =
            |kind| said(kind).iter().map(|one| keywords(one).join(" or ")).collect::<Vec<_>>();
        let (input, others) =
            (named(ContextKind::InvalidArg).join(", and "), named(ContextKind::PriorArg));
        let unfit = format!("It cannot be {}.", quoted(&said(ContextKind::InvalidValue).concat()));
        let (problem, advice) = match (usage.kind(), usage.source()) {
            (ErrorKind::MissingRequiredArgument, _) => {
                return Self::Signature(format!("It needs {input}."));
            }
            (ErrorKind::ArgumentConflict, _) if others == [input.clone()] => {
                ("It has several values.".into(), "Give one.".into())
            }
            (ErrorKind::ArgumentConflict, _) => (
                format!("It cannot be given with {}.", others.join(" or ")),
                "Leave one out.".into(),
            ),
            (_, Some(cause)) => match cause.downcast_ref::<Error>() {
                Some(refusal) => (refusal.problem.clone(), refusal.advice.clone()),
                None => (unfit, cause.to_string()),
            },
            (_, None) => match &said(ContextKind::ValidValue)[..] {
                [] => (unfit, "The command's help says what it takes.".into()),
                choices => (unfit, format!("Give one of {}.", choices.join(", "))),
            },
        };
        Self::Value(Box::new(Error::of_input(&input, problem, advice)))
    }
}

/// Those of the flags in some usage, such as `<--model <MODEL>|--cost <LINEAR,PAIR>>`.
fn keywords(usage: &str) -> Vec<String> {
    let flags = usage.split([' ', '<', '|', '>']).filter_map(|word| word.strip_prefix("--"));
    flags.map(|flag| flag.replace('-', "_")).collect()
}
