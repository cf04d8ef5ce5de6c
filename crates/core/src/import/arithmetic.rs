//! Whole-number arithmetic, as the shell's `$((…))` has it.

use crate::limits;

/// From the loosest to the tightest. Where one sign starts another, the longer comes first.
const LEVELS: [&[&str]; 7] = [
    &["||"],
    &["&&"],
    &["==", "!="],
    &["<=", ">=", "<", ">"],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

/// None if `text` is no such sum, overflows, or names something that `variable` does not know.
pub(super) fn evaluate(text: &str, variable: &dyn Fn(&str) -> Option<i64>) -> Option<i64> {
    let mut parser = Parser { rest: text, variable, depth: 0 };
    parser.choice().filter(|_| parser.rest.trim().is_empty())
}

struct Parser<'a> {
    rest: &'a str,
    variable: &'a dyn Fn(&str) -> Option<i64>,
    depth: usize,
}

impl Parser<'_> {
    fn choice(&mut self) -> Option<i64> {
        let condition = self.binary(0)?;
        if !self.eat("?") {
            return Some(condition);
        }
        let yes = self.deeper(Self::choice).filter(|_| self.eat(":"))?;
        self.deeper(Self::choice).map(|no| if condition != 0 { yes } else { no })
    }

    fn binary(&mut self, level: usize) -> Option<i64> {
        let Some(signs) = LEVELS.get(level) else { return self.power() };
        let mut left = self.binary(level + 1)?;
        while let Some(&sign) = signs.iter().find(|sign| self.eat(sign)) {
            let right = self.binary(level + 1)?;
            left = match sign {
                "||" => (left != 0 || right != 0).into(),
                "&&" => (left != 0 && right != 0).into(),
                "<<" => left.checked_mul(2i64.checked_pow(right.try_into().ok()?)?)?,
                ">>" => left.checked_shr(right.try_into().ok()?)?,
                "+" => left.checked_add(right)?,
                "-" => left.checked_sub(right)?,
                "*" => left.checked_mul(right)?,
                "/" => left.checked_div(right)?,
                "%" => left.checked_rem(right)?,
                _ => compare(left, sign, right)?.into(),
            };
        }
        Some(left)
    }

    fn power(&mut self) -> Option<i64> {
        let base = self.operand()?;
        if self.eat("**") {
            base.checked_pow(self.deeper(Self::power)?.try_into().ok()?)
        } else {
            Some(base)
        }
    }

    fn operand(&mut self) -> Option<i64> {
        if self.eat("(") {
            return self.deeper(Self::choice).filter(|_| self.eat(")"));
        }
        if self.eat("-") {
            return self.deeper(Self::operand)?.checked_neg();
        }
        let word;
        (word, self.rest) = self.rest.split_at(
            self.rest
                .find(|c: char| !c.is_ascii_alphanumeric() && c != '_')
                .unwrap_or(self.rest.len()),
        );
        word.parse().ok().or_else(|| (self.variable)(word))
    }

    fn deeper(&mut self, read: fn(&mut Self) -> Option<i64>) -> Option<i64> {
        self.depth += 1;
        let value = (self.depth < limits::NESTING).then(|| read(self)).flatten();
        self.depth -= 1;
        value
    }

    fn eat(&mut self, sign: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(sign).map(|rest| self.rest = rest).is_some()
    }
}

/// By a sign, or by one of `test`'s flags.
pub(super) fn compare(left: i64, sign: &str, right: i64) -> Option<bool> {
    Some(match sign {
        "==" | "-eq" => left == right,
        "!=" | "-ne" => left != right,
        "<" | "-lt" => left < right,
        "<=" | "-le" => left <= right,
        ">" | "-gt" => left > right,
        ">=" | "-ge" => left >= right,
        _ => return None,
    })
}
