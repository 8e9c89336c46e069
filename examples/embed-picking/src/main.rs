//! Adds a material and a picking pass to `floptle-render`, and writes `picking.png`.

use std::sync::mpsc::{Sender, channel};

use anyhow::{Context, Result};
use floptle_render::glam::DVec3;
use floptle_render::graph::{
    Bindings, Culling, Frame, MeshProgram, MeshStyle, Pass, Plan, Readback, Slot,
};
use floptle_render::host::{Offscreen, request_device};
use floptle_render::{
    Camera, Color, DrawError, Effects, MaterialHandle, MeshHandle, Picture, Renderer, Scene,
    Shader, Shading, Shape, Viewport,
};

/// A ball of hoops. Its holes show in its shadow, and can be picked through.
const HOOPS: &str = "
    struct Params { hoops: f32, glow: vec3f }
    const DEFAULTS = Params(5.0, vec3f(0.0));

    fn surface(input: SurfaceInput, base: Surface) -> Surface {
        var result = base;
        result.alpha = step(0.5, fract(input.local_position.y * params.hoops + 0.25));
        result.emissive = params.glow;
        return result;
    }";

const PICK: &str = "
    @fragment fn pick(in: Fragment, @builtin(front_facing) front: bool) -> @location(0) u32 {
        if is_cut_out(surface_of(in, front)) { discard; }
        return in.object;
    }";

const NUMBERS: Slot = Slot("object numbers");
const DEPTH: Slot = Slot("picking depth");

/// Draws each object's number in place of its colour, and sends back one pixel.
struct Picking {
    program: MeshProgram,
    pixel: [u32; 2],
    answers: Sender<Readback>,
}

impl Pass for Picking {
    fn name(&self) -> &str {
        "picking"
    }

    fn declare(&self, plan: &mut Plan) {
        plan.create(NUMBERS, wgpu::TextureFormat::R32Uint, plan.view.scene_size());
        plan.create(DEPTH, Slot::DEPTH_FORMAT, plan.view.scene_size());
        plan.keep_alive();
    }

    fn record(&mut self, frame: &mut Frame) -> Result<(), DrawError> {
        let list = frame.cull(&Culling::new(frame.lens.clip_from_world), &Bindings::NONE)?;
        let pixel = Viewport { x: self.pixel[0], y: self.pixel[1], width: 1, height: 1 };
        let mut pass = frame.begin(Some(NUMBERS), Some(DEPTH))?;
        pass.set_scissor_rect(pixel.x, pixel.y, 1, 1);
        self.program.draw(frame, &mut pass, &list, MeshStyle::new("pick"));
        drop(pass);
        // Nobody need be listening.
        self.answers.send(frame.read_back(NUMBERS, Some(pixel))?).ok();
        Ok(())
    }
}

/// Says which of three balls in a row is at `pixel`, and draws them with that one alight.
async fn pick(pixel: [u32; 2]) -> Result<(Option<usize>, Picture)> {
    let (ball, material) = (MeshHandle::new(Shape::Sphere.mesh())?, MaterialHandle::default());
    material.set_shading(Some(Shading::new(&Shader::new("hoops.wgsl", HOOPS)?)));
    let mut scene = Scene::new();
    let balls = [DVec3::NEG_X * 1.2, DVec3::ZERO, DVec3::X * 1.2].map(|position| {
        let id = scene.add_mesh(&ball, &material);
        scene.set_position(id, position);
        id
    });

    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    let gpu = request_device(&instance, None).await?;
    let (mut renderer, (answers, asked)) = (Renderer::new(&gpu.device, &gpu.queue), channel());
    renderer.add_pass(Picking { program: MeshProgram::new("pick.wgsl", PICK)?, pixel, answers });
    let target = Offscreen::new(&gpu.device, &gpu.queue, 640, 320)?;
    let (camera, effects) = (Camera::looking_at(DVec3::Z * 2.5, DVec3::ZERO), Effects::default());
    target.capture(&mut renderer, &scene, camera, &effects).await?;

    // A game would look again on each frame until the bytes have come.
    let bytes = asked.try_iter().last().and_then(|answer| answer.bytes()).context("no answer")?;
    let picked = scene.object_at(u32::from_le_bytes(bytes[..].try_into()?));
    if let Some(id) = picked {
        // One object's own value. All three are still one draw.
        scene.set_param(id, "glow", Color::srgb(1.0, 0.4, 0.0))?;
    }
    renderer.remove_pass("picking");
    let picture = target.capture(&mut renderer, &scene, camera, &effects).await?;
    Ok((balls.iter().position(|&id| Some(id) == picked), picture))
}

fn main() -> Result<()> {
    let (picked, picture) = pollster::block_on(pick([455, 148]))?;
    println!("picked ball {picked:?}");
    Ok(std::fs::write("picking.png", picture.to_png())?)
}

#[test]
fn a_hoop_is_picked_and_a_gap_is_not() {
    let pixels = [[455, 148], [320, 148], [320, 160], [320, 10]];
    let picked = pixels.map(|pixel| pollster::block_on(pick(pixel)).unwrap().0);
    assert_eq!(picked, [Some(2), Some(1), None, None]);
}
