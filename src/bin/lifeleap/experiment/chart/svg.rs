//! Drawing one chart as SVG.

use super::axis::{FittedAxis, short_number};
use super::data::{Chart, Point, Series, SeriesStyle};
use anyhow::Result;
use plotters::coord::Shift;
use plotters::element::DashedPathElement;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

/// Of the part between the axes, in pixels.
const WIDTH: i32 = 620;
const HEIGHT: i32 = 330;
const TOP: i32 = 72;
const BOTTOM: i32 = 56;
const LINE_HEIGHT: i32 = 20;
const TEXT_SIZE: i32 = 16;
/// Of most letters at that size.
const LETTER_WIDTH: f64 = 8.4;
const MARKER_RADIUS: i32 = 4;
/// A line with more points than this has markers only so many pixels apart.
const MOST_MARKERS: usize = 32;
const MARKER_SPACING: i32 = 56;
/// Okabe and Ito's colours, which colour-blind readers can tell apart.
const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
];
/// The corners of each marker, and the degrees by which it is turned. They are fewer than the colours, so that a pair of
/// the two seldom repeats.
const MARKERS: [(u32, f64); 5] = [(12, 0.0), (4, 45.0), (3, 0.0), (4, 0.0), (3, 180.0)];
/// The number of a series that is black, and has round markers.
const PLAIN: usize = 20;
const GRID: RGBColor = RGBColor(226, 226, 226);
const GREY: RGBColor = RGBColor(96, 96, 96);

type Pixel = (i32, i32);

struct Painter<'a> {
    area: DrawingArea<SVGBackend<'a>, Shift>,
    axes: [FittedAxis; 2],
    left: i32,
    height: i32,
}

fn text_width(text: &str) -> i32 {
    (text.chars().count() as f64 * LETTER_WIDTH) as i32
}

impl Chart {
    pub fn svg(&self) -> Result<String> {
        let bars = self
            .series
            .iter()
            .find_map(|series| if let SeriesStyle::Bars(count) = series.style { Some(count) } else { None });
        let xs = Vec::from_iter(
            self.points().map(|point| point.at[0]).chain(self.reference_lines.iter().map(|mark| mark.0)),
        );
        let ys = Vec::from_iter(self.points().flat_map(|point| point.range));
        let (mut titles, mut axes) =
            (self.axes.each_ref().map(|axis| &*axis.title), [self.axes[0].fit(&xs), self.axes[1].fit(&ys)]);
        let mut height = HEIGHT;
        if let Some(count) = bars {
            // A bar's figure stands after it.
            axes[1] = self.axes[1].fit(&Vec::from_iter(ys.iter().map(|y| y * 1.1).chain([0.0])));
            height = (axes[0].ticks.len() as i32 * (count as i32 * LINE_HEIGHT + 12)).max(HEIGHT / 3);
            titles.reverse();
            axes.reverse();
        }
        let legend = self.legend();
        let left = 44 + axes[1].ticks.iter().map(|(_, label)| text_width(label)).max().unwrap_or(0);
        let right = 36 + legend.iter().map(|series| 32 + text_width(&series.name)).max().unwrap_or(0);
        let width = (left + WIDTH + right).max(24 + text_width(&self.subtitle).max(text_width(&self.title) * 4 / 3));
        let size = (width as u32, (TOP + (height + BOTTOM).max(LINE_HEIGHT * legend.len() as i32 + 12)) as u32);

        let mut svg = String::new();
        let painter = Painter { area: SVGBackend::with_string(&mut svg, size).into_drawing_area(), axes, left, height };
        painter.area.fill(&WHITE)?;
        painter.area.draw_text(&self.title, &("sans-serif", TEXT_SIZE * 4 / 3).into(), (12, 12))?;
        painter.write(&self.subtitle, (12, 44), HPos::Left, GREY)?;
        painter.draw_axes(titles, bars.is_some())?;
        self.reference_lines.iter().try_for_each(|(x, label)| painter.draw_reference_line(*x, label))?;
        self.series.iter().try_for_each(|series| painter.draw_series(series))?;
        legend.iter().zip(0..).try_for_each(|(series, line)| painter.draw_key(series, line))?;
        painter.area.present()?;
        drop(painter);
        Ok(svg)
    }

