//! Buffers, compute, mip levels, samples, kept and imported slots, and meshes in a pass's own way.

use std::sync::{Arc, Mutex};

use floptle_render::glam::{Mat4, Vec3};
use floptle_render::graph::*;
use floptle_render::*;
use wgpu::TextureFormat as Format;

use crate::studio::*;

const OWN: Slot = Slot("own");
const OTHER: Slot = Slot("other");
const OWN_DEPTH: Slot = Slot("own depth");

type Recorded = Result<Vec<Readback>, DrawError>;

/// A pass of two closures, which keeps whatever it reads back.
struct Sketch<D, R>(D, R, Arc<Mutex<Vec<Readback>>>);

impl<D: Fn(&mut Plan) + Send, R: FnMut(&mut Frame) -> Recorded + Send> Pass for Sketch<D, R> {
    fn name(&self) -> &str {
        "sketch"
    }

    fn declare(&self, plan: &mut Plan) {
        (self.0)(plan);
    }

    fn record(&mut self, frame: &mut Frame) -> Result<(), DrawError> {
        (self.1)(frame).map(|read| *self.2.lock().unwrap() = read)
    }
}

/// Adds a pass, and gives what draws a frame and says what the pass read back.
fn sketch<D: Fn(&mut Plan) + Send + 'static, R: FnMut(&mut Frame) -> Recorded + Send + 'static>(
    studio: &mut Studio,
    declare: D,
    record: R,
) -> impl Fn(&mut Studio) -> Result<Vec<Vec<u8>>, DrawError> + use<D, R> {
    let read = Arc::default();
    studio.renderer.add_pass(Sketch(declare, record, Arc::clone(&read)));
    move |studio| {
        studio.frame()?;
        let arrived = |readback: &Readback| loop {
            GPU.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
            // Another test's thread may be the one that is told.
            if let Some(bytes) = readback.bytes() {
                break bytes;
            }
        };
        Ok(read.lock().unwrap().iter().map(arrived).collect())
    }
}

fn program(studio: &Studio, wgsl: &str, own: &[wgpu::BindingType]) -> Program {
    Program::with_bindings(studio.renderer.gpu(), "own.wgsl", wgsl, own).unwrap()
}

const COUNTERS: wgpu::BindingType = wgpu::BindingType::Buffer {
    ty: wgpu::BufferBindingType::Storage { read_only: false },
    has_dynamic_offset: false,
    min_binding_size: None,
};

#[test]
fn compute_counts_into_a_buffer_that_is_cleared_kept_or_the_hosts() {
    let wgsl = "@group(2) @binding(0) var<storage, read_write> red: atomic<u32>;
        @compute @workgroup_size(8, 8) fn count(@builtin(global_invocation_id) at: vec3u) {
            atomicAdd(&red, u32(textureLoad(source, at.xy, 0).r));
        }";
    let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC;
    let hosts = GPU.device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: 4,
        usage,
        mapped_at_creation: false,
    });
    for (resource, second) in [
        (Resource::buffer(4), 1),
        (Resource::buffer(4).kept(), 2),
        (Resource::imported_buffer(&hosts), 2),
    ] {
        let mut studio = Studio::plain();
        studio.add(card(unlit(RED)), [0.0; 3], 1.0);
        let mut program = program(&studio, wgsl, &[COUNTERS]);
        let declare = move |plan: &mut Plan| {
            plan.read(Slot::COLOR);
            plan.provide(OWN, resource.clone());
            plan.keep_alive();
        };
        let frame = sketch(&mut studio, declare, move |frame| {
            let own = &[frame.buffer(OWN).unwrap().as_entire_binding()];
            let bindings = Bindings { source: frame.input(Slot::COLOR), own, ..Bindings::NONE };
            program.dispatch(frame, "count", &bindings, [SIDE / 8, SIDE / 8, 1])?;
            Ok(vec![frame.read_back(OWN, None)?])
        });
        for times in [1, second] {
            assert_eq!(frame(&mut studio).unwrap(), [(MIDDLE * MIDDLE * times).to_le_bytes()]);
        }
    }
}

