//! Each kind of block as elements.

use std::rc::Rc;

use flopsheet_views::document::{
    Answer, Block, Fact, Foot, Item, Medium, Panel, Style, Text, Tile,
};
use yew::prelude::*;
use yew::virtual_dom::AttributeOrProperty;

use super::Renderer;
use super::appendix::{Fold, Folded};
use super::launch::LaunchText;
use crate::browser::{document, select_all};
use crate::inputs::{Controls, Switch, TimingsBox};
use crate::state::{Action, acting};
use crate::widgets::{ChartView, DataTable, Terms, heading, key, terms};

impl Renderer {
    pub(crate) fn blocks(&self, blocks: &[Block]) -> Html {
        blocks.iter().map(|block| self.block(block, blocks)).collect()
    }

    /// `siblings` hold the charts that a foot is about.
    fn block(&self, block: &Block, siblings: &[Block]) -> Html {
        match block {
            Block::Paragraph(style, text) => {
                html! { <p class={class_of(*style)}>{self.prose(text)}</p> }
            }
            Block::Heading { topic, finding, stepper } => {
                heading(topic, finding, self.stepper(*stepper))
            }
            Block::Tiles(tiles) => {
                html! { <dl class="tiles">{for tiles.iter().map(|tile| self.tile(tile))}</dl> }
            }
            Block::Answers(all) => {
                html! { <nav class="answers" aria-label="The other answers">{for all.iter().map(answer)}</nav> }
            }
            Block::Facts(facts) => {
                html! { <dl>{for facts.iter().map(|fact| self.fact(fact))}</dl> }
            }
            Block::List(items) => {
                html! { <ul class="items">{for items.iter().map(|item| self.item(item))}</ul> }
            }
            Block::Table(table) => self.table(table),
            Block::Chart(panel) => self.panel(panel),
            Block::Foot(foot) => self.foot(foot, siblings),
            Block::Notice { text, buttons, is_urgent } => html! {
                <div class={classes!("notice", "offer", (!is_urgent).then_some("calm"))}>
                    <p>{self.prose(text)}</p>
                    {for buttons.iter().map(|button| self.button(button))}
                </div>
            },
            Block::Columns(inner) => {
                html! { <div class={if inner.len() > 2 { "three" } else { "pair" }}>{self.blocks(inner)}</div> }
            }
            Block::Stack(inner) => html! { <div class="stack">{self.blocks(inner)}</div> },
            Block::Aside(inner) => html! { <div class="aside">{self.blocks(inner)}</div> },
            Block::Fold { title, is_open, blocks } => {
                html! { <Fold title={title.clone()} is_open={*is_open}>{self.blocks(blocks)}</Fold> }
            }
            &Block::Appendix(appendix) => html! { <Folded {appendix} /> },
            Block::Inputs(ids) => html! { <Controls ids={ids.clone()} /> },
            Block::Launch(launch) => html! { <LaunchText launch={launch.clone()} /> },
            Block::TimingsBox => html! { <TimingsBox /> },
            Block::Toggle(toggle) => html! { <Switch toggle={toggle.clone()} /> },
            Block::Only(Medium::Page, inner) => self.block(inner, siblings),
            Block::Only(Medium::Text, _) => Html::default(),
            Block::Tagged { name, value, block } => {
                tagged(self.block(block, siblings), name, value)
            }
        }
    }

    /// Small text, where the commonest terms would be noise.
    fn prose(&self, text: &Text) -> Html {
        self.text(text, Terms::uncommon())
    }

    fn tile(&self, Tile { name, value, note, range, is_fault }: &Tile) -> Html {
        html! {
            <div>
                <dt>{terms(name)}</dt>
                <dd class={classes!("value", is_fault.then_some("fault"))}>{self.value(value)}</dd>
                <dd class="note">{self.prose(note)}</dd>
                {range.as_ref().map(|range| html! { <dd class="note range">{range}</dd> })}
            </div>
        }
    }

    fn fact(&self, Fact { name, text }: &Fact) -> Html {
        html! { <><dt>{name}</dt><dd>{self.prose(text)}</dd></> }
    }

    fn item(&self, item: &Item) -> Html {
        html! {
            <li data-id={item.id.clone()} class={item.is_quiet.then_some("quiet")}>
                <span class="item-value">{self.value(&item.value)}<span class="note">{self.prose(&item.value_note)}</span></span>
                <div>
                    <strong>{self.prose(&item.title)}</strong>
                    <p class="note">{self.prose(&item.detail)}</p>
                </div>
            </li>
        }
    }

    fn panel(&self, panel: &Panel) -> Html {
        let Panel { chart, topic, has_key, stepper, picks, opens } = panel;
        let onpick = (*opens || !picks.is_empty()).then(|| {
            let panel = panel.clone();
            acting(&self.0, move |mark: usize| {
                Action::Perform(panel.pick(mark).into_iter().collect())
            })
        });
        let beside = if *has_key { key(chart) } else { self.stepper(*stepper) };
        html! {
            <div class="panel">
                {topic.as_ref().map(|topic| heading(topic, &chart.title(), beside))}
                <ChartView chart={chart.clone()} {onpick} />
            </div>
        }
    }

    fn foot(&self, Foot { has_key, text, buttons }: &Foot, siblings: &[Block]) -> Html {
        let charts = Block::charts(siblings);
        html! {
            <div class="card-foot">
                {charts.first().filter(|_| *has_key).map(|first| key(first))}
                if !text.is_empty() {
                    <p>{self.prose(text)}</p>
                }
                <>{for buttons.iter().map(|button| self.button(button))}</>
                <DataTable {charts} />
            </div>
        }
    }
}

fn class_of(style: Style) -> Option<&'static str> {
    match style {
        Style::Plain => None,
        Style::Note => Some("note"),
        Style::Warning => Some("note fault"),
        Style::Alarm => Some("alarm"),
    }
}

fn answer(Answer { card, tile }: &Answer) -> Html {
    let id = format!("card-{card}");
    // The fragment holds the scenario, so a plain link to an id would lose it.
    let onclick = move |_| {
        if let Some(card) = document().get_element_by_id(&id) {
            select_all(&card, ":scope > details")
                .iter()
                .for_each(|fold| drop(fold.set_attribute("open", "")));
            card.scroll_into_view();
        }
    };
    html! {
        <button {onclick}>
            <span class="note">{&tile.name}</span>
            <strong>{tile.value.to_string()}</strong>
            <span class="note">{tile.note.to_string()}</span>
        </button>
    }
}

fn tagged(mut node: Html, name: &str, value: &str) -> Html {
    if let Html::VTag(tag) = &mut node {
        let attributes = Rc::make_mut(tag).attributes.get_mut_index_map();
        attributes.insert(
            name.to_owned().into(),
            AttributeOrProperty::Attribute(value.to_owned().into()),
        );
    }
    node
}
