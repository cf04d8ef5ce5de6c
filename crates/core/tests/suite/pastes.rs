//! Lengths as notebooks, spreadsheets and dashboards give them.

use std::collections::BTreeMap;
use std::io::Read;

use flopsheet_core::display::grouped;
use flopsheet_core::{Lengths, Model, Saved, Scenario, Settings};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{lengths, listed};

fn joined<T>(items: &[T], between: &str, write: impl Fn(usize, &T) -> String) -> String {
    items
        .iter()
        .enumerate()
        .map(|(index, item)| write(index, item))
        .collect::<Vec<_>>()
        .join(between)
}

/// Every way to write `list`, which has a length below 1,000 and at least five in all.
fn writings(list: &[u32]) -> Vec<String> {
    let each = |between: &str, write: &dyn Fn(usize, u32) -> String| {
        joined(list, between, |index, &n| write(index, n))
    };
    let plain = |between: &str| each(between, &|_, n| n.to_string());
    let wrapped = |comma: &str| {
        joined(&list.chunks(12).collect::<Vec<_>>(), &format!("{comma}\n "), |_, row| {
            joined(row, &format!("{comma} "), |_, n| format!("{n:>5}"))
        })
    };
    let offsets: Vec<u32> = [0]
        .into_iter()
        .chain(list.iter().scan(0, |sum, n| {
            Some({
                *sum += n;
                *sum
            })
        }))
        .collect();
    let total = grouped(list.iter().sum::<u32>());
    let mut all = vec![
        plain("\n"),
        plain(", "),
        plain(" "),
        format!("lengths = {list:?}"),
        format!("seq_lens: {}", plain(", ")),
        format!("[2026-01-02 10:11:12,123] [INFO] lengths: {list:?}"),
        format!("Out[12]: array([{}], dtype=int32)", wrapped(",")),
        format!("[{}]", wrapped("")),
        format!("[rank0]: tensor([{}], device='cuda:0')", wrapped(",")),
        format!("Here they are:\n```python\n{list:?}\n```\nFrom run 7."),
        format!("[{}]", each(", ", &|_, n| format!("np.int64({n})"))),
        format!("cu_seqlens: tensor({offsets:?})"),
        format!("{offsets:?}"),
        format!("{{'id': {:?}, 'seq_len': {list:?}}}", vec![7; list.len()]),
        format!("[{}]", each(",", &|index, n| format!("{{\"id\": {index}, \"Length\": {n}}}"))),
        each("\n", &|index, n| {
            format!("{{\"id\": {index}, \"usage\": {{\"total_tokens\": {n}}}}}")
        }),
        each("\n", &|_, n| format!("{:e}", f64::from(n))),
        format!(
            "{}\nName: length, dtype: int64",
            each("\n", &|index, n| format!("{index:<5}{n:>7}"))
        ),
        format!(
            "   source  n_tokens\n{}\n\n[9 rows x 2 columns]",
            each("\n", &|index, n| format!("{index:<5}  web {n:>7}"))
        ),
        format!(
            "| id | Tokens |\n|---|--:|\n{}",
            each("\n", &|index, n| format!("| a{index} | {} |", grouped(n)))
        ),
    ];
    for mark in [",", ".", " ", "'", "\u{a0}"] {
        all.push(format!(
            "Mix 3, 2025\n\nTOKENS\n{}\nTotal: {total}",
            each("\n\n", &|_, n| grouped(n).replace(',', mark))
        ));
    }
    for separator in [",", ";", "\t"] {
        let rows =
            each("\n", &|index, n| format!("{index},\"a, b\",{n},0.5").replace(',', separator));
        all.push(format!(
            "Exported{separator}2026\n{}\n{rows}",
            ",note,Seq Len,reward".replace(',', separator)
        ));
    }
    all
}