#[test]
fn a_kept_texture_holds_its_picture_through_other_changes_until_its_size_changes() {
    let mut studio = Studio::plain();
    let mut program = program(
        &studio,
        "@fragment fn add() -> @location(0) vec4f { return vec4f(0.2, 0.0, 0.0, 0.0); }",
        &[],
    );
    let declare = |plan: &mut Plan| {
        plan.provide(
            OWN,
            Resource::texture(Format::Rgba8Unorm, [1, plan.view.effects.exposure as u32]).kept(),
        );
        plan.keep_alive();
    };
    let mut frames = 0;
    let frame = sketch(&mut studio, declare, move |frame| {
        assert_eq!(frame.is_new(OWN), [true, false, true][frames]);
        frames += 1;
        program.fill(frame, OWN, Style::screen("add").blended(), &Bindings::NONE)?;
        Ok(vec![frame.read_back(OWN, Some(Viewport { x: 0, y: 0, width: 1, height: 1 }))?])
    });
    assert_eq!(frame(&mut studio).unwrap()[0][0], 51);
    studio.effects.fxaa = true;
    assert_eq!(frame(&mut studio).unwrap()[0][0], 102);
    studio.effects.exposure = 2.0;
    assert_eq!(frame(&mut studio).unwrap()[0][0], 51);
}

#[test]
fn a_pass_draws_to_any_level_of_any_layer_and_compute_writes_a_texture() {
    let mut studio = Studio::plain();
    let layers = wgpu::BindingType::Texture {
        sample_type: wgpu::TextureSampleType::Float { filterable: true },
        view_dimension: wgpu::TextureViewDimension::D2Array,
        multisampled: false,
    };
    let (access, view_dimension) =
        (wgpu::StorageTextureAccess::WriteOnly, wgpu::TextureViewDimension::D2);
    let wgsl = "@group(2) @binding(0) var layers: texture_2d_array<f32>;
        @group(2) @binding(1) var out: texture_storage_2d<rgba8unorm, write>;
        @compute @workgroup_size(1) fn gather() {
            textureStore(out, vec2i(), vec4f(textureLoad(layers, vec2i(), 2, 1).r, textureLoad(layers, vec2i(), 1, 2).g, 0.0, 1.0));
        }";
    let mut program = program(
        &studio,
        wgsl,
        &[
            layers,
            wgpu::BindingType::StorageTexture {
                access,
                format: Format::Rgba8Unorm,
                view_dimension,
            },
        ],
    );
    let declare = |plan: &mut Plan| {
        plan.provide(
            OWN,
            Resource::texture(Format::Rgba8Unorm, [8, 8]).with_mips(99).with_layers(3),
        );
        plan.provide(OTHER, Resource::texture(Format::Rgba8Unorm, [1, 1]).as_storage());
        plan.keep_alive();
    };
    let frame = sketch(&mut studio, declare, move |frame| {
        frame.begin_with(&[Attachment::new(OWN).at(1, 2).cleared_to(RED)], None)?;
        frame.begin_with(&[Attachment::new(OWN).at(2, 1).cleared_to(GREEN)], None)?;
        assert!(
            frame.level(OWN, 3, 2).is_some()
                && frame.level(OWN, 4, 0).is_none()
                && frame.level(OWN, 0, 3).is_none()
        );
        let own = &[OWN, OTHER]
            .map(|slot| wgpu::BindingResource::TextureView(frame.output(slot).unwrap()));
        program.dispatch(frame, "gather", &Bindings { own, ..Bindings::NONE }, [1; 3])?;
        Ok(vec![frame.read_back(OTHER, None)?])
    });
    assert_eq!(frame(&mut studio).unwrap(), [[255, 255, 0, 255]]);
}

#[test]
fn meshes_are_drawn_with_samples_to_several_attachments() {
    const SMOOTH: Slot = Slot("smooth");
    let mut studio = Studio::plain();
    studio.add(Model::shape(Shape::Sphere, Material::default()), [0.0; 3], 1.0);
    let wgsl = "struct Both { @location(0) cover: vec4f, @location(1) normal: vec4f }
        @fragment fn both(in: Fragment) -> Both { return Both(vec4f(1.0), vec4f(in.normal, 1.0)); }";
    let mut meshes = MeshProgram::new("both.wgsl", wgsl).unwrap();
    let declare = |plan: &mut Plan| {
        for (slot, format) in
            [(OWN, Format::R8Unorm), (OTHER, Format::Rgba16Float), (OWN_DEPTH, Slot::DEPTH_FORMAT)]
        {
            plan.provide(slot, Resource::texture(format, [16, 16]).with_samples(4));
        }
        plan.create(SMOOTH, Format::R8Unorm, [16, 16]);
        plan.keep_alive();
    };
    let frame = sketch(&mut studio, declare, move |frame| {
        let list = frame.draw_list(Phase::Opaque, &Bindings::NONE)?;
        let colors = [Attachment::new(OWN).resolved_to(SMOOTH), Attachment::new(OTHER)];
        let mut pass = frame.begin_with(&colors, Some(Attachment::new(OWN_DEPTH)))?;
        meshes.draw(frame, &mut pass, &list, MeshStyle::new("both"));
        drop(pass);
        Ok(vec![frame.read_back(SMOOTH, None)?])
    });
    let cover = frame(&mut studio).unwrap().remove(0);
    assert_eq!((cover.len(), cover[0], cover[8 * 16 + 8]), (256, 0, 255));
    assert!(cover.iter().filter(|it| (1..255).contains(*it)).count() > 10);
}

