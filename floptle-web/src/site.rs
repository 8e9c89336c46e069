/// What `index.html` needs to know.
#[derive(Clone, Copy, Debug)]
pub struct Site<'a> {
    /// Shown in the tab and on the loading screen, always as plain text.
    pub title: &'a str,
    /// The folder beside the page that holds [`Site::FILES`], with the program as `player.wasm`
    /// and its wasm-bindgen glue as `player.js`. Name it by content, so that caches never mix.
    pub folder: &'a str,
    /// The size of `player.wasm` in bytes.
    pub wasm_size: u64,
    /// The program's data.
    pub data: Download<'a>,
}

/// A file beside the page. Its size drives the loading bar, since a host that compresses on the
/// fly gives no usable `Content-Length`.
#[derive(Clone, Copy, Debug)]
pub struct Download<'a> {
    /// Its address, relative to the page.
    pub name: &'a str,
    /// Its size in bytes.
    pub size: u64,
}

macro_rules! page_files {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../page/", $name)))),*] };
}

impl Site<'_> {
    /// The page's own scripts and styles, by name.
    pub const FILES: &'static [(&'static str, &'static str)] = page_files![
        "boot.js",
        "canvas.js",
        "download.js",
        "failure.js",
        "frames.js",
        "gamepads.js",
        "keys.js",
        "overlay.js",
        "pointers.js",
        "requests.js",
        "style.css"
    ];

    /// The page.
    pub fn index_html(&self) -> String {
        let folder = escape(self.folder);
        // Without these the browser would find each import a round trip later.
        let scripts = Self::FILES.iter().map(|file| file.0).filter(|name| name.ends_with(".js"));
        let preloads: String = scripts
            .chain(["player.js"])
            .map(|name| format!("<link rel=\"modulepreload\" href=\"{folder}/{name}\">\n"))
            .collect();
        format!(
            include_str!("../page/index.html"),
            title = escape(self.title),
            folder = folder,
            preloads = preloads,
            wasm_size = self.wasm_size,
            data = escape(self.data.name),
            data_size = self.data.size,
        )
    }
}

/// For an element's text or a double-quoted attribute.
fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