fn histogram_writings(counts: &[(u32, u64)]) -> Vec<String> {
    let each = |between: &str, write: &dyn Fn(u32, u64) -> String| {
        joined(counts, between, |_, &(n, count)| write(n, count))
    };
    let total = grouped(counts.iter().map(|(_, count)| count).sum::<u64>());
    vec![
        format!("Counter({{{}}})", each(", ", &|n, count| format!("{n}: {count}"))),
        format!(
            "defaultdict(<class 'int'>, {{{}}})",
            each(",\n ", &|n, count| format!("np.int64({n}): {count}"))
        ),
        format!("{{{}}}", each(",", &|n, count| format!("\"{n}\":{count}"))),
        format!("[{}]", each(", ", &|n, count| format!("({n}, {count})"))),
        format!(
            "length\n{}\nName: count, dtype: int64",
            each("\n", &|n, count| format!("{n:<7}{count:>5}"))
        ),
        each("\n", &|n, count| format!("{count:>7} {n}")),
        each("\n", &|n, count| format!("{n}\t{count}")),
        each("\n", &|n, count| format!("{n}: {count}")),
        format!("        count\nlength\n{}", each("\n", &|n, count| format!("{n:<7}{count:>6}"))),
        format!("Sequence length  Count\n{}", each("\n", &|n, count| format!("{n:<17}{count}"))),
        format!(
            "Run 4\t\n\t\nSamples\tSequence length\n{}\nTotal\t{total}",
            each("\n", &|n, count| format!("{}\t{}", grouped(count), grouped(n)))
        ),
        format!(
            "LENGTH;FREQ\n{}",
            each("\n", &|n, count| format!("{};{}", grouped(n), grouped(count)).replace(',', "."))
        ),
    ]
}

/// `text` as each editor would save it.
fn savings(text: &str) -> [Vec<u8>; 5] {
    let windows = format!("\u{feff}{}\r\n", text.replace('\n', "\r\n"));
    let utf16 = |bytes: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(bytes).collect();
    [
        text.into(),
        format!("\n{text}\n\n").into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        windows.clone().into(),
    ]
}

fn npy(kind: &str, shape: &str, values: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': '{kind}', 'fortran_order': False, 'shape': {shape}, }}\n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), values]
        .concat()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 60,
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_list_reads_back_however_it_is_written(mut list in prop::collection::vec(prop_oneof![1..999u32, 1..200_000u32], 4..40), short in 1..999u32) {
        list.push(short);
        let expected = listed(&list);
        for text in writings(&list) {
            for bytes in savings(&text) {
                prop_assert_eq!(Lengths::read(&bytes[..]), Ok(expected.clone()), "{}", text);
            }
        }
        let shape = format!("({},)", list.len());
        for file in [
            npy("<i8", &shape, &list.iter().flat_map(|&n| i64::from(n).to_le_bytes()).collect::<Vec<_>>()),
            npy(">u4", &shape, &list.iter().flat_map(|n| n.to_be_bytes()).collect::<Vec<_>>()),
            npy("<f4", &shape, &list.iter().flat_map(|&n| (n as f32).to_le_bytes()).collect::<Vec<_>>()),
        ] {
            prop_assert_eq!(Lengths::read(&file[..]), Ok(expected.clone()));
        }
    }

    #[test]
    fn a_histogram_reads_back_in_any_row_order(
        counts in prop::collection::btree_map(5..50_000u32, 1..5000u64, 4..30)
            .prop_map(|mut counts: BTreeMap<_, _>| {
                // One count comes twice, which is what tells unlabelled columns apart.
                counts.extend([(3, 9), (4, 9)]);
                counts.into_iter().collect::<Vec<_>>()
            })
            .prop_shuffle(),
    ) {
        let expected = lengths(&format!("length,count\n{}", joined(&counts, "\n", |_, (n, count)| format!("{n},{count}"))));
        prop_assert_eq!(expected.report().tokens.get(), counts.iter().map(|&(n, count)| u128::from(n) * u128::from(count)).sum::<u128>());
        for text in histogram_writings(&counts) {
            for bytes in savings(&text) {
                prop_assert_eq!(Lengths::read(&bytes[..]), Ok(expected.clone()), "{}", text);
            }
        }
    }

    #[test]
    fn a_summary_is_honoured_and_its_range_holds_the_truth(mut list in prop::collection::vec(prop_oneof![9 => 1..2000u32, 1 => 1..60_000u32], 101)) {
        list.sort();
        let tokens: u32 = list.iter().sum();
        let text = format!(
            "count 101.0\nmean {:.6}\nstd 1.0\nmin {}\n25% {}\n50% {}\n99% {}\nmax {}\nName: length, dtype: float64",
            f64::from(tokens) / 101.0, list[0], list[25], list[50], list[99], list[100],
        );
        let report = lengths(&text).report();
        prop_assert_eq!((report.sequences, report.tokens.get(), report.exact), (101, tokens.into(), false));
        prop_assert_eq!([report.min, report.p50, report.p99, report.max], [list[0], list[50], list[99], list[100]]);

        let scenario = |lengths| Scenario::new(Model::from_cost(1, 1).unwrap(), lengths, Settings::new(60_000, 2));
        let [least, most] = scenario(lengths(&text)).extremes(0).unwrap().input_train_flops;
        prop_assert!((least..=most).contains(&scenario(listed(&list)).input_flops().unwrap().train_flops));
    }
}

