//! The keyword arguments that a Python script gives to a trainer's classes. Nothing is run.

use std::collections::BTreeMap;

use super::arithmetic;
use super::log::Line;
use super::stated::{Stated, UNSEEN, unseen};
use super::value::Value;

/// How the names of the calls whose keywords are settings end.
const CALLS: [&str; 5] = ["Config", "Arguments", "Trainer", "get_peft_model", "add_adapter"];

#[derive(PartialEq)]
enum Token {
    /// A name, dotted or not, or a number.
    Word(String),
    Text(String),
    /// A line's end is one too.
    Sign(char),
}

pub(super) fn is_python(lines: &[Line]) -> bool {
    let imports = |line: &str| line.starts_with("from ") && line.contains(" import ");
    let calls = |line: &str| {
        ["SFTConfig(", "TrainingArguments("].iter().any(|call| {
            line.split_once(call).is_some_and(|(before, _)| before.trim_end().ends_with('='))
        })
    };
    lines.iter().any(|line| imports(&line.text) || calls(&line.text))
}

/// Each call of a trainer's class also states `python.<its name>`.
pub(super) fn read(lines: &[Line]) -> Stated {
    let (tokens, places): (Vec<Token>, Vec<&Line>) = tokens(lines).into_iter().unzip();
    let (mut stated, mut variables, mut calls) =
        (Stated::default(), BTreeMap::new(), Vec::<&str>::new());
    for (place, line) in places.iter().enumerate() {
        let call = calls.last().copied().unwrap_or_default();
        let is_a_trainers = |call: &str| {
            CALLS.iter().any(|ending| call.ends_with(ending)) && !call.ends_with("GenerationConfig")
        };
        let mut state = |name: &str, text: &str| stated.insert(name, text, line.file, line.number);
        match (&tokens[place..], place.checked_sub(1).map(|before| &tokens[before])) {
            ([Token::Sign('('), arguments @ ..], Some(Token::Word(name))) => {
                calls.push(name);
                if is_a_trainers(name) {
                    state(
                        &format!("python.{}", name.rsplit('.').next().unwrap_or_default()),
                        "true",
                    );
                } else if name.ends_with(".from_pretrained")
                    && name.contains("Model")
                    && arguments.get(1) != Some(&Token::Sign('='))
                {
                    state("model_name_or_path", &value(arguments, &variables));
                }
            }
            ([Token::Sign('(' | '[' | '{'), ..], _) => calls.push(""),
            ([Token::Sign(')' | ']' | '}'), ..], _) => drop(calls.pop()),
            ([Token::Sign('*'), Token::Sign('*'), ..], Some(Token::Sign('(' | ',' | '\n')))
                if is_a_trainers(call) =>
            {
                stated.without_defaults = Some(Value::Unknown(format!(
                    "line {} passes on settings that are not shown",
                    line.number
                )));
            }
            ([Token::Word(name), Token::Sign('='), rest @ ..], _)
                if rest.first() != Some(&Token::Sign('=')) =>
            {
                let value = value(rest, &variables);
                match name.rsplit_once('.') {
                    Some((_, attribute)) if calls.is_empty() => state(attribute, &value),
                    _ if calls.is_empty() => drop(variables.insert(name.as_str(), value)),
                    _ if call.ends_with("LoraConfig") => state(&format!("lora_{name}"), &value),
                    // A model that is an object was named where it was loaded.
                    _ if name == "model" && value.contains(UNSEEN) => {}
                    _ if is_a_trainers(call) || name == "load_in_4bit" => state(name, &value),
                    _ => {}
                }
            }
            _ => {}
        }
    }
    stated
}

/// That of the expression at the start of `tokens`.
fn value(tokens: &[Token], variables: &BTreeMap<&str, String>) -> String {
    let mut level = 0;
    let is_within = |token: &&Token| {
        level += i32::from(matches!(token, Token::Sign('(' | '[' | '{')))
            - i32::from(matches!(token, Token::Sign(')' | ']' | '}')));
        level > 0 || level == 0 && !matches!(token, Token::Sign(',' | '\n' | ';'))
    };
    let tokens: Vec<&Token> = tokens.iter().take(200).take_while(is_within).collect();
    let texts = || {
        tokens.iter().filter_map(|token| {
            if let Token::Text(text) = token { Some(text.as_str()) } else { None }
        })
    };
    let piece = |token: &&Token| match token {
        Token::Word(word) if word.starts_with(|c: char| c.is_ascii_digit()) => {
            word.replace('_', "")
        }
        Token::Word(word) => word.clone(),
        Token::Text(_) => "\"".into(),
        Token::Sign(sign) => sign.to_string(),
    };
    let sum = tokens.iter().map(piece).collect::<String>().replace("//", "/");
    let known = match tokens[..] {
        [Token::Text(text)] => Some(text.clone()),
        [Token::Word(word)] if ["True", "False", "None"].contains(&word.as_str()) => {
            Some(word.clone())
        }
        [Token::Word(word)] if variables.contains_key(word.as_str()) => {
            variables.get(word.as_str()).cloned()
        }
        [Token::Sign('['), ..] if texts().next().is_some() => {
            Some(texts().collect::<Vec<_>>().join(","))
        }
        _ => arithmetic::evaluate(&sum, &|name| variables.get(name)?.parse().ok())
            .map(|number| number.to_string()),
    };
    known.unwrap_or_else(|| unseen("code that is not run"))
}

fn tokens(lines: &[Line]) -> Vec<(Token, &Line)> {
    let (mut tokens, mut docstring) = (Vec::new(), None);
    for line in lines {
        let mut rest = line.text.as_str();
        loop {
            if let Some(quotes) = docstring {
                let Some((_, after)) = rest.split_once(quotes) else { break };
                (rest, docstring) = (after, None);
            }
            rest = rest.trim_start();
            let Some(c) = rest.chars().next().filter(|&c| c != '#') else { break };
            let word_end = rest
                .find(|c: char| !c.is_alphanumeric() && !"_.".contains(c))
                .unwrap_or(rest.len());
            docstring = ["\"\"\"", "'''"].into_iter().find(|quotes| rest.starts_with(quotes));
            let (token, length) =
                match rest[c.len_utf8()..].split_once(c).filter(|_| "\"'".contains(c)) {
                    _ if docstring.is_some() => (Token::Sign('"'), 3),
                    Some((text, _)) => (Token::Text(text.into()), text.len() + 2),
                    None if word_end > 0 => (Token::Word(rest[..word_end].into()), word_end),
                    None => (Token::Sign(c), c.len_utf8()),
                };
            tokens.push((token, line));
            rest = &rest[length..];
        }
        tokens.push((Token::Sign('\n'), line));
    }
    tokens
}
