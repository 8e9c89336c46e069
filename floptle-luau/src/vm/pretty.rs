//! Shows a table by its contents, as it would be written.

use super::Frame;
use super::sys::*;

/// Tables inside this many others, and entries past this many in all, show as `...`.
const DEEPEST: usize = 8;
const MOST_ENTRIES: usize = 2_000;
/// A string inside a table is cut at this many bytes.
const LONGEST_STRING: usize = 1_000;
/// A table that would be wider has a line for each entry.
const WIDTH: usize = 80;

struct Writer<'a> {
    frame: Frame<'a>,
    /// The tables that are being written, outermost first.
    open: Vec<*const c_void>,
    entries_left: usize,
}

impl Frame<'_> {
    /// Replaces the value at `index` with what `print` shows for it.
    pub(super) fn make_readable(self, index: c_int) {
        if !self.value(index).is_table() {
            return self.make_text(index);
        }
        self.push_bytes(self.readable(index, MOST_ENTRIES).as_bytes());
        // SAFETY: the text is on top, and the index is valid.
        unsafe { lua_replace(self.state, index) };
    }

    /// The value at `index` as it would be written, with so many entries at most. This may raise.
    pub(super) fn readable(self, index: c_int, entries_left: usize) -> String {
        Writer { frame: self, open: Vec::new(), entries_left }.value(index)
    }
}

impl Writer<'_> {
    fn value(&mut self, index: c_int) -> String {
        let (frame, value) = (self.frame, self.frame.value(index));
        frame.or_raise("print", frame.reserve(LUA_MINSTACK));
        if let Some(bytes) = value.as_bytes() {
            return quoted(bytes);
        } else if value.is_table() && frame.shows_address(index) {
            return self.table(index);
        }
        // SAFETY: there is room for the copy, which is popped once its text has been copied.
        unsafe {
            lua_pushvalue(frame.state, index);
            frame.make_text(frame.top());
            let text = String::from_utf8_lossy(frame.last().as_bytes().unwrap_or_default());
            let is_vector = value.as_vector().is_some();
            let text = if is_vector { format!("vec3({text})") } else { text.into_owned() };
            lua_pop(frame.state, 1);
            text
        }
    }

    fn table(&mut self, index: c_int) -> String {
        let frame = self.frame;
        // SAFETY: the index is valid.
        let address = unsafe { lua_topointer(frame.state, index) };
        if self.open.contains(&address) {
            return "<cycle>".into();
        }
        self.open.push(address);
        let (mut entries, mut cursor, mut listed) = (Vec::new(), 0, 0.0);
        loop {
            // SAFETY: this is a table, there is room for a key and a value, and both are popped.
            cursor = unsafe { lua_rawiter(frame.state, index, cursor) };
            if cursor < 0 {
                break;
            }
            let (key, is_cut) =
                (frame.top() - 1, self.entries_left == 0 || self.open.len() > DEEPEST);
            self.entries_left = self.entries_left.saturating_sub(1);
            let name = frame.value(key).as_bytes().filter(|name| is_name(name));
            entries.push(match name {
                _ if is_cut => "...".into(),
                Some(name) => {
                    format!("{} = {}", String::from_utf8_lossy(name), self.value(key + 1))
                }
                None if frame.value(key).as_number() == Some(listed + 1.0) => {
                    listed += 1.0;
                    self.value(key + 1)
                }
                None => format!("[{}] = {}", self.value(key), self.value(key + 1)),
            });
            // SAFETY: as above.
            unsafe { lua_pop(frame.state, 2) };
            if is_cut {
                break;
            }
        }
        self.open.pop();
        let line = entries.join(", ");
        match line.len() + 2 * self.open.len() {
            _ if entries.is_empty() => "{}".into(),
            width if width <= WIDTH && !line.contains('\n') => format!("{{ {line} }}"),
            _ => format!("{{\n  {},\n}}", entries.join(",\n").replace('\n', "\n  ")),
        }
    }
}

fn is_name(text: &[u8]) -> bool {
    text.first().is_some_and(|first| !first.is_ascii_digit())
        && text.len() <= LONGEST_STRING
        && text.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

fn quoted(bytes: &[u8]) -> String {
    let mut text = String::from('"');
    for letter in String::from_utf8_lossy(&bytes[..bytes.len().min(LONGEST_STRING)]).chars() {
        match letter {
            '"' | '\\' => text.extend(['\\', letter]),
            '\n' => text += "\\n",
            ..' ' => text += &format!("\\{:03}", letter as u8),
            _ => text.push(letter),
        }
    }
    text + if bytes.len() > LONGEST_STRING { "\"..." } else { "\"" }
}