/// How many of the sequences that `text` stands for are at most each of `ends` long.
fn up_to<const N: usize>(text: &str, ends: [u32; N]) -> [u64; N] {
    let scenario =
        Scenario::new(Model::from_cost(1, 0).unwrap(), lengths(text), Settings::new(1 << 20, 1));
    let all = scenario.step(0).unwrap().lengths.concat().concat();
    ends.map(|end| all.iter().filter(|&&length| length <= end).count() as u64)
}

#[test]
fn buckets_keep_their_counts_however_they_are_written() {
    for text in [
        "0-512 1200\n512-1k 500\n1k-4k 300",
        "Length,Count\n0-512,1200\n512-1024,500\n1024-4096,300",
        "| Tokens | n | Share |\n|--|--|--|\n| 1 – 512 | 1,200 | 60% |\n| 513 – 1,024 | 500 | 25% |\n| 1,025 – 4,096 | 300 | 15% |\n| Total | 2,000 | 100% |",
        "length\n(512, 1024]  500\n(0, 512]  1200\n(1024, 4096]  300\nName: count, dtype: int64",
        "1200 (60.00%) samples have length < 513.\n1700 (85.00%) samples have length < 1025.\n2000 (100.00%) samples have length < 4097.",
        "≤512: 60%\n513 to 1024: 25%\n1025-4096: 15%\nn = 2000",
        "range,tokens,count\n0-512,30000,1200\n512-1024,40000,500\n1024-4096,15000,300",
        "min_len,max_len,count\n1,512,1200\n513,1024,500\n1025,4096,300",
        "(array([1200., 500., 300.]), array([1., 513., 1025., 4096.]), <BarContainer object of 3 artists>)",
        "bin_start,bin_end,count\n0,512,1200\n512,1024,500\n1024,4096,300",
        "{'0-512': 1200, '512-1k': 500, '1k-4k': 300}",
        "(array([1200, 500, 300]), array([1., 512.5, 1024.5, 4096.]))",
        r#"{"_type": "histogram", "values": [1200, 500, 300], "bins": [1, 513, 1025, 4096]}"#,
    ] {
        for bytes in savings(text) {
            let report = Lengths::read(&bytes[..])
                .unwrap_or_else(|refusal| panic!("{text}: {refusal}"))
                .report();
            let range = [1200 + 500 * 513 + 300 * 1025u32, 1200 * 512 + 500 * 1024 + 300 * 4096]
                .map(Into::into);
            assert_eq!((report.exact, report.tokens_range), (false, Some(range)), "{text}");
        }
        assert_eq!(up_to(text, [512, 1024, 4096]), [1200, 1700, 2000], "{text}");
    }
}

