//! The evaluator gives a scenario's own figures, and works out again only what an edit touches.

use std::rc::Rc;

use flopsheet_core::evaluator::Evaluator;
use flopsheet_core::rl::{Algorithm, RlStep};
use flopsheet_core::{Model, Part, Questions, Scenario, Settings};

use crate::{lengths, listed};

fn scenario(edit: fn(&mut Settings)) -> Scenario {
    let mut settings = Settings::new(4096, 2);
    settings.batch = Some(20);
    edit(&mut settings);
    Scenario::new(
        Model::preset("qwen3-0.6b").unwrap(),
        lengths("uniform 1 4000 sequences=100"),
        settings,
    )
}

fn finish(evaluator: &Evaluator) {
    while evaluator.has_work() {
        evaluator.advance();
    }
}

#[test]
fn more_ranks_change_the_step_and_leave_the_rest() {
    let (evaluator, [before, after]) =
        (Evaluator::default(), [scenario(|_| ()), scenario(|settings| settings.ranks = 3)]);
    let rl = RlStep::new(listed(&[5]), Some(listed(&[9])), Algorithm::Grpo.calls(1));
    assert!(Rc::ptr_eq(&evaluator.lengths(&before.lengths), &evaluator.lengths(&after.lengths)));
    assert!(Rc::ptr_eq(
        &evaluator.input_flops(&before).unwrap(),
        &evaluator.input_flops(&after).unwrap()
    ));
    assert!(Rc::ptr_eq(
        &evaluator.rl_step(&before, &rl).unwrap(),
        &evaluator.rl_step(&after, &rl).unwrap()
    ));
    assert_eq!([&before, &after].map(|one| evaluator.step(one, 0).unwrap().ranks.len()), [2, 3]);
}

#[test]
fn no_edit_is_answered_from_before_it() {
    let edits: [fn(&mut Settings); 6] = [
        |_| (),
        |settings| settings.seed = 1,
        |settings| settings.training.lora_rank = 4,
        |settings| settings.training.mode = flopsheet_core::Mode::Lora,
        |settings| settings.hardware.percent_of_peak = 20.0,
        |settings| settings.gpus_per_rank = 4,
    ];
    let (evaluator, questions) = (Evaluator::default(), Questions::default());
    let rl = RlStep::new(
        lengths("uniform 1 90"),
        Some(lengths("uniform 1 90")),
        Algorithm::Grpo.calls(2),
    );
    for one in edits.map(scenario) {
        assert_eq!(evaluator.step(&one, 1).unwrap().figures, one.step(1).unwrap().figures);
        assert_eq!(evaluator.input_flops(&one).unwrap().figures, one.input_flops().unwrap());
        assert_eq!(*evaluator.rl_step(&one, &rl).unwrap(), rl.figures(&one).unwrap());
        for part in [Part::Verdict, Part::FineTuning] {
            evaluator.study(&one, &questions, part).unwrap();
            finish(&evaluator);
            assert_eq!(
                evaluator.study(&one, &questions, part).unwrap().value,
                one.compare(&questions, &[part]).ok()
            );
        }
    }
}

#[test]
fn long_work_waits_in_the_queue_and_another_speed_does_not_repeat_it() {
    let evaluator = Evaluator::default();
    assert_eq!(evaluator.all_steps(&scenario(|_| ())).unwrap().value, None);
    finish(&evaluator);
    let faster =
        evaluator.all_steps(&scenario(|settings| settings.hardware.peak_tflops = 2000.0)).unwrap();
    assert_eq!((faster.value.unwrap().summary.steps, evaluator.has_work()), (5, false));
}

#[test]
fn equal_values_from_another_text_get_their_own_reading() {
    let evaluator = Evaluator::default();
    let warnings = |vocabulary: &str| {
        let sizes = r#""hidden_size": 4096, "num_hidden_layers": 32, "num_attention_heads": 32, "intermediate_size": 11008"#;
        let model =
            Model::read(format!(r#"{{"model_type": "llama", {sizes}{vocabulary}}}"#)).unwrap();
        evaluator.model(&model, &Default::default()).unwrap().figures.warnings.len()
    };
    assert_eq!(["", r#", "vocab_size": 32000"#].map(warnings), [1, 0]);
    let names_a_column =
        |text| evaluator.lengths(&lengths(text)).figures.read_as.contains("num_tokens");
    assert_eq!(["[5, 9]", "num_tokens\n5\n9\n"].map(names_a_column), [false, true]);
}
