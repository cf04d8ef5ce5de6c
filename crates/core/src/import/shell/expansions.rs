//! What follows a `$`: a variable, arithmetic, or the output of the few commands that only compute.

use super::text::{Cursor, Letter, Text, joined, on_line, string};
use super::{Shell, conditions};
use crate::import::arithmetic;
use crate::import::stated::{UNSEEN, unseen};

impl Shell {
    /// Several texts only for all of an array.
    pub(super) fn expansion(&mut self, at: &mut Cursor) -> Vec<Text> {
        let (line, before) = (at.line(), at.0.len());
        let one = |text: &str| vec![on_line(text, line)];
        let values = self.deeper(|shell| {
            if at.eat("$((") {
                let sum = at.take_inside('(', ')');
                at.eat(")");
                one(&shell.calculated(sum))
            } else if at.eat("$(") {
                vec![shell.output(at.take_inside('(', ')'), line)]
            } else if at.eat("`") {
                vec![shell.output(at.take_inside('`', '`'), line)]
            } else if at.eat("${") {
                shell.parameter(Cursor(at.take_inside('{', '}')), line)
            } else if at.eat("$@") || at.eat("$*") {
                Vec::new()
            } else if at.eat("$#") {
                one("0")
            } else {
                at.take(1);
                match at.take_name() {
                    name if name.is_empty() => one("$"),
                    name => shell.variables.get(&name).map_or_else(
                        || one(&unset(&name)),
                        |all| all.iter().take(1).cloned().collect(),
                    ),
                }
            }
        });
        let Some(values) = values else {
            at.take(usize::MAX);
            return Vec::new();
        };
        let work = before - at.0.len() + values.iter().map(|value| value.len() + 1).sum::<usize>();
        if self.spend(work) { values } else { Vec::new() }
    }

    pub(super) fn calculated(&mut self, sum: &[Letter]) -> String {
        let sum = string(&self.expanded(sum)).replace('"', "");
        let value = |name: &str| self.variables.get(name)?.first().map(|value| string(value));
        let result = arithmetic::evaluate(&sum, &|name| value(name)?.trim().parse().ok());
        result.map(|number| number.to_string()).unwrap_or_else(|| {
            let mut names = sum
                .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
                .filter(|name| name.starts_with(char::is_alphabetic));
            let lacking = |name| {
                value(name)
                    .map_or(Some(unset(name)), |value| value.contains(UNSEEN).then_some(value))
            };
            match sum.split(UNSEEN).nth(1) {
                Some(hidden) => unseen(hidden),
                None => names
                    .find_map(lacking)
                    .unwrap_or_else(|| unseen("arithmetic that cannot be followed")),
            }
        })
    }

    /// The inside of `${…}`.
    fn parameter(&mut self, mut at: Cursor, line: u32) -> Vec<Text> {
        let one = |text: &str| vec![on_line(text, line)];
        let (is_counted, name) = (at.eat("#"), at.take_name());
        let index = at.eat("[").then(|| at.take_inside('[', ']'));
        let is_all = index.is_some_and(|index| ["@", "*"].contains(&&*string(index)));
        let place = index.map_or(Some(0), |index| self.calculated(index).parse().ok());
        let values = self.variables.get(&name).and_then(|all| {
            if is_all { Some(all.clone()) } else { Some(vec![all.get(place?)?.clone()]) }
        });
        let text = values.as_deref().map(|values| string(&joined(values)));
        let wants_text = at.eat(":");
        let is_set = text.as_ref().is_some_and(|text| !(wants_text && text.is_empty()));
        let sign = at.take(1).first().map(|letter| letter.c);
        let operand = |shell: &mut Self| {
            let mut value = shell.expanded(at.0);
            value.retain(|letter| !"\"'".contains(letter.c));
            value
        };
        match (sign, values, text) {
            // The script is taken to be run with no arguments.
            (None, ..) | (Some('@' | '*'), ..) if name.is_empty() => Vec::new(),
            (Some('-' | '='), ..) if !is_set => {
                let value = operand(self);
                if sign == Some('=') {
                    self.assign(&name, vec![value.clone()]);
                }
                vec![value]
            }
            (Some('+'), ..) => Vec::from_iter(is_set.then(|| operand(self))),
            (None, Some(values), _) if is_counted && is_all => one(&values.len().to_string()),
            (None | Some('-' | '=' | '?'), Some(values), _) if !is_counted => values,
            (Some(sign), _, Some(text)) if !wants_text && !text.contains(UNSEEN) => {
                let edited = conditions::edited(&text, sign, &string(&operand(self)));
                one(&edited.unwrap_or_else(|| {
                    unseen(&format!("a form of ${name} that cannot be followed"))
                }))
            }
            (None, None, _) if is_all && !is_counted => Vec::new(),
            _ => one(&unset(&name)),
        }
    }

    /// Of `$(…)`. Nothing is run: only `echo`, `cat`, `expr` and `bc` are understood.
    fn output(&mut self, script: &[Letter], line: u32) -> Text {
        let (commands, documents) = (self.script.commands.len(), self.script.documents.len());
        self.run(script);
        let words: Vec<Vec<Text>> =
            self.script.commands.drain(commands..).map(|command| command.words).collect();
        let mut document = self.script.documents.split_off(documents);
        let names: Vec<String> = words.iter().map(|words| string(&words[0])).collect();
        let arguments = words.first().map_or(Vec::new(), |words| joined(&words[1..]));
        match &names.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["echo"] => arguments,
            ["cat"] if document.len() == 1 => document.remove(0),
            ["expr"] | ["echo", "bc"] => on_line(&self.calculated(&arguments), line),
            _ => on_line(&unseen("the output of a command"), line),
        }
    }
}

fn unset(name: &str) -> String {
    unseen(&format!("${}, which has no value", name.chars().take(60).collect::<String>()))
}

/// The name of the variable that was never set, if `word` is nothing else.
pub(in crate::import) fn unset_name(word: &str) -> Option<&str> {
    let (name, _) = word.strip_prefix(UNSEEN)?.strip_prefix('$')?.split_once(',')?;
    (unset(name) == word).then_some(name)
}