#[test]
fn what_had_to_be_assumed_is_said() {
    let said = |text| lengths(text).report().read_as;
    assert!(
        said("0-1k 70%\n1k+ 30%")
            .contains("10,000 sequences assumed; the last assumed to end at 2,048")
    );
    assert!(said("p50=700, p90=2,500").contains("the longest assumed to be at most 5,000"));
    assert!(said("1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n55").contains("total of the others"));
}

#[test]
fn other_columns_and_closing_rows_are_not_taken_for_lengths() {
    for text in [
        "name,length\na,512\nb,1024\nc,300\nAverage,612",
        "name,length\na,512\nb,1024\nc,300\n,1836",
        "  512 a.txt\n 1024 b.txt\n  300 c.txt\n 1836 total",
        "length\n512\n1024\n300\nmean\t612\nmax\t1024",
        "length\tname\n512\ta\n1024\tb\n300\tc\n1836\tTotal",
        "512 1,024 300",
        "    length\n17     512\n4     1024\n93     300",
        ",0\n0,512\n1,1024\n2,300",
        " n_tokens \n----------\n      512\n     1024\n      300\n(3 rows)",
        ">>> lens[:3]\n[512, 1024, 300]",
        "cu_seqlens=tensor([0, 512, 1536, 1836], device='cuda:0'), max_seqlen=1024",
    ] {
        assert_eq!(Lengths::read(text.as_bytes()), Ok(listed(&[512, 1024, 300])), "{text}");
    }
    for text in [
        "length,count,total_tokens\n128,10,1280\n256,5,1280\n512,2,1024",
        "Row Labels\tCount of length\n128\t10\n256\t5\n512\t2\nGrand Total\t17",
        "length\n128    10\n256     5\n512     2\ndtype: int64",
        "length,count\n128,10\n256,5\n512,2\nAll,17",
    ] {
        assert_eq!(
            Lengths::read(text.as_bytes()),
            Ok(lengths("{128: 10, 256: 5, 512: 2}")),
            "{text}"
        );
    }
    let from_r =
        lengths("   Min. 1st Qu.  Median    Mean 3rd Qu.    Max. \n 10 300 700 900 1200 8000")
            .report();
    assert_eq!((from_r.p50, from_r.max, from_r.tokens.get()), (700, 8000, 9_000_000));
}

#[test]
fn a_pandas_footer_does_not_turn_counts_into_lengths() {
    let old_value_counts = "512  30\n77  20\n300  1\nName: length, dtype: int64";
    assert_eq!(lengths(old_value_counts).report().sequences, 51);
    let filtered = "3  700\n8  20\n9  300\n40  90\nName: length, dtype: int64";
    assert_eq!(lengths(filtered).report().tokens.get(), 1110);
    let filtered_or_sorted = "3  7\n8  2\n9  3\n40  2\nName: length, dtype: int64";
    assert!(!Lengths::read(filtered_or_sorted.as_bytes()).unwrap_err().alternatives.is_empty());
    assert_eq!(up_to("(11.999, 500.0]  5\n(500.0, 988.0]  7", [11, 500]), [0, 5]);
}

#[test]
fn dataset_statistics_give_the_token_column() {
    let column = |name, kind, mean| {
        let figures = format!(
            r#""min": 10, "max": 300, "mean": {mean}, "median": 50, "histogram": {{"hist": [90, 10], "bin_edges": [10, 155, 300]}}"#
        );
        format!(
            r#"{{"column_name": "{name}", "column_type": "{kind}", "column_statistics": {{{figures}}}}}"#
        )
    };
    let text = format!(
        r#"{{"num_examples": 100, "statistics": [{}, {}]}}"#,
        column("text", "string_text", 90.0),
        column("input_ids", "list", 71.25)
    );
    let report = lengths(&text).report();
    assert_eq!((report.tokens.get(), report.min, report.p50, report.max), (7125, 10, 50, 300));
    assert_eq!(up_to(&text, [154]), [90]);
}

