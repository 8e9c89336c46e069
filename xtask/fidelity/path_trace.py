"""Path-traces a model under a panorama with Blender's Cycles. Its one argument is the shot, as JSON."""

import json
import math
import sys

import bpy
from mathutils import Vector

SAMPLES = 64


def from_gltf(point):
    return Vector((point[0], -point[2], point[1]))


def add_model(path):
    bpy.ops.import_scene.gltf(filepath=path, disable_bone_shape=True, guess_original_bind_pose=False)
    for each in bpy.data.objects:
        each.animation_data_clear()
        each.hide_render |= each.type == "LIGHT"
    for armature in bpy.data.armatures:
        armature.pose_position = "REST"


def add_sky(scene, path):
    scene.world = bpy.data.worlds.new("sky")
    scene.world.use_nodes = True
    nodes, links = scene.world.node_tree.nodes, scene.world.node_tree.links
    direction, turn, panorama = (
        nodes.new(kind) for kind in ("ShaderNodeTexCoord", "ShaderNodeMapping", "ShaderNodeTexEnvironment")
    )
    # The middle of a panorama is at +X here, and at glTF's -Z in Floptle.
    turn.inputs["Rotation"].default_value[2] = -math.pi / 2
    panorama.image = bpy.data.images.load(path)
    links.new(direction.outputs["Generated"], turn.inputs["Vector"])
    links.new(turn.outputs[0], panorama.inputs["Vector"])
    links.new(panorama.outputs["Color"], nodes["Background"].inputs["Color"])


def add_camera(scene, view, fov):
    eye, target = from_gltf(view["eye"]), from_gltf(view["target"])
    lens = bpy.data.cameras.new("camera")
    lens.angle, lens.clip_start, lens.clip_end = math.radians(fov), view["near"], view["near"] * 1000
    scene.camera = bpy.data.objects.new("camera", lens)
    scene.camera.location = eye
    scene.camera.rotation_euler = (target - eye).to_track_quat("-Z", "Y").to_euler()
    scene.collection.objects.link(scene.camera)


def render(shot):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    add_model(shot["model"])
    add_sky(scene, shot["sky"])
    add_camera(scene, shot["view"], shot["fov"])
    scene.render.engine = "CYCLES"
    scene.cycles.samples, scene.cycles.pixel_filter_type = SAMPLES, "BOX"
    scene.cycles.denoising_prefilter, scene.cycles.sample_clamp_indirect = "FAST", 0
    scene.view_settings.view_transform, scene.render.dither_intensity = "Standard", 0
    scene.render.resolution_x = scene.render.resolution_y = shot["side"]
    scene.render.filepath = shot["out"]
    bpy.ops.render.render(write_still=True)


render(json.loads(sys.argv[1]))
