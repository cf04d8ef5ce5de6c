//! Writes the Python package's types of keywords from the flags, and checks that the kept ones are fresh.
//! `UPDATE_EXPECT=1 cargo test -p flopsheet` rewrites them.

use clap::Arg;
use expect_test::expect_file;
use flopsheet::keywords::Function;

/// The functions name these in their own signatures.
const POSITIONAL: [&str; 5] = ["model", "lengths", "files", "file", "saved"];

const HEAD: &str = r#"# Generated from the command's flags by crates/cli/tests/python_types.rs.
from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Any, Literal, Protocol, TypeAlias

from typing_extensions import Required, TypedDict

class _Config(Protocol):
    def to_json_string(self) -> str: ...

class _HasConfig(Protocol):
    @property
    def config(self) -> _Config: ...

Source: TypeAlias = str | bytes | PathLike[str] | Iterable[Any]
Lengths: TypeAlias = Source
Model: TypeAlias = str | bytes | PathLike[str] | Mapping[str, Any] | _Config | _HasConfig
"#;

fn type_of(keyword: &str, arg: &Arg) -> String {
    let ids: Vec<_> =
        arg.get_possible_values().iter().map(|one| format!("{:?}", one.get_name())).collect();
    let name = arg.get_value_names().map_or("", |names| &names[0]);
    let one = match name {
        _ if !arg.get_action().takes_values() => return "bool".into(),
        _ if ["timings", "input"].contains(&keyword) => "Source".into(),
        "LIST" => "str | Iterable[int | str]".into(),
        _ if !ids.is_empty() => format!("Literal[{}]", ids.join(", ")),
        "N" | "TOKENS" => "int | str".into(),
        "X" | "PERCENT" | "SECONDS" => "float | str".into(),
        "FILE" | "FOLDER" => "str | PathLike[str]".into(),
        _ if name.contains(',') || keyword == "custom_cost" => "str | Iterable[float]".into(),
        _ => "str".to_owned(),
    };
    if arg.is_required_set() { format!("Required[{one}]") } else { format!("{one} | None") }
}

fn keys(function: &Function) -> Vec<String> {
    let key = |(keyword, arg): &(String, Arg)| {
        let help = arg.get_help().map(ToString::to_string).unwrap_or_default();
        format!("    {keyword}: {}\n    \"\"\"{help}.\"\"\"\n", type_of(keyword, arg))
    };
    function
        .flags
        .iter()
        .filter(|(keyword, _)| !POSITIONAL.contains(&&keyword[..]))
        .map(key)
        .collect()
}

#[test]
fn the_packages_keywords_follow_from_the_flags() {
    let names = [
        "Lengths", "Model", "Flops", "Pack", "Count", "Import", "Run", "Mfu", "Tune", "Balance",
        "Plan", "Compare",
    ];
    let (mut text, mut earlier) = (HEAD.to_owned(), Vec::<(&str, Vec<String>)>::new());
    for name in names {
        let own = keys(&if name == "Balance" {
            Function::balance()
        } else {
            Function::of(&name.to_lowercase())
        });
        let within = earlier.iter().filter(|(_, keys)| keys.iter().all(|key| own.contains(key)));
        let (base, inherited) = within
            .max_by_key(|(_, keys)| keys.len())
            .map_or(("TypedDict".into(), &[][..]), |(base, keys)| {
                (format!("{base}Keywords"), keys)
            });
        let body: String = own.iter().filter(|key| !inherited.contains(key)).cloned().collect();
        text += &format!("\nclass {name}Keywords({base}, total=False):\n{body}");
        earlier.push((name, own));
    }
    expect_file![concat!(env!("CARGO_MANIFEST_DIR"), "/../python/python/flopsheet/_keywords.pyi")]
        .assert_eq(&text);
}