    /// Series with one point each, or none, that show how the others look.
    fn legend(&self) -> Vec<Series> {
        let named = self.series.iter().filter(|series| !series.name.is_empty() && !series.points.is_empty());
        let mut keys =
            Vec::from_iter(named.map(|series| Series { name: series.name.clone(), points: Vec::new(), ..*series }));
        if let Some(series) = self.series.iter().find(|series| series.points.iter().any(|point| point.is_cut_off)) {
            let style = if series.style == SeriesStyle::Line { SeriesStyle::Markers } else { series.style };
            let points = vec![Point { is_cut_off: true, ..[0.0; 2].into() }];
            keys.push(Series { name: "cut off by the time limit".into(), style, number: PLAIN, points });
        }
        keys
    }
}

impl Series {
    fn colour(&self) -> RGBColor {
        COLOURS[self.number % COLOURS.len()]
    }
}

impl Painter<'_> {
    fn x(&self, value: f64) -> i32 {
        self.left + (self.axes[0].share(value) * f64::from(WIDTH)).round() as i32
    }

    fn y(&self, value: f64) -> i32 {
        TOP + ((1.0 - self.axes[1].share(value)) * f64::from(self.height)).round() as i32
    }

    /// Categories go from the top down.
    fn category_y(&self, value: f64) -> i32 {
        2 * TOP + self.height - self.y(value)
    }

    fn write(&self, text: &str, at: Pixel, side: HPos, colour: RGBColor) -> Result<()> {
        let style = ("sans-serif", TEXT_SIZE).into_font().color(&colour).pos(Pos::new(side, VPos::Center));
        Ok(self.area.draw_text(text, &style, at)?)
    }

    fn stroke(&self, pixels: impl Into<Vec<Pixel>>, colour: RGBColor, width: u32) -> Result<()> {
        Ok(self.area.draw(&PathElement::new(pixels, colour.stroke_width(width)))?)
    }

    /// Labels that would overlap are thinned out.
    fn draw_axes(&self, titles: [&str; 2], has_bars: bool) -> Result<()> {
        let (left, right, bottom) = (self.left, self.left + WIDTH, TOP + self.height);
        let widest = self.axes[0].ticks.iter().map(|(_, label)| text_width(label)).max().unwrap_or(0);
        for (value, label) in self.axes[0].ticks_apart(f64::from(widest + 8) / f64::from(WIDTH)) {
            let x = self.x(*value);
            self.stroke([(x, TOP), (x, bottom + 4)], GRID, 1)?;
            self.write(label, (x, bottom + 16), HPos::Center, BLACK)?;
        }
        for (value, label) in self.axes[1].ticks_apart(f64::from(TEXT_SIZE) / f64::from(self.height)) {
            let y = if has_bars { self.category_y(*value) } else { self.y(*value) };
            self.stroke([(left - 4, y), (if has_bars { left } else { right }, y)], GRID, 1)?;
            self.write(label, (left - 8, y), HPos::Right, BLACK)?;
        }
        self.stroke([(left, TOP), (left, bottom), (right, bottom)], BLACK, 1)?;
        self.write(titles[0], (left + WIDTH / 2, bottom + 40), HPos::Center, BLACK)?;
        let upright = TextStyle::from(("sans-serif", TEXT_SIZE)).transform(FontTransform::Rotate270);
        Ok(self.area.draw_text(
            titles[1],
            &upright.pos(Pos::new(HPos::Center, VPos::Center)),
            (16, TOP + self.height / 2),
        )?)
    }

    fn draw_reference_line(&self, value: f64, label: &str) -> Result<()> {
        let x = self.x(value);
        self.area.draw(&DashedPathElement::new([(x, TOP), (x, TOP + self.height)], 5, 4, GREY))?;
        self.write(label, (x, TOP - 8), HPos::Center, GREY)
    }

    fn draw_series(&self, series: &Series) -> Result<()> {
        let pixels = Vec::from_iter(series.points.iter().map(|point| (self.x(point.at[0]), self.y(point.at[1]))));
        // No more than dots lead to a point that is cut off.
        let is_whole = Vec::from_iter(series.points.windows(2).map(|pair| !pair[0].is_cut_off && !pair[1].is_cut_off));
        let mut start = 0;
        for stretch in is_whole.chunk_by(|a, b| a == b) {
            let style = if series.style == SeriesStyle::Line && !stretch[0] { SeriesStyle::Dots } else { series.style };
            self.draw_line(style, series.colour(), &pixels[start..=start + stretch.len()])?;
            start += stretch.len();
        }
        let is_crowded = series.style == SeriesStyle::Line && pixels.len() > MOST_MARKERS;
        let mut next_marker = self.left + MARKER_SPACING / 4 * (1 + series.number % 4) as i32;
        for (index, (point, &(x, y))) in series.points.iter().zip(&pixels).enumerate() {
            let ([across, up], [least, most]) = (point.at, point.range);
            match series.style {
                SeriesStyle::Bars(count) => {
                    let y = self.category_y(across)
                        + (2 * (series.number % count) as i32 + 1 - count as i32) * LINE_HEIGHT / 2;
                    self.draw_box(series, [(self.left, y - 8), (self.x(up), y + 8)], point.is_cut_off)?;
                    self.draw_error_bar([(self.x(least), y), (self.x(most), y)], BLACK)?;
                    let figure = format!("{}{}", if point.is_cut_off { ">" } else { "" }, short_number(up));
                    self.write(&figure, (self.x(most) + 6, y), HPos::Left, BLACK)?;
                }
                SeriesStyle::Squares(_) => {
                    let corners = [-0.5, 0.5].map(|half| (self.x(across + half), self.y(up - half)));
                    self.draw_box(series, corners, false)?;
                }
                _ => {
                    self.draw_error_bar([(x, self.y(least)), (x, self.y(most))], series.colour())?;
                    if !is_crowded || x >= next_marker || index + 1 == pixels.len() {
                        next_marker = x + MARKER_SPACING;
                        self.draw_marker(series, (x, y), point.is_cut_off)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn draw_line(&self, style: SeriesStyle, colour: RGBColor, pixels: &[Pixel]) -> Result<()> {
        let dashed = |length, gap| DashedPathElement::new(pixels.to_vec(), length, gap, colour.stroke_width(2));
        match style {
            SeriesStyle::Line => self.stroke(pixels, colour, 2),
            SeriesStyle::Dashes => Ok(self.area.draw(&dashed(9, 4))?),
            SeriesStyle::Dots => Ok(self.area.draw(&dashed(2, 4))?),
            _ => Ok(()),
        }
    }

    /// One that is cut off is hollow.
    fn draw_marker(&self, series: &Series, (x, y): Pixel, is_cut_off: bool) -> Result<()> {
        let ((corners, turn), colour) = (MARKERS[series.number % MARKERS.len()], series.colour());
        let radius = f64::from(MARKER_RADIUS + i32::from(corners <= 4) + 2 * i32::from(is_cut_off));
        let corner = |number: u32| {
            let (sine, cosine) = (turn + 360.0 * f64::from(number) / f64::from(corners)).to_radians().sin_cos();
            (x + (radius * sine).round() as i32, y - (radius * cosine).round() as i32)
        };
        let outline = Vec::from_iter((0..corners + 2).map(corner));
        match series.style {
            SeriesStyle::Strokes => self.stroke([(x, y - 7), (x, y + 7)], colour, 1),
            SeriesStyle::Line | SeriesStyle::Markers => {
                self.area.draw(&Polygon::new(outline.clone(), if is_cut_off { WHITE } else { colour }))?;
                self.stroke(outline, colour, 1 + u32::from(is_cut_off))
            }
            _ => Ok(()),
        }
    }

    fn draw_box(&self, series: &Series, corners: [Pixel; 2], is_cut_off: bool) -> Result<()> {
        let colour =
            series.colour().mix(if let SeriesStyle::Squares(darkness) = series.style { darkness } else { 1.0 });
        Ok(self
            .area
            .draw(&Rectangle::new(corners, if is_cut_off { colour.stroke_width(2) } else { colour.filled() }))?)
    }

    fn draw_error_bar(&self, ends @ [from, to]: [Pixel; 2], colour: RGBColor) -> Result<()> {
        if from == to {
            return Ok(());
        }
        let (across, up) = if from.0 == to.0 { (4, 0) } else { (0, 4) };
        ends.into_iter().try_for_each(|(x, y)| self.stroke([(x - across, y - up), (x + across, y + up)], colour, 1))?;
        self.stroke(ends, colour, 1)
    }

    /// The legend has a column of its own, where it hides nothing.
    fn draw_key(&self, series: &Series, line: i32) -> Result<()> {
        let (x, y, is_cut_off) = (self.left + WIDTH + 24, TOP + 8 + line * LINE_HEIGHT, !series.points.is_empty());
        self.draw_line(series.style, series.colour(), &[(x, y), (x + 24, y)])?;
        self.draw_marker(series, (x + 12, y), is_cut_off)?;
        if matches!(series.style, SeriesStyle::Bars(_) | SeriesStyle::Squares(_)) {
            self.draw_box(series, [(x, y - 7), (x + 24, y + 7)], is_cut_off)?;
        }
        self.write(&series.name, (x + 32, y), HPos::Left, BLACK)
    }
}
