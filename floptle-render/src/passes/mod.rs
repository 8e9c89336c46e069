//! The built-in passes. They use only the crate's public names: a test builds them from outside.

/// The program of a file in `shaders`.
macro_rules! program {
    ($name:literal) => {
        crate::graph::Program::trusted(
            concat!($name, ".wgsl"),
            crate::include_wgsl!(concat!("shaders/", $name, ".wgsl")),
        )
    };
}

mod ambient_occlusion;
mod bloom;
mod decals;
mod effects;
mod environment_maps;
mod frost;
mod grid;
mod host_depth;
mod lens_blur;
mod lines;
mod meshes;
mod opaque;
mod outline;
mod particles;
mod picture_filters;
mod present;
mod raymarch;
mod shadows;
mod sky;
mod sprites;
mod tone_mapping;
mod translucent;
mod ui;

use std::hint::black_box;

use crate::graph::{Frame, Pass, Plan, Preparation, Program, Slot, Stage, Style, TargetFormats};
use crate::{DrawError, ShaderKind, Shading};

type Make = fn() -> Box<dyn Pass>;

// A page leaves out the passes that its game has no word of.
static FLOPTLE_PART_DECALS: Option<Make> = Some(decals::pass);
static FLOPTLE_PART_SOLIDS: Option<&[Make; 2]> = Some(&[raymarch::shadow_pass, raymarch::pass]);
static FLOPTLE_PART_SKY: Option<Make> = Some(|| Box::new(environment_maps::EnvironmentMaps::new()));
static FLOPTLE_PART_HOST_DEPTH: Option<&[Make; 2]> =
    Some(&[host_depth::import_pass, host_depth::export_pass]);
static FLOPTLE_PART_EFFECTS: Option<&[Make; 8]> = Some(&[
    ambient_occlusion::pass,
    grid::pass,
    lens_blur::depth_of_field_pass,
    lens_blur::motion_blur_pass,
    bloom::pass,
    || Box::new(outline::Outline::new()),
    picture_filters::fxaa_pass,
    picture_filters::palette_pass,
]);

fn each_of<const N: usize>(gate: &Option<&[Make; N]>) -> [Option<Make>; N] {
    black_box(gate).map_or([None; N], |all| all.map(Some))
}

/// Every built-in pass. Within a stage, those that change the same slot run in this order.
pub(crate) fn built_in() -> Vec<Box<dyn Pass>> {
    let [solid_shadows, solids] = each_of(&FLOPTLE_PART_SOLIDS);
    let [import_depth, export_depth] = each_of(&FLOPTLE_PART_HOST_DEPTH);
    let [occlusion, grid, depth_of_field, motion_blur, bloom, outlines, fxaa, palette] =
        each_of(&FLOPTLE_PART_EFFECTS);
    let all: [Option<Make>; _] = [
        // What the lights see.
        Some(|| Box::new(shadows::ShadowMaps::new())),
        solid_shadows,
        *black_box(&FLOPTLE_PART_SKY),
        // Solid things, and the sky.
        import_depth,
        Some(|| Box::new(opaque::Prepass(meshes::program()))),
        Some(|| Box::new(opaque::Opaque::new())),
        solids,
        *black_box(&FLOPTLE_PART_DECALS),
        occlusion,
        // Translucent things.
        grid,
        Some(sprites::light_pass),
        Some(|| Box::new(translucent::Translucent::new())),
        Some(lines::pass),
        // The lens, while bright light is still bright.
        depth_of_field,
        motion_blur,
        bloom,
        // The scene's light becomes a picture, and in the end fills the target.
        Some(present::pass),
        Some(tone_mapping::pass),
        // The picture. Outlines come before smoothing, and the palette after everything.
        outlines,
        fxaa,
        Some(|| Box::new(effects::Chain::new())),
        palette,
        // The target, at full size.
        export_depth,
        Some(ui::pass),
    ];
    all.into_iter().flatten().map(|make| make()).collect()
}

type Recorded = Result<(), DrawError>;

/// Sets a pipeline that calls a game's shader. If that has a fault, it is reported and left out.
fn set_shaded(
    frame: &mut Frame,
    pass: &mut wgpu::RenderPass,
    (program, style): (&mut Program, Style),
    shading: Option<&Shading>,
    kind: ShaderKind,
) -> Recorded {
    let is_right_kind = shading.map_or(Ok(()), |shading| shading.shader().require(kind));
    match is_right_kind
        .map_err(DrawError::from)
        .and_then(|()| program.set(frame, pass, style, shading))
    {
        Err(error) if shading.is_some() && error != DrawError::Pending => {
            frame.report(error);
            program.set(frame, pass, style, None)
        }
        outcome => outcome,
    }
}

/// A pass that is one shader, two functions, and whatever it keeps between frames.
struct ShaderPass<Kept> {
    name: &'static str,
    stage: Stage,
    program: Program,
    kept: Kept,
    vital: Option<Style>,
    declare: fn(&mut Plan),
    record: fn(&mut Frame, &mut Program, &mut Kept) -> Recorded,
}

fn shader_pass<Kept: Default + wgpu::WasmNotSend + 'static>(
    name: &'static str,
    stage: Stage,
    program: Program,
    declare: fn(&mut Plan),
    record: fn(&mut Frame, &mut Program, &mut Kept) -> Recorded,
) -> Box<dyn Pass> {
    Box::new(ShaderPass {
        name,
        stage,
        program,
        kept: Kept::default(),
        declare,
        record,
        vital: None,
    })
}

/// A pass without which there is no picture, so its pipelines are made before they are needed.
fn vital_pass(
    name: &'static str,
    stage: Stage,
    (program, style): (Program, Style),
    declare: fn(&mut Plan),
    record: fn(&mut Frame, &mut Program, &mut ()) -> Recorded,
) -> Box<dyn Pass> {
    Box::new(ShaderPass { name, stage, program, kept: (), declare, record, vital: Some(style) })
}

impl<Kept: wgpu::WasmNotSend> Pass for ShaderPass<Kept> {
    fn name(&self) -> &str {
        self.name
    }

    fn stage(&self) -> Stage {
        self.stage
    }

    fn prepare(&mut self, Preparation { gpu, views, .. }: &Preparation) {
        let Some(style) = self.vital.filter(|_| gpu.compiles_in_background()) else { return };
        for format in views.iter().map(|view| view.format).chain([Slot::IMAGE_FORMAT]) {
            self.program.prepare(gpu, style, TargetFormats::new(&[format], None));
        }
    }

    fn declare(&self, plan: &mut Plan) {
        (self.declare)(plan);
    }

    fn record(&mut self, frame: &mut Frame) -> Recorded {
        (self.record)(frame, &mut self.program, &mut self.kept)
    }
}
