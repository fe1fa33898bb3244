//! Decodes the PNGs and GIFs that the library draws, and compares them with the cells.

use crate::common::*;
use crate::naive::Board;
use lifeleap::{Canvas, Format, Pattern, Rect, Viewport};
use std::io::Cursor;

pub struct Image {
    pub width: usize,
    pub pixels: Vec<[u8; 3]>,
}

impl Image {
    pub fn of_png(bytes: &[u8]) -> Self {
        let mut decoder = png::Decoder::new(Cursor::new(bytes));
        decoder.set_transformations(png::Transformations::EXPAND);
        let mut reader = decoder.read_info().unwrap();
        let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
        Self { width: reader.next_frame(&mut pixels).unwrap().width as usize, pixels: pixels.as_chunks().0.to_vec() }
    }

    /// Returns each frame of a GIF, with its delay in hundredths of a second.
    pub fn of_gif(bytes: &[u8]) -> Vec<(Self, u16)> {
        let decoder = gif::Decoder::new(bytes).unwrap();
        let palette = decoder.global_palette().unwrap().as_chunks::<3>().0.to_vec();
        let image = |frame: gif::Frame| {
            (
                Self {
                    width: frame.width.into(),
                    pixels: frame.buffer.iter().map(|&index| palette[usize::from(index)]).collect(),
                },
                frame.delay,
            )
        };
        decoder.into_iter().map(|frame| image(frame.unwrap())).collect()
    }

    /// Asserts that the image is exactly the cells from (left, top), each `scale` pixels on a side.
    pub fn assert_shows(&self, pattern: &Pattern, [left, top]: [i64; 2], scale: usize) {
        for (index, &pixel) in self.pixels.iter().enumerate() {
            let state =
                pattern.state(left + (index % self.width / scale) as i64, top + (index / self.width / scale) as i64);
            assert_eq!(pixel, pattern.automaton().colour(state), "pixel {index}");
        }
    }
}

fn png(pattern: &Pattern, canvas: &Canvas) -> Image {
    let mut bytes = Vec::new();
    canvas.write_png(&pattern.snapshot().unwrap(), &mut bytes).unwrap();
    Image::of_png(&bytes)
}

#[test]
fn a_png_shows_each_cell_in_its_species_colour() {
    let (gun, world) = (example("gosper-gun.rle"), example("multilife.toml"));
    let image = png(&gun, &Canvas::fitting(&gun.bounds().unwrap()).unwrap());
    assert_eq!((image.width, image.pixels.len()), (36 * 16, 36 * 9 * 256));
    image.assert_shows(&gun, [0, 0], 16);
    png(&world, &Canvas::sized(&Rect::new(-33, -7, 50u32, 20u32), 150, 60).unwrap()).assert_shows(&world, [-33, -7], 3);
    // Spare room is shared between the sides.
    png(&gun, &Canvas::sized(&gun.bounds().unwrap(), 80, 18).unwrap()).assert_shows(&gun, [-2, 0], 2);
}

#[test]
fn a_picture_has_the_colours_of_the_rule() {
    let painted =
        "B.A!\n@RULE Paint\n@TABLE\nn_states:3\nneighborhood:Moore\nsymmetries:none\n@COLORS\n2 1 2 3\n0 9 9 9";
    let species = example("multilife.toml").automaton().species().to_vec();
    let world = written(&example("multilife.toml"), Format::Rle).split_once("!\n").unwrap().1.to_owned();
    for (rule, body, colours) in [
        ("Life", "obo!", [[255; 3]; 2]),
        ("/2/256", "A.yO!", [[255, 0, 0], [255, 255, 0]]),
        ("Paint", painted, [[1, 2, 3], [255, 0, 0]]),
        ("Species", &format!("D.B!\n{world}"), [species[3].colour, species[1].colour]),
    ] {
        let (pattern, mut gif) = (read(format!("x = 3, y = 1, rule = {rule}\n{body}")), Vec::new());
        let (canvas, cells) = (Canvas::sized(&pattern.bounds().unwrap(), 6, 2).unwrap(), pattern.snapshot().unwrap());
        let mut animation = canvas.animation(&cells, 1.0, &mut gif).unwrap();
        animation.add(&cells).and_then(|()| animation.finish()).unwrap();
        for image in [png(&pattern, &canvas), Image::of_gif(&gif).remove(0).0] {
            assert_eq!(
                [0, 2, 4].map(|x| image.pixels[x]),
                [colours[0], [if rule == "Paint" { 9 } else { 0 }; 3], colours[1]],
                "{rule}"
            );
        }
    }
}

#[test]
fn a_gif_shows_each_frame() {
    let (mut glider, mut bytes) = (read(GLIDER), Vec::new());
    let start = glider.snapshot().unwrap();
    let mut animation =
        Canvas::sized(&Rect::new(0, 0, 5u32, 5u32), 10, 10).unwrap().animation(&start, 4.0, &mut bytes).unwrap();
    glider
        .for_each_frame(lifeleap::Schedule::every(1u32, 8u32).unwrap(), |frame| {
            animation.add(&frame.snapshot().unwrap())
        })
        .unwrap();
    animation.finish().and_then(|()| glider.restore(&start)).unwrap();
    let frames = Image::of_gif(&bytes);
    assert_eq!(frames.len(), 9);
    for (image, delay) in frames {
        image.assert_shows(&glider, [0, 0], 2);
        assert_eq!(delay, 25);
        glider.advance(1u32).unwrap();
    }
}

#[test]
fn zoomed_out_a_pixel_has_the_density_of_its_cells() {
    let pattern = read(rle_of(&Board::soup(150, 90, 1), "B3/S23"));
    let (cells, snapshot) = (cells_of(&pattern), pattern.snapshot().unwrap());
    for zoom in 0..11 {
        for (index, shade) in (0..).zip(snapshot.shades(&Viewport::new(-41, -50, zoom, 20, 30))) {
            let pixel = ((-41 >> zoom) + index % 20, (-50 >> zoom) + index / 20);
            let count = cells.iter().filter(|(x, y)| (x >> zoom, y >> zoom) == pixel).count();
            assert_eq!(
                (shade.density * 4f32.powi(zoom as i32), shade.state),
                (count as f32, u8::from(count > 0)),
                "zoom {zoom}"
            );
        }
    }
}

#[test]
fn lone_gliders_stay_visible_however_far_apart() {
    for bits in [40, 400] {
        let mut pattern = read(GLIDER);
        pattern
            .fill(&Rect::new(-9, -9, 2u32, 2u32), 1)
            .and_then(|()| pattern.advance(lifeleap::BigUint::from(4u32) << bits))
            .unwrap();
        let image = png(&pattern, &Canvas::fitting(&pattern.bounds().unwrap()).unwrap());
        let lit: Vec<usize> = (0..image.pixels.len()).filter(|&index| image.pixels[index][0] >= 100).collect();
        assert_eq!(lit, [0, image.pixels.len() - 1]);
    }
}
