//! Finds the clips, joints, morph targets and shader parameters that scripts name and their files lack.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use floptle_fs::GamePath;
use floptle_luau::{CallSite, Checked, Origin, Written};
use floptle_player::sim::suggestion::suggest;
use floptle_player::{Asset, AssetJob, Game};
use floptle_render::Shader;

use super::findings::Finding;
use super::named_files::mentions;

const CLIP: &str = "clip";
const JOINT: &str = "joint";
const MORPH: &str = "morph target";
const PARAMETER: &str = "parameter";

/// The names of each kind in one file.
type Names = BTreeMap<&'static str, BTreeSet<String>>;

struct Survey<'a> {
    game: &'a Game,
    files: BTreeMap<String, Option<Names>>,
    /// The options that each script's node is spawned with, where those are all the ways that it is.
    spawns: BTreeMap<GamePath, Vec<&'a Written>>,
    /// The clips that scripts add to models, unless one works a name out.
    added_clips: Option<BTreeSet<String>>,
    changes_materials: bool,
}

pub(super) fn findings(
    game: &Game,
    scripts: &BTreeMap<GamePath, Checked>,
) -> BTreeMap<GamePath, Vec<Finding>> {
    let mut survey = Survey::new(game, scripts);
    let of_script = |(path, checked): (&GamePath, &Checked)| {
        let mut lacking = Vec::new();
        for call in &checked.calls {
            call.arguments.iter().for_each(|argument| survey.check_params(argument, &mut lacking));
            let spawns = match call.receiver {
                Origin::Call(at) => Vec::from_iter(spawn_options(&checked.calls[at])),
                Origin::Subject => survey.spawns.get(path).cloned().unwrap_or_default(),
                Origin::Unknown => continue,
            };
            lacking.extend(
                names_in(call)
                    .into_iter()
                    .filter_map(|(kind, name)| survey.check_name(&spawns, kind, name)),
            );
        }
        let found =
            lacking.into_iter().map(|(line, message)| Finding::at_line(path, line, message));
        (path.clone(), found.collect())
    };
    scripts.iter().map(of_script).collect()
}

fn spawn_options(call: &CallSite) -> Option<&Written> {
    call.arguments.first().filter(|_| call.name == "scene.spawn")
}

fn field<'a>(table: &'a Written, name: &str) -> Option<&'a Written> {
    if let Written::Table(fields, _) = table { fields.get(name).map(|it| &it.0) } else { None }
}

fn text(value: &Written) -> Option<&str> {
    if let Written::Text(text, _) = value { Some(text) } else { None }
}

/// What a method's arguments name in its node's files.
fn names_in(call: &CallSite) -> Vec<(&'static str, Written)> {
    let argument = |at: usize| call.arguments.get(at).cloned().unwrap_or_default();
    let keys = |table| match table {
        Written::Table(fields, _) => {
            fields.into_iter().map(|(key, (_, line))| (CLIP, Written::Text(key, line))).collect()
        }
        _ => Vec::new(),
    };
    match &call.name[..] {
        "play" => vec![
            (CLIP, argument(0)),
            (JOINT, field(&argument(1), "mask").cloned().unwrap_or_default()),
        ],
        "addEvent" => vec![(CLIP, argument(0))],
        "addBlend" => keys(argument(1)),
        "joint" | "socket" | "aimJoint" | "reachJoint" | "springJoint" => {
            vec![(JOINT, argument(0))]
        }
        "setMorph" | "getMorph" => vec![(MORPH, argument(0))],
        "setParam" => vec![(PARAMETER, argument(0))],
        _ => Vec::new(),
    }
}

