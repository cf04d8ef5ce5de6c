//! The code that the offer of a better plan leads to.

use expect_test::expect_file;
use flopsheet_core::{Model, Saved, View};
use flopsheet_views::document::{Action, Block, Snippet};

use crate::{listed, llama, whole};

fn snippets(saved: &Saved) -> Vec<Snippet> {
    let lead = whole(saved).lead;
    let buttons = Block::flattened(&lead.blocks).into_iter().flat_map(|block| match block {
        Block::Notice { buttons, .. } => buttons.clone(),
        _ => Vec::new(),
    });
    let code = |action| if let Action::ShowCode(all) = action { all } else { Vec::new() };
    buttons.flat_map(|button| button.actions).flat_map(code).collect()
}

/// The Python package's tests run these files. `UPDATE_EXPECT=1 cargo test -p flopsheet-views` rewrites them.
#[test]
fn the_code_that_is_tested_in_pytorch_is_what_the_page_writes() {
    let mut saved = llama(
        View::Overview,
        "capacity=96 batch=16 strategy=best device=h200-sxm mode=lora lora_targets=q,k",
    );
    saved.scenario.lengths = listed(&[100, 60, 30, 20]);
    let all = snippets(&saved);
    assert_eq!(all.len(), 3);
    for Snippet { name, code, .. } in all {
        expect_file![format!("{}/../python/tests/page/{name}.txt", env!("CARGO_MANIFEST_DIR"))]
            .assert_eq(&code);
    }
}

#[test]
fn the_code_has_the_offered_plan_and_opens_on_the_users_kind_of_trainer() {
    let mut saved =
        llama(View::Overview, "strategy=prime-rl balance_by=n2 gpus_per_rank=2 sync=step seed=4");
    saved.scenario.model = Model::from_cost(1, 0).unwrap();
    let all = snippets(&saved);
    assert_eq!(
        all.iter().map(|one| &one.name[..]).collect::<Vec<_>>(),
        ["RL trainer", "PyTorch loop"]
    );
    let keywords =
        all[0].code.lines().filter(|line| line.contains('=') && line.ends_with(',')).map(str::trim);
    assert_eq!(
        keywords.collect::<String>(),
        r#"cost=(1, 0),capacity=4096,ranks=2,gpus_per_rank=2,strategy="best",sync="step",overlong="truncate","#
    );
    assert!(
        all[0].note.contains("prepare_batch") && all[1].code.contains("rank=data_parallel_rank")
    );
}
