//! Any chart, drawn at the width that it is given, with its detail and its table.

use std::rc::Rc;

use flopsheet_charts::{AnyChart, Detail, Fact};
use web_sys::{Element, HtmlElement};
use yew::prelude::*;

use super::observers::{use_is_in_sight, use_width};
use super::pointing::{Lit, Pointed};
use crate::browser::document;
use crate::state::{use_deferred, use_is_working};

/// A chart that is made again only when `data` changes.
#[hook]
pub(crate) fn use_chart<D: PartialEq + 'static, C: Into<AnyChart>>(
    data: D,
    make: fn(&D) -> C,
) -> Rc<AnyChart> {
    use_memo(data, move |data| make(data).into())
}

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) chart: Rc<AnyChart>,
    /// Gets the number of a mark that is clicked, or entered by keyboard.
    #[prop_or_default]
    pub(crate) onpick: Option<Callback<usize>>,
}

#[component]
pub(crate) fn ChartView(Props { chart, onpick }: &Props) -> Html {
    let (canvas, tooltip) = (use_node_ref(), use_node_ref());
    let pointed = use_state_eq(|| None::<Pointed>);

    use_drawing(canvas.clone(), chart.clone(), pointed.setter());
    use_effect_with((*pointed).as_ref().map(|pointed| pointed.element.clone()), |mark| {
        let lit = mark.as_ref().map(Lit::by);
        move || drop(lit)
    });
    use_effect_with((*pointed).clone(), {
        let tooltip = tooltip.clone();
        move |pointed| {
            if let (Some(pointed), Some(tooltip)) = (pointed, tooltip.cast::<HtmlElement>()) {
                pointed.place(&tooltip);
            }
        }
    });

    let pick = |onpick: &Option<Callback<usize>>, pointed: Option<&Pointed>| {
        if let (Some(onpick), Some(mark)) = (onpick, pointed.and_then(Pointed::mark)) {
            onpick.emit(mark);
        }
    };
    let under = |event: &MouseEvent| {
        Pointed::under(event, (event.client_x().into(), event.client_y().into()))
    };
    let onmousemove = {
        let pointed = pointed.setter();
        // The hairlines between marks would make the detail flicker.
        move |event: MouseEvent| under(&event).into_iter().for_each(|mark| pointed.set(Some(mark)))
    };
    let onclick = {
        let onpick = onpick.clone();
        move |event: MouseEvent| pick(&onpick, under(&event).as_ref())
    };
    let onkeydown = {
        let (canvas, pointed, onpick) = (canvas.clone(), pointed.clone(), onpick.clone());
        move |event: KeyboardEvent| match (event.key().as_str(), canvas.cast::<Element>()) {
            ("Escape", _) => pointed.set(None),
            ("Enter", _) => {
                event.prevent_default();
                pick(&onpick, (*pointed).as_ref());
            }
            (key, Some(canvas)) => {
                if let Some(next) = Pointed::after_key(&canvas, (*pointed).as_ref(), key) {
                    event.prevent_default();
                    pointed.set(Some(next));
                }
            }
            _ => {}
        }
    };
    let (leave, blur) = (pointed.setter(), pointed.setter());
    let detail = (*pointed).as_ref().and_then(|pointed| chart.detail(pointed.mark()?));
    // Outside the card, whose filter would otherwise pin it down.
    let tooltip =
        html! { <div ref={tooltip} class="tooltip" role="status">{detail.map(describe)}</div> };
    html! {
        <div class="chart">
            <div
                ref={canvas}
                class={classes!("canvas", onpick.is_some().then_some("pickable"))}
                tabindex="0"
                role="application"
                aria-roledescription="chart"
                aria-label={format!("{}. The arrow keys move through the marks.", chart.title())}
                onmouseleave={move |_| leave.set(None)}
                onblur={move |_| blur.set(None)}
                {onmousemove} {onclick} {onkeydown}
            />
            {document().body().map(|body| create_portal(tooltip, body.into()))}
        </div>
    }
}

/// Keeps `chart` drawn in `canvas`. While an answer is still coming in, a drawing that is out of
/// sight stays as it is, so that those in sight are on the screen sooner.
#[hook]
fn use_drawing(canvas: NodeRef, chart: Rc<AnyChart>, pointed: UseStateSetter<Option<Pointed>>) {
    let (width, is_in_sight) = (use_width(canvas.clone()), use_is_in_sight(canvas.clone()));
    let may_wait = use_is_working() && !is_in_sight;
    let chart = use_deferred(chart, may_wait);
    use_effect_with((chart, width), move |(chart, width)| {
        pointed.set(None);
        if let Some(canvas) = canvas.cast::<Element>() {
            // Measuring lays the whole page out, so it is done only until the observer has spoken.
            let width = if *width == 0 { canvas.client_width() } else { *width };
            canvas.set_inner_html(&chart.draw(width.into()));
        }
    });
}

fn describe(Detail { heading, facts }: Detail) -> Html {
    html! {
        <>
            <strong>{heading}</strong>
            <dl>{for facts.into_iter().map(|Fact { name, value }| html! { <><dt>{name}</dt><dd>{value.shown}</dd></> })}</dl>
        </>
    }
}