#[test]
fn an_outside_pass_culls_for_itself_and_meets_the_holes_of_each_material() {
    let mut studio = Studio::plain();
    let holed =
        shaded(unlit(RED), surface("fn pick() {}", "result.alpha = f32(input.uv.x < 0.5);"));
    let front = studio.put(square(), &holed, [50.0, 0.0, 0.0], 2.0);
    let back = studio.add(
        card(Material { alpha: AlphaMode::Blend, ..unlit(GREEN) }),
        [50.0, 0.0, -1.0],
        2.0,
    );
    let wgsl =
        "@fragment fn pick(in: Fragment, @builtin(front_facing) front: bool) -> @location(0) u32 {
        if is_cut_out(surface_of(in, front)) { discard; }
        return in.object;
    }";
    let mut meshes = MeshProgram::new("pick.wgsl", wgsl).unwrap();
    let declare = |plan: &mut Plan| {
        plan.create(OWN, Format::R32Uint, [4, 1]);
        plan.create(OWN_DEPTH, Slot::DEPTH_FORMAT, [4, 1]);
        plan.keep_alive();
    };
    let frame = sketch(&mut studio, declare, move |frame| {
        let aside = frame.lens.clip_from_world * Mat4::from_translation(Vec3::X * -50.5);
        let list = frame.cull(&Culling::new(aside), &Bindings::NONE)?;
        assert_eq!(list.len(), 2);
        let mut pass = frame.begin(Some(OWN), Some(OWN_DEPTH))?;
        meshes.draw(frame, &mut pass, &list, MeshStyle::new("pick"));
        drop(pass);
        Ok(vec![frame.read_back(OWN, None)?])
    });
    let numbers = frame(&mut studio).unwrap().remove(0);
    let picked = Vec::from_iter(
        numbers.as_chunks().0.iter().map(|it| studio.scene.object_at(u32::from_le_bytes(*it))),
    );
    assert_eq!(picked, [Some(front), Some(back), Some(back), None]);
}

#[test]
fn a_pass_that_is_not_ready_lets_the_picture_through() {
    let mut studio = Studio::plain();
    studio.add(card(unlit(RED)), [0.0; 3], 1.0);
    let frame = sketch(
        &mut studio,
        |plan| plan.filter(Slot::COLOR),
        |frame| {
            frame.begin(Some(Slot::COLOR), None)?;
            Err(DrawError::Pending)
        },
    );
    frame(&mut studio).unwrap();
    assert_eq!(middle(&studio.read()), [255, 0, 0]);
}

#[test]
fn a_slot_that_the_device_would_refuse_is_named_first() {
    let plain = Resource::texture(Format::Rgba8Unorm, [4, 4]);
    type Record = fn(&mut Frame) -> Recorded;
    let nothing: Record = |_| Ok(Vec::new());
    let cases: [(_, Record, _); 7] = [
        (plain.clone().with_samples(3), nothing, "samples"),
        (plain.clone().with_samples(4).with_mips(2), nothing, "samples"),
        (Resource::texture(Slot::IMAGE_FORMAT, [4, 4]).as_storage(), nothing, "format"),
        (Resource::buffer(u64::MAX), nothing, "limit"),
        (
            plain.clone(),
            |frame| frame.begin_with(&[Attachment::new(OWN).at(1, 0)], None).map(|_| Vec::new()),
            "level",
        ),
        (
            plain.clone(),
            |frame| frame.begin(Some(OWN), Some(Slot::DEPTH)).map(|_| Vec::new()),
            "one size",
        ),
        (
            plain,
            |frame| {
                frame
                    .read_back(OWN, Some(Viewport { x: 3, y: 0, width: 2, height: 1 }))
                    .map(|it| vec![it])
            },
            "within",
        ),
    ];
    for (resource, record, words) in cases {
        let mut studio = Studio::plain();
        let declare = move |plan: &mut Plan| {
            plan.provide(OWN, resource.clone());
            plan.read(Slot::DEPTH);
            plan.keep_alive();
        };
        let error = sketch(&mut studio, declare, record)(&mut studio).unwrap_err().to_string();
        assert!(error.contains("`sketch`") && error.contains(words), "{error}");
    }
}
