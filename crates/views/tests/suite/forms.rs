//! Which inputs each view shows.

use flopsheet_core::View;
use flopsheet_views::form;

use crate::{llama, texts};

fn shown(view: View, line: &str, id: &str) -> bool {
    let saved = llama(view, line);
    form::states(&saved, &form::facts(&saved, None, None, false))
        .iter()
        .any(|state| state.id == id && state.applies)
}

#[test]
fn every_view_offers_the_jobs_device_until_it_has_its_own() {
    for view in [View::Overview, View::Compare, View::Utilization, View::RlStep] {
        assert!(shown(view, "", "device"), "{view:?}");
    }
    let own = "run_own_hardware=true";
    assert_eq!(["device", "run_device"].map(|id| shown(View::Utilization, own, id)), [false, true]);
    assert!(shown(View::RlStep, own, "device"));
}

#[test]
fn an_input_is_shown_only_where_it_makes_a_difference() {
    assert_eq!(
        ["", "mode=lora"].map(|line| shown(View::Overview, line, "lora_rank")),
        [false, true]
    );
    assert_eq!(
        ["", "seq_len="].map(|line| shown(View::Utilization, line, "capacity")),
        [false, true]
    );
}

#[test]
fn a_hidden_input_is_not_refused_and_a_views_own_is_kept_apart() {
    let refused = |line| {
        form::read(View::Overview, &texts(line))
            .refusals
            .into_iter()
            .map(|refusal| refusal.input)
            .collect::<Vec<_>>()
    };
    assert_eq!(refused("lora_rank=x gpus=x"), [""; 0]);
    assert_eq!(refused("lora_rank=x mode=lora ranks=-1"), ["ranks", "lora_rank"]);
    assert_eq!(
        form::read(View::Overview, &texts("gpus=x")).own_refusals[&View::Utilization][0].input,
        "gpus"
    );
}
