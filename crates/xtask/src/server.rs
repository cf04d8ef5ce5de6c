//! A plain file server on the loopback address.

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use tiny_http::{Header, Response, Server};

pub(crate) struct Site {
    server: Server,
    folder: PathBuf,
    base: &'static str,
}

impl Site {
    /// Serves `folder` under `base`, which starts and ends with a slash. Port 0 takes any free one.
    pub(crate) fn bind(folder: PathBuf, port: u16, base: &'static str) -> Result<Self> {
        let server = Server::http(("127.0.0.1", port)).map_err(|fault| {
            anyhow!("cannot listen on port {port}: {fault}. Try another with --port.")
        })?;
        Ok(Self { server, folder, base })
    }

    pub(crate) fn address(&self) -> String {
        format!("http://{}{}", self.server.server_addr(), self.base)
    }

    pub(crate) fn serve(&self) {
        for request in self.server.incoming_requests() {
            let file = file_name(request.url(), self.base)
                .and_then(|name| Some((name, fs::read(self.folder.join(name)).ok()?)));
            let response = match file {
                Some((name, contents)) => {
                    [("Content-Type", media_type(name)), ("Cache-Control", "no-cache")]
                        .into_iter()
                        .filter_map(|(field, value)| Header::from_bytes(field, value).ok())
                        .fold(Response::from_data(contents), Response::with_header)
                }
                None => Response::from_string("Not found").with_status_code(404),
            };
            // A browser that has gone away is no concern of the server's.
            let _ = request.respond(response);
        }
    }
}

/// The site is one flat folder, so any path with more to it is refused.
fn file_name<'a>(url: &'a str, base: &str) -> Option<&'a str> {
    let name = url.split('?').next()?.strip_prefix(base)?;
    let plain = !name.starts_with('.') && !name.contains(['/', '\\', ':']);
    plain.then_some(if name.is_empty() { "index.html" } else { name })
}

fn media_type(name: &str) -> &'static str {
    match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("js") => "text/javascript",
        Some("css") => "text/css",
        Some("wasm") => "application/wasm",
        Some("svg") => "image/svg+xml",
        Some("woff2") => "font/woff2",
        _ => "text/plain; charset=utf-8",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_sites_own_files_are_served() {
        assert_eq!(file_name("/a/?x=1", "/a/"), Some("index.html"));
        assert_eq!(file_name("/a/boot.js", "/a/"), Some("boot.js"));
        for outside in ["/boot.js", "/a/../Cargo.toml", "/a//etc/hosts", "/a/.."] {
            assert_eq!(file_name(outside, "/a/"), None, "{outside}");
        }
    }
}
