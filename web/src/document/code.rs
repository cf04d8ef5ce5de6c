//! Text for a program, ready to copy.

use flopsheet_views::document::Snippet;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use crate::browser::clipboard;

#[derive(PartialEq, Properties)]
pub(super) struct CodeProps {
    pub(super) text: String,
    /// What the button that copies it says.
    pub(super) label: &'static str,
    /// More, beside that button.
    #[prop_or_default]
    pub(super) children: Html,
}

#[component]
pub(super) fn Code(CodeProps { text, label, children }: &CodeProps) -> Html {
    let copied = use_state(|| None);
    let line = |line: &str| {
        let class = [("- ", "removed"), ("+ ", "added")]
            .into_iter()
            .find(|(start, _)| line.starts_with(start));
        let comment = line.find('#').filter(|&at| at == 0 || line[..at].ends_with(' '));
        let (code, comment) = line.split_at(comment.unwrap_or(line.len()));
        html! { <span class={class.map(|(_, class)| class)}>{code}<span class="comment">{comment}</span>{"\n"}</span> }
    };
    let status = match &*copied {
        Some((last, true)) if last == text => "Copied",
        Some((last, false)) if last == text => "Select the text to copy it",
        _ => "",
    };
    let copy = {
        let (text, copied) = (text.clone(), copied.setter());
        move |_| {
            let (text, copied) = (text.clone(), copied.clone());
            spawn_local(
                async move { copied.set(Some((text.clone(), clipboard::copy(&text).await))) },
            );
        }
    };
    html! {
        <div class="launch">
            <pre tabindex="0">{for text.lines().map(line)}</pre>
            <div>
                <button onclick={copy}>{*label}</button>
                <span role="status">{status}</span>
                {children.clone()}
            </div>
        </div>
    }
}

#[derive(PartialEq, Properties)]
pub(super) struct SnippetsProps {
    pub(super) snippets: Vec<Snippet>,
}

/// One of several ways to do the same.
#[component]
pub(super) fn Snippets(SnippetsProps { snippets }: &SnippetsProps) -> Html {
    let chosen = use_state(|| 0);
    let choice = |(place, snippet): (usize, &Snippet)| {
        let choose = chosen.setter();
        html! { <button aria-pressed={(place == *chosen).to_string()} onclick={move |_| choose.set(place)}>{&snippet.name}</button> }
    };
    html! {
        <>
            <p>{"Install the package from Flopsheet's repository: "}<code>{"pip install ./crates/python"}</code></p>
            <div class="choices" role="group" aria-label="How you train">{for snippets.iter().enumerate().map(choice)}</div>
            if let Some(Snippet { note, code, .. }) = snippets.get(*chosen) {
                <p>{note}</p>
                <Code text={code.clone()} label="Copy the code" />
            }
        </>
    }
}
