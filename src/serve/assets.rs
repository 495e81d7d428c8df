//! The files of `page/`, built into the binary.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use include_dir::{Dir, include_dir};

use super::{Document, Reply};

static PAGE: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/serve/page");

static DOCUMENTS: LazyLock<HashMap<&str, Arc<Document>>> = LazyLock::new(|| {
    let documents = PAGE.files().filter_map(|file| {
        let content_type = match file.path().extension()?.to_str()? {
            "html" => "text/html; charset=utf-8",
            "css" => "text/css; charset=utf-8",
            "js" => "text/javascript; charset=utf-8",
            "svg" => "image/svg+xml",
            _ => return None,
        };
        Some((file.path().to_str()?, Document::new(content_type, file.contents())))
    });
    documents.collect()
});

/// The file at a path such as `/style.css`, with `index` standing for `/`, or a 404.
pub fn asset(path: &str, index: &str) -> Reply {
    let name = if path == "/" { index } else { path.trim_start_matches('/') };
    DOCUMENTS.get(name).cloned().map_or_else(|| Reply::error(404, "not found"), Reply::document)
}
