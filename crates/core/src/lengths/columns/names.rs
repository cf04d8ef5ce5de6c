//! What a column's name says that it holds.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::lengths) enum Meaning {
    Length,
    /// A length that other columns are parts of.
    Total,
    Prompt,
    Response,
    /// A list of a sequence's token ids.
    Ids,
    /// A list with a 1 for each real token.
    Mask,
    Offsets,
    Count,
    Prefix,
    Diffusion,
    ImageRuns,
    /// The user's own cost of a sequence.
    Cost,
    /// A bucket's ends.
    From,
    To,
    Average,
    /// A part of all sequences, in place of their count.
    Share,
    /// A size, but not in tokens.
    OtherUnit,
    /// An id or a row number.
    Label,
    Unknown,
}

/// Whole names, with their words joined.
const EXACTLY: &[(Meaning, &[&str])] = &[
    (Meaning::Prefix, &["p", "prefix", "prefixtokens"]),
    (Meaning::Diffusion, &["d", "diffusion", "diffusiontokens"]),
    (Meaning::ImageRuns, &["runs", "imageruns", "condimagetokenlengths"]),
    (Meaning::Cost, &["cost", "costs"]),
    (Meaning::Ids, &["inputids", "tokenids", "ids", "inputtokenids"]),
    (Meaning::Mask, &["attentionmask", "attnmask", "mask"]),
    (
        Meaning::Label,
        &["", "sample", "sequence", "seq", "row", "example", "doc", "document", "no", "item"],
    ),
];

const SIZES: &[&str] = &["len", "length", "token", "tok", "seqlen", "ntoken", "numtoken", "ids"];
const COUNTS: &[&str] = &["count", "cnt", "freq", "frequency", "occurrence", "n"];
const COUNTED: &[&str] = &[
    "sample", "sequence", "seq", "example", "row", "doc", "document", "item", "record", "request",
];

impl Meaning {
    pub(in crate::lengths) fn of(name: &str) -> Self {
        let words = words(name);
        let whole = words.concat();
        if let Some(&(meaning, _)) =
            EXACTLY.iter().find(|(_, names)| names.contains(&whole.as_str()))
        {
            return meaning;
        }
        let is = |word: &str, any: &[&str]| {
            any.contains(&word) || word.strip_suffix('s').is_some_and(|one| any.contains(&one))
        };
        let has = |any: &[&str]| words.iter().any(|word| is(word, any));
        let only =
            |lists: &[&[&str]]| words.iter().all(|word| lists.iter().any(|any| is(word, any)));
        let is_sized = has(SIZES);
        if words.len() > 2 && words[1] == "in" && is(&words[2], &["token"]) {
            return Self::of(&words[0]);
        }
        let about_a_bucket = ["bin", "bucket", "range", "edge", "bound"];
        let (from, to) = (
            ["from", "min", "lo", "low", "lower", "start", "left"],
            ["to", "max", "hi", "high", "upper", "end", "right"],
        );
        match () {
            () if whole.starts_with("countof") => Self::Count,
            () if has(&["mean", "avg", "average", "std", "median", "per"]) => Self::Average,
            () if has(&["char", "character", "byte", "word", "ms", "second"]) => Self::OtherUnit,
            () if only(&[&[
                "percent",
                "percentage",
                "pct",
                "share",
                "proportion",
                "fraction",
                "probability",
                "percentile",
                "quantile",
            ]]) =>
            {
                Self::Share
            }
            () if has(&["mask", "percent", "share", "ratio"]) => Self::Unknown,
            () if has(&["cu", "offset", "cumsum"]) => Self::Offsets,
            () if has(&from) && only(&[&from, &about_a_bucket, SIZES]) => Self::From,
            () if has(&to) && only(&[&to, &about_a_bucket, SIZES]) => Self::To,
            () if has(&["max", "min", "cumulative", "cached", "padded", "reasoning"]) => {
                Self::Unknown
            }
            () if only(&[COUNTS, COUNTED, &["num", "number", "of", "total"]])
                && (has(COUNTS)
                    || words.iter().any(|word| {
                        word.strip_suffix('s').is_some_and(|one| COUNTED.contains(&one))
                    })) =>
            {
                Self::Count
            }
            () if !is_sized && words.len() > 1 || words.iter().any(|word| word == "id") => {
                unsized_meaning(&has)
            }
            () if has(&[
                "response",
                "completion",
                "output",
                "generated",
                "generation",
                "gen",
                "out",
                "tgt",
                "osl",
                "answer",
            ]) =>
            {
                Self::Response
            }
            () if has(&["prompt", "input", "in", "src", "isl", "context", "query", "question"]) => {
                Self::Prompt
            }
            () if is_sized && has(&["total", "full"]) => Self::Total,
            () if words.iter().any(|word| word == "ids") => Self::Unknown,
            () if is_sized => Self::Length,
            () => unsized_meaning(&has),
        }
    }

    /// Whether a row that has a column of this name is a header, whatever stands above it.
    pub(in crate::lengths) fn marks_a_header(self) -> bool {
        !matches!(
            self,
            Self::Unknown
                | Self::Cost
                | Self::Label
                | Self::OtherUnit
                | Self::Average
                | Self::From
                | Self::To
        )
    }
}

fn unsized_meaning(has: &dyn Fn(&[&str]) -> bool) -> Meaning {
    if has(&["id", "idx", "index", "uid", "step", "unnamed", "time", "timestamp"]) {
        Meaning::Label
    } else {
        Meaning::Unknown
    }
}

/// In lower case, split at punctuation and at the capitals of `ContextTokens`.
fn words(name: &str) -> Vec<String> {
    let (mut words, mut after_lower) = (vec![String::new()], false);
    for c in name.chars().take(200) {
        if !c.is_alphanumeric() || (after_lower && c.is_ascii_uppercase()) {
            words.push(String::new());
        }
        after_lower = c.is_ascii_lowercase();
        if let Some(word) = words.last_mut().filter(|_| c.is_alphanumeric()) {
            word.push(c.to_ascii_lowercase());
        }
    }
    words.retain(|word| !word.is_empty());
    words
}

#[cfg(test)]
mod tests {
    use super::Meaning::{self, *};

    #[test]
    fn names_are_read_by_their_words() {
        for (meaning, names) in [
            (
                Length,
                &[
                    "length",
                    "Sequence Length",
                    "seq_lens",
                    "n_tokens",
                    "token_count",
                    "Length (tokens)",
                    "length in tokens",
                ][..],
            ),
            (Total, &["total_tokens", "usage.total_tokens", "total_len"]),
            (
                Prompt,
                &["prompt_len", "ContextTokens", "input_length", "prompt_token_ids", "prompt"],
            ),
            (Response, &["completion_tokens", "GeneratedTokens", "response_length"]),
            (Count, &["count", "Samples", "num_sequences", "Number of examples", "N"]),
            (Label, &["sample_id", "Unnamed: 0", "Step", "", "token_id"]),
            (Average, &["run-7 - response_length/mean", "tokens_per_second"]),
            (
                Unknown,
                &["turns", "num_turns", "reward", "loss_mask", "max_new_tokens", "position_ids"],
            ),
            (OtherUnit, &["num_chars", "length_bytes"]),
            (Offsets, &["cu_seqlens", "offsets"]),
        ] {
            for name in names {
                assert_eq!(Meaning::of(name), meaning, "{name}");
            }
        }
    }
}
