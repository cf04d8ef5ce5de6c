//! The finding in a sentence, and what it should be read with.

use flopsheet_core::display::{binary, counted, grouped, percent};
use flopsheet_core::{Count, LengthsPreset, ModelPreset, ScoreBy, Training, View};
use yew::prelude::*;

use super::offer::offer;
use super::tiles::tiles;
use crate::browser::scroll_to_top;
use crate::inputs::describe_training;
use crate::messages::StepView;
use crate::state::{Phase, Store, editing, use_store};
use crate::widgets::{Icon, figure, icon, terms};
use crate::{compare, rl, utilization};

#[component]
pub(crate) fn Headline() -> Html {
    let store = use_store();
    let Some(view) = &store.step else { return no_result(&store) };
    let finding = view.figures.finding();
    let alarm = view.overlong.alarm(view.lengths.report.tokens).map(|alarm| alarm + " ");
    let is_overview = store.form.view == View::Overview;
    let summary =
        store.steps.as_ref().map(|steps| &steps.summary).filter(|_| store.phase == Phase::Ready);
    let faults = summary.filter(|all| all.steps > 1 && !all.faults.is_empty()).map(|all| {
        format!(
            "Over {}, {} {}.",
            counted(all.steps, "step"),
            view.settings.planner(),
            all.faults.describe().join(" and ")
        )
    });
    let is_sound = faults.is_none() && view.figures.faults.is_empty();
    let is_run = matches!(store.form.view, View::Utilization | View::RlStep);
    let lost = view.overlong.tokens_lost > Count::ZERO && !is_run;
    let (mut facts, mut caveats) = (context(view, is_overview), caveats(&store, view, is_overview));
    if is_run {
        // Its own finding says what it rests on.
        facts.truncate(1);
        if store.form.view == View::Utilization {
            utilization::published_run(&store)
                .into_iter()
                .for_each(|run| facts[0] = run.name.into());
        }
        caveats.clear();
    }
    // The card that this opens is above the button.
    let pin = editing(&store, |form, ()| form.pin()).reform(|_| scroll_to_top());
    html! {
        <section class="headline" aria-label="Finding">
            <p class="context">
                if store.form.pinned.is_some() {
                    <span class="badge side">{"B"}</span>
                }
                <span class="facts">{for facts.into_iter().map(|fact| html! { <span>{fact}</span> })}</span>
                {for caveats.into_iter().map(|(name, why)| html! { <span class="badge" title={why}>{name}</span> })}
                if store.phase == Phase::Broken {
                    <span class="badge stale-mark" role="status">{"Stale: this is the last good result"}</span>
                }
                <span class="badge working-mark" aria-hidden="true">{"Working…"}</span>
                if store.form.pinned.is_none() && store.form.lesson.is_none() && store.phase != Phase::Broken {
                    <button class="link pin" title="Keep this scenario, and compare your changes with it" onclick={pin}>
                        {icon(Icon::Pin)}{"Pin as A"}
                    </button>
                }
            </p>
            if is_overview {
                <div class="result">
                    <h2 aria-live="polite">{alarm}{terms(&finding.headline)}</h2>
                    <p class="detail">{detail(&store, view, &finding.detail)}</p>
                    if view.figures.faults.refusal.is_none() {
                        {tiles(&store, view)}
                    }
                    {offer(&store, view)}
                </div>
            } else {
                {match store.form.view {
                    View::Utilization => utilization::lead(&store),
                    View::RlStep => rl::lead(&store),
                    _ => compare::lead(&store),
                }}
            }
            if let Some(faults) = faults.filter(|_| is_overview) {
                <p class="result losses lost">{faults}</p>
            }
            if lost || (is_overview && is_sound) {
                <p class={classes!("result", "losses", lost.then_some("lost"))} data-lost-tokens={view.overlong.tokens_lost.to_string()}>
                    {view.overlong.describe(view.lengths.report.tokens)}
                    {view.extremes.as_ref().filter(|_| is_overview).map(|_| " Each range spans the cheapest and the costliest lengths that fit your input.")}
                </p>
            }
        </section>
    }
}

pub(crate) fn no_result(store: &Store) -> Html {
    let word =
        if store.is_working() { "Working…" } else { "Fix the marked input to see a result." };
    html! { <p class="splash" role="status">{word}</p> }
}

/// The finding's detail, in which two of the shares open to their formulas.
fn detail(store: &Store, view: &StepView, text: &str) -> Html {
    let step = &view.figures;
    let other = step.by_sync.get(step.sync.other());
    let (mut parts, mut rest) = (Vec::new(), text);
    for (lead, key, share) in [
        ("at most ", "most_saving", step.most_saving),
        ("would idle ", "other_idle_share", other.idle_share),
    ] {
        if let Some((before, after)) = rest.split_once(&format!("{lead}{}", percent(share))) {
            parts.push(html! { <>{terms(before)}{lead}{figure(store, key, share, percent(share), &view.formulas)}</> });
            rest = after;
        }
    }
    html! { <>{for parts}{rest}</> }
}

fn context(view: &StepView, is_overview: bool) -> Vec<String> {
    let (model, lengths, settings) = (&view.model.report, &view.lengths.report, &view.settings);
    let preset = ModelPreset::all().iter().find(|one| Some(&one.id) == model.preset.as_ref());
    let data = lengths.preset.as_deref().and_then(LengthsPreset::find);
    let own =
        if model.exact { format!("Your {} model", model.family) } else { "Your model".into() };
    let mut facts = vec![
        preset.map_or(own, |one| one.name.clone()),
        data.map_or_else(|| counted(lengths.sequences, "sequence"), |one| one.name.into()),
        format!("{} × {}", counted(settings.ranks, "rank"), counted(settings.gpus_per_rank, "GPU")),
    ];
    if settings.training != Training::default() {
        facts.extend(describe_training(&settings.training, Some(model), lengths.multimodal));
    }
    if is_overview {
        facts.push(settings.planner());
        facts.push(format!(
            "step {} of {}",
            grouped(view.figures.index + 1),
            grouped(view.planned_steps)
        ));
    } else {
        facts.push(format!("bins of {}", binary(settings.capacity.into())));
    }
    facts
}

/// What every figure here should be read with.
fn caveats(store: &Store, view: &StepView, is_overview: bool) -> Vec<(&'static str, &'static str)> {
    let is_timed = view.settings.score_by == ScoreBy::Time;
    let all = [
        (
            !view.model.report.exact,
            "Model guessed",
            "Its family is not known, so every figure here is approximate.",
        ),
        (
            view.model.report.exact && !view.model.report.warnings.is_empty(),
            "Check the config",
            "Some of its keys were assumed or not used.",
        ),
        (
            !view.lengths.report.exact,
            "Approximate lengths",
            "They are described, summarised or binned, not measured, and every figure here rests on them.",
        ),
        (
            is_timed && store.calibration.as_ref().is_some_and(|fit| !fit.warnings.is_empty()),
            "Doubtful fit",
            "See the warning under Calibration, in the Compare view.",
        ),
        (
            is_timed && view.extrapolation.is_some(),
            "Time extrapolated",
            "These sequences are far longer than any that was measured.",
        ),
        (
            view.figures.short && is_overview,
            "Short step",
            "The data ran out before this step had a whole batch.",
        ),
    ];
    all.into_iter().filter(|&(holds, ..)| holds).map(|(_, name, why)| (name, why)).collect()
}
