//! An SVG as a PNG.

use js_sys::Promise;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, CanvasRenderingContext2d, HtmlCanvasElement, HtmlImageElement, Url};

use super::{document, files};

/// Pixels for each of the drawing's, which keeps it sharp on a dense screen.
const SCALE: u32 = 2;

pub(crate) async fn png(svg: &str) -> Option<Blob> {
    let (image, address) = (
        HtmlImageElement::new().ok()?,
        Url::create_object_url_with_blob(&files::typed_blob(svg, "image/svg+xml")?).ok()?,
    );
    image.set_src(&address);
    let decoded = JsFuture::from(image.decode()).await;
    Url::revoke_object_url(&address).and(decoded).ok()?;

    let canvas: HtmlCanvasElement = document().create_element("canvas").ok()?.unchecked_into();
    canvas.set_width(image.width() * SCALE);
    canvas.set_height(image.height() * SCALE);
    let context: CanvasRenderingContext2d = canvas.get_context("2d").ok()??.unchecked_into();
    context
        .draw_image_with_html_image_element_and_dw_and_dh(
            &image,
            0.0,
            0.0,
            canvas.width().into(),
            canvas.height().into(),
        )
        .ok()?;
    let encoded = Promise::new(&mut |resolve, reject| {
        if let Err(fault) = canvas.to_blob(&resolve) {
            let _ = reject.call1(&fault, &fault);
        }
    });
    JsFuture::from(encoded).await.ok()?.dyn_into().ok()
}
