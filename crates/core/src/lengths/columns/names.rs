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
    /// The tokens of all the steps so far.
    RunningTotal,
    /// A part of all sequences, in place of their count.
    Share,
    /// A size, but not in tokens.
    OtherUnit,
    /// An id or a row number.
    Label,
    /// The number of a step, or of a rank.
    Step,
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

/// In Chinese, Japanese, Korean and a few other languages. Where one holds another, it comes first.
const TRANSLATIONS: &[(&str, &[&str])] = &[
    (
        "char",
        &[
            "字符",
            "字元",
            "文字",
            "字数",
            "字數",
            "글자",
            "문자",
            "aractères",
            "имвол",
            "Zeichen",
            "zeichen",
        ],
    ),
    ("byte", &["字节", "バイト"]),
    ("word", &["单词", "词数", "単語"]),
    ("mean", &["平均", "평균"]),
    ("token", &["词元", "令牌", "トークン", "토큰"]),
    ("length", &["长度", "長度", "長さ", "길이"]),
    ("prompt", &["提示词", "提示", "输入", "入力"]),
    ("response", &["回复", "回答", "输出", "出力"]),
    ("sequence", &["序列", "样本"]),
    ("count", &["数量", "个数", "频数", "条数", "件数", "数"]),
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
            () if has(&["mean", "avg", "average", "std", "median"]) => Self::Average,
            // Each row of a table is one example, or one kind of example.
            () if matches!(&words[..], [.., per, one] if per == "per" && (is(one, COUNTED) || is(one, &["conversation", "dialogue", "prompt"]))) => {
                Self::of(&words[..words.len() - 2].join(" "))
            }
            () if has(&["per"]) => Self::Average,
            () if has(&["token"])
                && has(&["seen", "consumed", "cumulative", "processed", "trained"]) =>
            {
                Self::RunningTotal
            }
            () if has(&["char", "character", "caractere", "byte", "word", "ms", "second"]) => {
                Self::OtherUnit
            }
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

    /// Whether it is the length of a sequence, or of its prompt or its response.
    pub(in crate::lengths) fn is_a_length(self) -> bool {
        matches!(self, Self::Length | Self::Total | Self::Prompt | Self::Response)
    }

    /// Whether a row that has a column of this name is a header, whatever stands above it.
    pub(in crate::lengths) fn marks_a_header(self) -> bool {
        !matches!(
            self,
            Self::Unknown
                | Self::Cost
                | Self::Label
                | Self::Step
                | Self::OtherUnit
                | Self::Average
                | Self::From
                | Self::To
        )
    }
}

fn unsized_meaning(has: &dyn Fn(&[&str]) -> bool) -> Meaning {
    if has(&["step", "iter", "iteration", "epoch", "rank"]) {
        Meaning::Step
    } else if has(&["id", "idx", "index", "uid", "unnamed", "time", "timestamp"]) {
        Meaning::Label
    } else {
        Meaning::Unknown
    }
}

/// Whether `word` is one of `any`, or its plural.
fn is(word: &str, any: &[&str]) -> bool {
    any.contains(&word) || word.strip_suffix('s').is_some_and(|one| any.contains(&one))
}

pub(super) fn has_word(name: &str, any: &[&str]) -> bool {
    words(name).iter().any(|word| is(word, any))
}

/// Whether the name speaks of tokens or of a length.
pub(in crate::lengths) fn is_sized(name: &str) -> bool {
    has_word(name, SIZES)
}

/// Whether it is a length with no word that says of what, as `seq_len` is and `tool_tokens` is not.
pub(super) fn is_plain(name: &str) -> bool {
    let plain = [
        SIZES,
        COUNTS,
        COUNTED,
        &["num", "number", "of", "in", "per", "total", "full", "all", "usage"],
    ];
    words(name).iter().all(|word| plain.iter().any(|any| is(word, any)))
}

/// Whether a list under this name holds lengths, and not one sequence's tokens.
pub(super) fn lists_lengths(name: &str) -> bool {
    has_word(name, &["len", "length", "seqlen", "count", "num", "n", "ntoken", "size"])
        && !has_word(name, &["ids", "mask"])
}

/// In lower case, split at punctuation and at the capitals of `ContextTokens`.
fn words(name: &str) -> Vec<String> {
    let (mut words, mut after_lower) = (vec![String::new()], false);
    let mut name: String = name.chars().take(200).collect();
    if !name.is_ascii() || name.contains("eichen") {
        for (english, others) in TRANSLATIONS {
            name = others
                .iter()
                .fold(name, |name, other| name.replace(other, &format!(" {english} ")));
        }
    }
    for c in name.chars() {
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
                    "Tokens per example",
                    "长度",
                    "token数",
                ][..],
            ),
            (Total, &["total_tokens", "usage.total_tokens", "total_len"]),
            (
                Prompt,
                &["prompt_len", "ContextTokens", "input_length", "prompt_token_ids", "prompt"],
            ),
            (Response, &["completion_tokens", "GeneratedTokens", "response_length"]),
            (Count, &["count", "Samples", "num_sequences", "Number of examples", "N"]),
            (Label, &["sample_id", "Unnamed: 0", "", "token_id"]),
            (Step, &["Step", "global_step", "rank"]),
            (RunningTotal, &["num_input_tokens_seen", "consumed tokens"]),
            (Average, &["run-7 - response_length/mean", "tokens_per_second"]),
            (
                Unknown,
                &["turns", "num_turns", "reward", "loss_mask", "max_new_tokens", "position_ids"],
            ),
            (
                OtherUnit,
                &["num_chars", "length_bytes", "字符长度", "文字数", "characters per example"],
            ),
            (Offsets, &["cu_seqlens", "offsets"]),
        ] {
            for name in names {
                assert_eq!(Meaning::of(name), meaning, "{name}");
            }
        }
    }
}
