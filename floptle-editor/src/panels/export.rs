//! Runs `floptle export` and `floptle serve`, and shows what they say.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, TryRecvError, channel};

use egui::{Button, Context, RichText, ScrollArea, Ui};

use crate::editor::{BAD, DIM, Editor};
use crate::{Error, Result};

const TARGETS: [(&str, &str); 3] =
    [("web", "A folder for any web host"), ("html", "One page"), ("desktop", "A program")];

/// A run of the tool, which ends with this.
struct Running {
    child: Child,
    said: Receiver<String>,
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

#[derive(Default)]
pub(super) struct Exporting {
    target: usize,
    export: Option<Running>,
    server: Option<Running>,
    lines: Vec<String>,
    /// Whether the last export went well, once it has ended.
    outcome: Option<bool>,
}

impl Editor {
    fn run_tool(&self, ctx: &Context, arguments: &[&str]) -> Result<Running> {
        let mut command = Command::new(&self.workspace.tool);
        command
            .args(arguments)
            .current_dir(&self.workspace.root)
            .stdin(Stdio::null())
            .stderr(Stdio::piped());
        let mut child = command.spawn().map_err(|cause| {
            Error(format!("cannot run {}: {cause}", self.workspace.tool.display()))
        })?;
        let ((sender, said), errors, ctx) = (channel(), child.stderr.take(), ctx.clone());
        std::thread::spawn(move || {
            for line in errors
                .into_iter()
                .flat_map(|it| BufReader::new(it).lines())
                .map_while(std::io::Result::ok)
            {
                _ = sender.send(line);
                ctx.request_repaint();
            }
        });
        Ok(Running { child, said })
    }

    pub(super) fn export(&mut self, ui: &mut Ui) -> bool {
        ui.heading("Export");
        let own = &mut self.console.export;
        own.hear();
        let is_busy = own.export.is_some();
        ui.add_enabled_ui(!is_busy, |ui| {
            ui.horizontal(|ui| {
                for (at, (_, about)) in TARGETS.iter().enumerate() {
                    own.outcome.take_if({
                        let has_changed = ui.radio_value(&mut own.target, at, *about).changed();
                        move |_| has_changed
                    });
                }
            })
        });
        let (target, outcome) = (TARGETS[own.target].0, own.outcome);
        let folder = format!("export/{target}");
        ui.colored_label(DIM, format!("It is written to {folder}, in the project's folder."));
        egui::Frame::NONE
            .fill(ui.visuals().extreme_bg_color)
            .inner_margin(6)
            .corner_radius(4)
            .show(ui, |ui| {
                ScrollArea::both()
                    .max_height(260.0)
                    .min_scrolled_height(260.0)
                    .auto_shrink(false)
                    .stick_to_bottom(true)
                    .show(ui, |ui| {
                        own.lines.iter().for_each(|line| {
                            _ = ui.add(egui::Label::new(RichText::new(line).monospace()).extend())
                        });
                    });
            });
        let buttons = |ui: &mut Ui| {
            let can_open = outcome == Some(true) && target != "desktop";
            let clicks =
                [("Export Now", !is_busy), ("Open in a Browser", can_open), ("Close", true)];
            let clicks = clicks
                .map(|(name, is_enabled)| ui.add_enabled(is_enabled, Button::new(name)).clicked());
            _ = match outcome {
                _ if is_busy => ui.spinner(),
                Some(false) => ui.colored_label(BAD, "Nothing was exported"),
                done => ui.label(if done.is_some() { "Done" } else { "" }),
            };
            clicks
        };
        let [exports, opens, closes] = ui.horizontal(buttons).inner;
        if exports && (!self.document.is_unsaved() || self.save()) {
            let export = self.attempt(
                self.run_tool(ui.ctx(), &["export", ".", "--target", target, "--out", &folder]),
            );
            self.console.export =
                Exporting { export, target: self.console.export.target, ..Exporting::default() };
        } else if opens && target == "html" {
            self.attempt(
                open::that_detached(self.workspace.root.join(folder).join("game.html"))
                    .map_err(crate::error),
            );
        } else if opens {
            self.console.export.server =
                self.attempt(self.run_tool(ui.ctx(), &["serve", &folder, "--port", "0"]));
        }
        closes
    }
}

impl Exporting {
    fn hear(&mut self) {
        for line in self.server.iter().flat_map(|server| server.said.try_iter()) {
            let address = line.split(' ').find(|word| word.starts_with("http://127.0.0.1:"));
            let failure = address.and_then(|address| open::that_detached(address).err());
            self.lines.extend(
                [line]
                    .into_iter()
                    .chain(failure.map(|cause| format!("No browser could be opened: {cause}"))),
            );
        }
        while let Some(export) = &mut self.export {
            match export.said.try_recv() {
                Ok(line) => self.lines.push(line),
                Err(TryRecvError::Empty) => return,
                Err(TryRecvError::Disconnected) => {
                    self.outcome = Some(export.child.wait().is_ok_and(|status| status.success()));
                    self.export = None;
                }
            }
        }
    }
}
