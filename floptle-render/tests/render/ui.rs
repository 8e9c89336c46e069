//! The interface.

use floptle_render::glam::Vec2;
use floptle_render::*;

use crate::studio::*;

fn filled(fill: Color) -> BoxStyle {
    BoxStyle { fill, ..BoxStyle::default() }
}

/// The box around the pixels that are not black.
fn inked(picture: &Picture) -> Bounds {
    let places = (0..SIDE * SIDE).zip(pixels(picture)).filter(|(_, pixel)| pixel[..3] != [0; 3]);
    Bounds::around(places.map(|(at, _)| [(at % SIDE) as f32, (at / SIDE) as f32, 0.0].into()))
}

#[test]
fn a_box_has_round_corners_and_a_border_and_stays_until_cleared() {
    let mut studio = Studio::plain();
    let style = BoxStyle { radius: 12.0, border: 3.0, border_color: GREEN, ..filled(RED) };
    studio.scene.ui.rect(Rect::new(10.0, 20.0, 60.0, 40.0), &style);
    studio.shoot();
    let picture = studio.shoot();
    let [none, green, red] = [[0, 0, 0, 255], [0, 255, 0, 255], [255, 0, 0, 255]];
    assert_eq!([9, 10, 12, 13].map(|x| picture.pixel(x, 40)), [none, green, green, red]);
    assert_eq!(picture.pixel(11, 21), none);
    studio.scene.ui.clear();
    assert!(inked(&studio.shoot()).is_empty());
}

#[test]
fn clips_nest_and_follow_the_scale() {
    let mut studio = Studio::plain();
    let ui = &mut studio.scene.ui;
    ui.scale = 2.0;
    ui.push_clip(Rect::new(5.0, 5.0, 20.0, 20.0));
    ui.push_clip(Rect::new(15.0, 0.0, 99.0, 99.0));
    ui.rect(Rect::new(0.0, 0.0, 99.0, 99.0), &filled(RED));
    ui.pop_clip();
    ui.rect(Rect::new(0.0, 0.0, 10.0, 99.0), &filled(GREEN));
    ui.rect(Rect::new(f32::NAN, 0.0, 10.0, -5.0), &filled(GREEN));
    let picture = studio.shoot();
    assert_eq!(
        [0, 1].map(|channel| count(&picture, |pixel| pixel[channel] > 0)),
        [20 * 40, 10 * 40]
    );
}

#[test]
fn images_and_boxes_are_painted_in_order() {
    let mut studio = Studio::plain();
    let [sheet, white] = [&[[255, 0, 0, 255], [0, 0, 255, 255]][..], &[[255; 4]]]
        .map(|pixels| strip(pixels).picture);
    let (ui, from) = (&mut studio.scene.ui, |x| Rect::new(x, 0.0, 96.0, 96.0));
    ui.rect(from(0.0), &filled(GREEN));
    ui.image(
        from(10.0),
        &sheet,
        &BoxStyle { region: Rect::new(0.5, 0.0, 0.5, 1.0), ..BoxStyle::default() },
    );
    ui.rect(from(20.0), &filled(RED));
    ui.image(from(30.0), &white, &filled(GREEN.with_alpha(0.5)));
    let picture = studio.shoot();
    let [first, second, third, fourth] =
        [5, 10, 25, 35].map(|x| at(&picture, x as f32 / 48.0 - 0.99, 0.0));
    assert_eq!([first, second, third], [[0, 255, 0], [0, 0, 255], [255, 0, 0]]);
    assert_near(fourth, [127, 128, 0]);
}

#[test]
fn colours_blend_as_in_css_and_edges_that_touch_leave_no_seam() {
    let mut studio = Studio::plain();
    let ui = &mut studio.scene.ui;
    ui.scale = 0.75;
    for (x, y) in (0..20).flat_map(|x| (0..20).map(move |y| (x as f32, y as f32))) {
        ui.rect(Rect::new(x * 7.3, y * 10.0, 7.3, 10.0), &filled(Color::WHITE));
        ui.rect(Rect::new(x * 7.3, y * 10.0, 7.3, 10.0), &filled(Color::BLACK.with_alpha(0.5)));
    }
    let is_grey = |pixel: [u8; 4]| pixel[..3].iter().all(|part| (127..=128).contains(part));
    assert_eq!(count(&studio.shoot(), is_grey), (SIDE * SIDE) as usize);
}

#[test]
fn a_sliced_image_keeps_its_corners_and_a_gradient_runs_evenly() {
    let mut studio = Studio::plain();
    let sheet = strip(&[[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255]]).picture;
    let slice =
        Some(NineSlice { source: [1.0 / 3.0, 0.0, 1.0 / 3.0, 0.0], size: Vec2::splat(30.0) });
    let sliced = BoxStyle { slice, filter: Filter::Nearest, ..BoxStyle::default() };
    studio.scene.ui.image(Rect::new(0.0, 0.0, 96.0, 20.0), &sheet, &sliced);
    studio.scene.ui.image(Rect::new(0.0, 20.0, 10.0, 20.0), &sheet, &sliced);
    let gradient = Some(Gradient { to: Color::WHITE, direction: Vec2::X });
    studio
        .scene
        .ui
        .rect(Rect::new(0.0, 50.0, 85.0, 9.0), &BoxStyle { gradient, ..filled(Color::BLACK) });
    let picture = studio.shoot();
    let hue = |x, y| picture.pixel(x, y).iter().position(|&part| part == 255);
    assert_eq!([9, 10, 85, 86].map(|x| hue(x, 9)), [0, 1, 1, 2].map(Some));
    assert_eq!([4, 5].map(|x| hue(x, 30)), [0, 2].map(Some), "corners that do not fit shrink");
    for x in [10, 42, 80] {
        assert!(picture.pixel(x, 54)[0].abs_diff(x as u8 * 3 + 1) <= 2);
    }
}

