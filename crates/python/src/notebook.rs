//! A document as HTML for a notebook: its finding, and each card's charts or tables.

use base64::prelude::{BASE64_STANDARD, Engine};
use flopsheet_charts::standalone;
use flopsheet_views::Document;
use flopsheet_views::document::{Block, Style, Text};
use flopsheet_views::render::markdown;
use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd, html};

pub(crate) fn html(document: &Document) -> String {
    let (lead, mut out) = (&document.lead, String::new());
    let plain = |text: Text| Block::Paragraph(Style::Plain, text);
    let caveats = document.caveats.iter().map(|caveat| &caveat.name);
    let headline = lead.finding.headline.to_string();
    let finding = [
        if headline.is_empty() { Text::default() } else { Text::strong(headline) },
        lead.finding.detail.clone(),
        Text::join(document.context.iter().chain(caveats), " · "),
    ];
    prose(&mut out, &finding.map(plain));
    section(&mut out, &lead.blocks);
    for card in &document.cards {
        prose(
            &mut out,
            &Vec::from_iter(card.finding.iter().map(|words| plain(Text::strong(words)))),
        );
        section(&mut out, &card.blocks);
    }
    prose(&mut out, &Vec::from_iter(document.assumptions.iter().map(|words| plain(words.into()))));
    out
}

/// A chart has its title in its picture.
fn section(out: &mut String, blocks: &[Block]) {
    for block in blocks {
        let charts = Block::charts(std::slice::from_ref(block));
        if charts.is_empty() {
            prose(out, std::slice::from_ref(block));
        }
        for chart in charts {
            // As an image, since a notebook that is not trusted loses its SVG elements.
            let picture = BASE64_STANDARD.encode(standalone(&**chart));
            let image = Tag::Image {
                link_type: LinkType::Inline,
                dest_url: format!("data:image/svg+xml;base64,{picture}").into(),
                title: "".into(),
                id: "".into(),
            };
            let events = [
                Event::Start(Tag::Paragraph),
                Event::Start(image),
                Event::Text(chart.title().into()),
                Event::End(TagEnd::Image),
                Event::End(TagEnd::Paragraph),
            ];
            html::push_html(out, events.into_iter());
        }
    }
}

fn prose(out: &mut String, blocks: &[Block]) {
    html::push_html(out, Parser::new_ext(&markdown::blocks(blocks), Options::ENABLE_TABLES));
}
