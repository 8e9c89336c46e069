//! Shows a failure to someone who has no console.

use std::process::{Command, Stdio};
use std::time::Duration;

/// How long a program has to fail before it is taken to be showing the box.
const CHECKS: u32 = 20;
const BETWEEN_CHECKS: Duration = Duration::from_millis(50);

pub(super) fn show(title: &str, text: &str) {
    if cfg!(any(windows, target_os = "macos")) {
        let dialog = rfd::MessageDialog::new().set_level(rfd::MessageLevel::Error);
        dialog.set_title(title).set_description(text).show();
        return;
    }
    // Linux has no box of its own, and each desktop brings one of these programs.
    let has_display = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let (titled, as_text) = (format!("--title={title}"), format!("--text={text}"));
    // Qt would take a tag for markup, and xmessage a dash for an option.
    let plain = format!(" {}", text.replace('<', "\u{2039}"));
    let programs: [(&str, &[&str]); 3] = [
        ("zenity", &["--error", "--no-markup", &titled, &as_text]),
        ("kdialog", &[&titled, "--error", &plain]),
        ("xmessage", &["-center", "-title", title, &format!(" {text}")]),
    ];
    if has_display("DISPLAY") || has_display("WAYLAND_DISPLAY") {
        _ = programs.iter().any(|(program, arguments)| start(program, arguments));
    }
}

/// The box outlives this program, so that a launcher is not kept waiting for it.
fn start(program: &str, arguments: &[&str]) -> bool {
    let mut command = Command::new(program);
    command.args(arguments).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    let Ok(mut child) = command.spawn() else { return false };
    let ended = (0..CHECKS).find_map(|_| {
        std::thread::sleep(BETWEEN_CHECKS);
        child.try_wait().ok()?
    });
    ended.is_none_or(|status| status.success())
}