#[test]
fn a_transform_turns_what_is_in_it_within_the_clip_and_a_blur_fades_an_edge() {
    let mut studio = Studio::plain();
    let ui = &mut studio.scene.ui;
    ui.push_clip(Rect::new(0.0, 0.0, 96.0, 80.0));
    ui.push_transform(UiTransform::about(Vec2::splat(48.0), std::f32::consts::FRAC_PI_2, 2.0));
    ui.rect(Rect::new(48.0, 46.0, 20.0, 4.0), &filled(RED));
    let ink = inked(&studio.shoot());
    assert_eq!([ink.min.x, ink.min.y, ink.max.x, ink.max.y], [44.0, 48.0, 51.0, 79.0]);
    studio.scene.ui.clear();
    studio.scene.ui.rect(Rect::new(20.0, 0.0, 70.0, 96.0), &BoxStyle { blur: 10.0, ..filled(RED) });
    let picture = studio.shoot();
    let [none, half, whole] = [9, 20, 31].map(|x| picture.pixel(x, 48)[0]);
    assert!(none == 0 && (125..145).contains(&half) && whole == 255, "{none} {half} {whole}");
}

#[test]
fn an_interface_is_uploaded_only_when_it_changes() {
    let mut studio = Studio::plain();
    let sent = [true, false, true].map(|adds| {
        if adds {
            studio.scene.ui.rect(Rect::new(0.0, 0.0, 9.0, 9.0), &filled(RED));
        }
        submit(&mut studio.renderer, &studio.scene, &[studio.offscreen.view(studio.camera)])
            .unwrap();
        studio.renderer.stats().ui_bytes
    });
    assert_eq!(sent, [128, 0, 256]);
}

#[test]
fn text_fills_the_box_that_it_measures_however_it_is_aligned() {
    let mut studio = Studio::plain();
    for (align, x) in [(Align::Left, 8.0), (Align::Center, 48.0), (Align::Right, 88.0)] {
        let style = TextStyle { align, wrap: Some(80.0), ..TextStyle::default() };
        studio.scene.ui.clear();
        let size = studio.scene.ui.text(Vec2::new(x, 10.0), "Hello there\r\nÅy", &style);
        assert_eq!((size.y, size), (75.0, studio.scene.ui.measure("Hello\nthere\nÅy", &style)));
        let ink = inked(&studio.shoot());
        let left = x - size.x * (x - 8.0) / 80.0;
        assert!(
            (ink.min.x - left).abs() < 3.0 && (ink.max.x - left - size.x).abs() < 3.0,
            "{ink:?}"
        );
        assert!((10.0..18.0).contains(&ink.min.y) && (78.0..86.0).contains(&ink.max.y), "{ink:?}");
    }
}

#[test]
fn the_interface_ignores_retro_height_and_spans_a_split_screen_once() {
    let mut studio = Studio::plain();
    studio.scene.ui.rect(Rect::new(3.0, 3.0, 90.0, 30.0), &filled(RED.with_alpha(0.5)));
    studio.scene.ui.text(Vec2::new(20.0, 40.0), "Sharp", &TextStyle::default());
    let whole = studio.shoot();
    studio.effects.retro_height = Some(8);
    let view = studio.offscreen.view(studio.camera).with_effects(&studio.effects);
    let halves =
        [0, MIDDLE].map(|x| view.with_viewport(Viewport { x, y: 0, width: MIDDLE, height: SIDE }));
    submit(&mut studio.renderer, &studio.scene, &halves).unwrap();
    assert_eq!(studio.read(), whole);
}

#[test]
fn text_that_keeps_changing_size_never_runs_out_of_room() {
    let mut studio = Studio::plain();
    let mut write = |size, text| {
        studio.scene.ui.clear();
        studio.scene.ui.text(Vec2::ZERO, text, &TextStyle { size, ..TextStyle::default() });
        studio.shoot()
    };
    let first = write(20.0, "ok");
    for size in (110..200).chain([0, 100_000]) {
        write(size as f32, "HEFLTZ=#");
    }
    assert_eq!(write(20.0, "ok"), first);
}

#[test]
fn the_built_in_font_stays_within_its_lines() {
    let mut studio = Studio::daylight(720, 300);
    studio.scene.environment.sky = Sky::Color(Color::BLACK);
    let text: String = (' '..='~').chain("ÀÉÎÕÜÅÇàéîõüåçñßØøÆæœŒ«»©¡¿£€°×…".chars()).collect();
    let mut top = 0.0;
    for size in [36.0, 16.0, 12.0] {
        let style = TextStyle { size, wrap: Some(700.0), ..TextStyle::default() };
        top += studio.scene.ui.text(Vec2::new(8.0, top), &text, &style).y;
    }
    let picture = studio.shoot();
    let row_has_ink = |y| (0..720).any(|x| picture.pixel(x, y)[0] > 0);
    assert!(
        row_has_ink(20)
            && !row_has_ink(0)
            && !row_has_ink(45)
            && !(top as u32..300).any(row_has_ink)
    );
}