#[test]
fn ids_are_counted_and_a_mask_wins() {
    for text in [
        "{\"input_ids\": [9, 8, 7]}\n{\"input_ids\": [5]}",
        "{\"input_ids\": [9, 8, 7, 0], \"attention_mask\": [1, 1, 1, 0]}\n{\"input_ids\": [5, 0, 0, 0], \"attention_mask\": [1, 0, 0, 0]}",
        "{'input_ids': tensor([[9, 8, 7], [5, 0, 0]]), 'attention_mask': tensor([[1, 1, 1], [1, 0, 0]])}",
        "id,input_ids\n1,\"[9, 8, 7]\"\n2,[5]",
    ] {
        assert_eq!(Lengths::read(text.as_bytes()), Ok(listed(&[3, 1])), "{text}");
    }
}

#[test]
fn prompts_stay_apart_from_responses_even_in_a_link() {
    for text in [
        "prompt_len,response_len\n100,900\n50,25",
        "TIMESTAMP,ContextTokens,GeneratedTokens\n2023-11-16 18:15:46,100,900\n2023-11-16 18:15:50,50,25",
        "{\"prompt_tokens\": 100, \"completion_tokens\": 900, \"total_tokens\": 1000}\n{\"prompt_tokens\": 50, \"completion_tokens\": 25, \"total_tokens\": 75}",
    ] {
        let scenario =
            Scenario::new(Model::from_cost(1, 0).unwrap(), lengths(text), Settings::new(1000, 1));
        let link =
            Saved::new(scenario.clone(), &scenario.step(0).unwrap().figures).to_fragment().unwrap();
        let report = Saved::open(link).unwrap().scenario.lengths.report();
        assert_eq!(
            (report.tokens.get(), report.prompt_tokens),
            (1075, Some(150u8.into())),
            "{text}"
        );
    }
}

#[test]
fn each_alternative_of_a_doubtful_paste_reads_as_it_says() {
    for (text, tokens) in [
        (
            "576 1408\n697 4\n40 30",
            &[576 * 1408 + 697 * 4 + 40 * 30, 576 * 1408 + 697 * 4 + 40 * 30, 2755, 1313, 1442][..],
        ),
        ("length,conversations\n128,10\n256,5\n512,2", &[896, 17, 3584]),
        ("1,500", &[1500, 501]),
        ("[[5, 6, 7], [8]]", &[4, 26]),
        ("512.000\n64.000", &[576_000, 576]),
        ("length,tokens\n10,20", &[10, 20]),
    ] {
        let offered = Lengths::read(text.as_bytes()).unwrap_err().alternatives;
        let read = offered
            .iter()
            .map(|one| Lengths::read_as(text.as_bytes(), &one.id).unwrap().report().tokens.get());
        assert_eq!(read.collect::<Vec<_>>(), tokens, "{text}");
    }
}

#[test]
fn another_column_can_be_picked() {
    let text = "id,length,turns\n1,500,3\n2,600,4";
    let tokens = |way: &str| {
        Lengths::read_as(text.as_bytes(), way).map(|lengths| lengths.report().tokens.get())
    };
    let offered: Vec<_> =
        lengths(text).report().alternatives.iter().map(|one| tokens(&one.id).unwrap()).collect();
    assert_eq!((offered, tokens("length=Turns")), (vec![1100, 7], Ok(7)));
    assert!(tokens("length=size").unwrap_err().problem.contains("no column"));
    assert!(tokens("sideways").unwrap_err().problem.contains("does not apply"));
}

#[test]
fn endless_input_is_refused_at_a_limit() {
    let problem = |start: &'static [u8], byte| {
        Lengths::read(start.chain(std::io::repeat(byte))).unwrap_err().problem
    };
    assert!(problem(b"length\n5\n", b'7').contains("64 MB"));
    assert!(problem(b"{\"length\": 5}\n{\"length\": 6}\n", b' ').contains("64 MB"));
    assert!(
        Lengths::read(&npy("<i8", "(50000002,)", &[])[..])
            .unwrap_err()
            .problem
            .contains("50 million")
    );
    assert!(Lengths::read("[".repeat(65).as_bytes()).unwrap_err().problem.contains("64 levels"));
}
