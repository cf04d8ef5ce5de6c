//! The open step: its scene, its question, and what the figures show once the reader has answered.

use std::rc::Rc;

use flopsheet_core::View;
use web_sys::HtmlElement;
use yew::prelude::*;

use super::player::Player;
use super::{LESSONS, Lesson, Question, find};
use crate::browser::focus;
use crate::state::{Action, Phase, Store, acting, editing, use_store};
use crate::widgets::{Icon, icon, terms};

#[component]
pub(crate) fn Panel() -> Html {
    let (store, heading) = (use_store(), use_node_ref());
    // The button that led here is gone, so the keyboard starts again from the top of the step.
    use_effect_with(store.form.lesson.clone(), {
        let heading = heading.clone();
        move |_| heading.cast::<HtmlElement>().iter().for_each(|heading| drop(heading.focus()))
    });
    let Some((place, (number, lesson))) =
        store.form.lesson.as_ref().and_then(|place| Some((place, find(place)?)))
    else {
        return Html::default();
    };
    let (step, last) = ((place.step as usize).min(lesson.steps.len()), lesson.steps.len());
    let live = store.lesson_step.as_ref().filter(|live| live.place == *place);
    let is_edited = live.is_some_and(|live| live.is_edited);
    let body = match live.and_then(|live| live.question.as_ref()) {
        _ if step == last => ending(&store, number, lesson),
        Some(Ok(question)) => asking(&store, question, is_edited, go(&store, lesson, step + 1)),
        Some(Err(refusal)) => html! { <p class="fault" role="alert">{refusal.to_string()}</p> },
        None => html! { <p class="note">{"Working…"}</p> },
    };
    let title = |step: usize| lesson.steps.get(step).map_or("Your turn", |step| step.title);
    let dot = |other: usize| {
        let name = format!("Step {}: {}", other + 1, title(other));
        html! { <button aria-label={name.clone()} title={name} aria-current={(other == step).then_some("step")} onclick={go(&store, lesson, other)}>{other + 1}</button> }
    };
    html! {
        <section class="lesson" aria-label="Lesson">
            <div class="lesson-head">
                <div>
                    <p class="topic">{format!("Lesson {} · {}", number + 1, lesson.title)}</p>
                    <h2 ref={heading} tabindex="-1">{title(step)}</h2>
                </div>
                <nav aria-label="Steps of the lesson">{for (0..=last).map(dot)}</nav>
                <button class="quiet square" aria-label="Leave the lesson" title="Leave the lesson" onclick={editing(&store, |form, _| form.show(View::Lessons))}>
                    {icon(Icon::Close)}
                </button>
            </div>
            {body}
            if step < last && (is_edited || store.phase == Phase::Broken) {
                <div class="notice warning">
                    <p>{"You have changed the inputs. The figures follow them, but the reasoning was written for the lesson's own."}</p>
                    <button onclick={go(&store, lesson, step)}>{"Reset this step"}</button>
                </div>
            }
        </section>
    }
}

fn go(store: &Store, lesson: &'static Lesson, step: usize) -> Callback<MouseEvent> {
    editing(store, move |form, _| lesson.open(step, form))
}

fn asking(store: &Store, question: &Question, is_edited: bool, next: Callback<MouseEvent>) -> Html {
    let option = |(place, words): (usize, &String)| {
        let class = store.guess.map(|guess| {
            if place == question.options.right {
                "right"
            } else if place == guess && !is_edited {
                "wrong"
            } else {
                "other"
            }
        });
        html! { <button {class} aria-pressed={(store.guess == Some(place)).to_string()} onclick={acting(store, move |_| Action::Guess(place))}>{words}</button> }
    };
    html! {
        <>
            <p>{terms(&question.scene)}</p>
            <p id="question"><strong>{&question.question}</strong></p>
            <div class="options" role="group" aria-labelledby="question">{for question.options.words.iter().enumerate().map(option)}</div>
            <p class="reveal" role="status">
                if let Some(guess) = store.guess {
                    if !is_edited {
                        <strong>{if guess == question.options.right { "Right. " } else { "Not quite. " }}</strong>
                    }
                    {terms(&question.reveal)}
                }
            </p>
            if store.guess.is_some() {
                if let Some(placements) = &question.placements {
                    <Player placements={Rc::new(placements.clone())} />
                }
                <div class="lesson-foot">
                    <button class="primary" onclick={next}>{"Next"}</button>
                    <span class="note">{"This is the real calculator: change any input, and the figures in the text follow."}</span>
                </div>
            } else {
                <span class="note">{"Pick one, and the results below come into focus."}</span>
            }
        </>
    }
}

fn ending(store: &Store, number: usize, lesson: &'static Lesson) -> Html {
    let own_data = editing(store, move |form, ()| form.show(lesson.own_view))
        .reform(|_| focus::move_to("input-model"));
    html! {
        <>
            <p>{terms(lesson.takeaway)}</p>
            <p><strong>{lesson.invitation}</strong></p>
            <div class="options">
                <button class="primary" onclick={own_data}>{"Try it on your own data"}</button>
                if let Some(next) = LESSONS.get(number + 1) {
                    <button onclick={go(store, next, 0)}>{"Next lesson"}</button>
                }
            </div>
        </>
    }
}