impl<'a> Survey<'a> {
    fn new(game: &'a Game, scripts: &'a BTreeMap<GamePath, Checked>) -> Self {
        let mut survey = Self {
            game,
            files: BTreeMap::new(),
            spawns: BTreeMap::new(),
            added_clips: Some(BTreeSet::new()),
            changes_materials: false,
        };
        for call in scripts.values().flat_map(|checked| &checked.calls) {
            if let Some(options) = spawn_options(call)
                && let Some(Ok(script)) = field(options, "script").and_then(text).map(str::parse)
            {
                survey.spawns.entry(script).or_default().push(options);
            }
            let first = call.arguments.first().and_then(text);
            let added = match &call.name[..] {
                "addBlend" => first.map(|name| BTreeSet::from([name.into()])),
                "addClips" if call.arguments.len() > 1 => None,
                "addClips" => first.and_then(|file| {
                    // A file with one clip lends it under the file's name too.
                    let stem = std::path::Path::new(file).file_stem()?.to_string_lossy().into();
                    Some(survey.names(file)?.get(CLIP)?.iter().cloned().chain([stem]).collect())
                }),
                _ => Some(BTreeSet::new()),
            };
            survey.added_clips = survey.added_clips.take().zip(added).map(|(mut all, added)| {
                all.extend(added);
                all
            });
            survey.changes_materials |= call.name == "setMaterial";
        }
        let mut counts = BTreeMap::<GamePath, usize>::new();
        for mention in scripts.keys().flat_map(|script| mentions(game, script)) {
            *counts.entry(mention.path).or_default() += 1;
        }
        survey.spawns.retain(|script, spawns| counts.get(script) == Some(&spawns.len()));
        survey
    }

    /// A file that does not load says so itself.
    fn names(&mut self, file: &str) -> Option<&Names> {
        let read = || {
            let path: GamePath = file.parse().ok()?;
            if path.extension().as_deref() == Some("wgsl") {
                let shader =
                    Shader::new(file, &String::from_utf8_lossy(&self.game.files.read(&path).ok()?))
                        .ok()?;
                return Some(Names::from([(
                    PARAMETER,
                    shader.params().map(String::from).collect(),
                )]));
            }
            let Asset::Model(model) =
                AssetJob::new(Arc::clone(&self.game.files), path).finish().ok()?
            else {
                return None;
            };
            let nodes = &model.data().nodes;
            Some(Names::from([
                (CLIP, model.clips().iter().map(|clip| clip.name().into()).collect()),
                (JOINT, nodes.iter().map(|node| node.name.to_string()).collect()),
                (
                    MORPH,
                    (0..nodes.len())
                        .flat_map(|at| model.morphs_of(at))
                        .map(|it| it.0.into())
                        .collect(),
                ),
            ]))
        };
        self.files.entry(file.into()).or_insert_with(read).as_ref()
    }

    /// A line and a message, if none of `files` has the name.
    fn lacks(
        &mut self,
        files: &[&str],
        kind: &'static str,
        name: &str,
        line: u32,
    ) -> Option<(u32, String)> {
        let mut known = if kind == CLIP { self.added_clips.clone()? } else { BTreeSet::new() };
        for file in files {
            known.extend(self.names(file)?.get(kind)?.iter().cloned());
        }
        let hint = if known.is_empty() {
            ", nor any other".into()
        } else {
            suggest(name, known.iter().map(String::as_str))
        };
        let file = files.first().filter(|_| !known.contains(name))?;
        Some((line, format!("{file} has no {kind} `{name}`{hint}")))
    }

    fn check_name(
        &mut self,
        spawns: &[&Written],
        kind: &'static str,
        name: Written,
    ) -> Option<(u32, String)> {
        let Written::Text(name, line) = name else { return None };
        let file_of = |options| match kind {
            PARAMETER => text(field(field(options, "material")?, "shader")?)
                .filter(|_| !self.changes_materials),
            _ => text(field(options, "model")?),
        };
        let files: Vec<_> = spawns.iter().copied().map(file_of).collect::<Option<_>>()?;
        self.lacks(&files, kind, &name, line)
    }

    /// Looks at each `params` that stands beside a `shader`.
    fn check_params(&mut self, value: &Written, lacking: &mut Vec<(u32, String)>) {
        let Written::Table(fields, items) = value else { return };
        if let (Some(file), Some(Written::Table(params, _))) =
            (field(value, "shader").and_then(text), field(value, "params"))
        {
            lacking.extend(
                params
                    .iter()
                    .filter_map(|(name, (_, line))| self.lacks(&[file], PARAMETER, name, *line)),
            );
        }
        fields
            .values()
            .map(|it| &it.0)
            .chain(items)
            .for_each(|inner| self.check_params(inner, lacking));
    }
}
