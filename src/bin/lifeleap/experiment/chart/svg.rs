//! Lays a chart out, and draws it as SVG. All lengths are in pixels.
//!
//! ```text
//! +--------------------------------------+
//! | title                                |  TOP
//! | subtitle                             |
//! |        +----------------+  legend    |
//! | labels |                |            |  HEIGHT, or enough for the bars
//! |        +----------------+            |
//! |              labels                  |  BOTTOM
//! +--------------------------------------+
//!    left        WIDTH
//! ```

use super::axis::{FittedAxis, short_number};
use super::data::{Chart, Point, Series, SeriesStyle};
use anyhow::Result;
use plotters::coord::{CoordTranslate, Shift};
use plotters::element::DashedPathElement;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

/// The width of the part that has the data.
const WIDTH: i32 = 620;
const HEIGHT: i32 = 330;
const TOP: i32 = 72;
const BOTTOM: i32 = 56;
/// The blank space beyond the axes' titles.
const EDGE: i32 = 8;
const LINE_HEIGHT: i32 = 20;
const FONT: &str = "sans-serif";
const TITLE_SIZE: i32 = 21;
const TEXT_SIZE: i32 = 16;
/// The width of a typical letter at [`TEXT_SIZE`]. The viewer of the SVG chooses the font, so widths can only be
/// estimated.
const LETTER_WIDTH: f64 = 8.4;
const MARKER_RADIUS: i32 = 4;
/// A line with more points than this has its markers at least [`MARKER_SPACING`] apart.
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
/// The number of corners of each marker, and the degrees by which it is turned. There are fewer markers than colours,
/// so that a pair of the two seldom repeats.
const MARKERS: [(u32, f64); 5] = [(12, 0.0), (4, 45.0), (3, 0.0), (4, 0.0), (3, 180.0)];
/// The number of a series that is black, and has round markers.
const PLAIN: usize = 20;
const GRID: RGBColor = RGBColor(226, 226, 226);
const GREY: RGBColor = RGBColor(96, 96, 96);

type Pixel = (i32, i32);

/// Draws the series and the legend, once plotters has drawn the axes.
struct Painter<'a, 'b> {
    /// The whole picture.
    area: &'a DrawingArea<SVGBackend<'b>, Shift>,
    coordinates: &'a Cartesian2d<FittedAxis, FittedAxis>,
}

fn text_width(text: &str) -> i32 {
    (text.chars().count() as f64 * LETTER_WIDTH) as i32
}

impl Chart {
    /// Returns the chart as the text of an SVG file.
    pub fn svg(&self) -> Result<String> {
        let bars = self.bars_per_category();
        let ([mut across, mut up], [across_title, up_title]) = self.fitted_axes();
        let height = bars.map_or(HEIGHT, |bars| (up.ticks.len() as i32 * (bars * LINE_HEIGHT + 12)).max(HEIGHT / 3));
        let widest_label = |axis: &FittedAxis| axis.ticks.iter().map(|(_, label)| text_width(label)).max().unwrap_or(0);
        let left = 44 + widest_label(&up);
        across.thin_ticks(f64::from(widest_label(&across) + 8) / f64::from(WIDTH));
        up.thin_ticks(f64::from(TEXT_SIZE) / f64::from(height));

        let legend = self.legend();
        let legend_width = 36 + legend.iter().map(|series| 32 + text_width(&series.name)).max().unwrap_or(0);
        let heading_width = 24 + text_width(&self.subtitle).max(text_width(&self.title) * TITLE_SIZE / TEXT_SIZE);
        let full_width = (left + WIDTH + legend_width).max(heading_width);
        let full_height = TOP + (height + BOTTOM).max(LINE_HEIGHT * legend.len() as i32 + 12);

        let mut svg = String::new();
        {
            let area = SVGBackend::with_string(&mut svg, (full_width as u32, full_height as u32)).into_drawing_area();
            area.fill(&WHITE)?;
            area.draw_text(&self.title, &(FONT, TITLE_SIZE).into(), (12, 12))?;
            let plot_area = area.clone().shrink((EDGE, TOP), (left + WIDTH - EDGE, height + BOTTOM - EDGE));
            let mut plot = ChartBuilder::on(&plot_area)
                .x_label_area_size(BOTTOM - EDGE)
                .y_label_area_size(left - EDGE)
                .build_cartesian_2d(across, up)?;
            let mut mesh = plot.configure_mesh();
            if bars.is_some() {
                mesh.disable_y_mesh();
            }
            mesh.bold_line_style(GRID).label_style((FONT, TEXT_SIZE)).x_desc(across_title).y_desc(up_title).draw()?;

            let painter = Painter { area: &area, coordinates: plot.as_coord_spec() };
            painter.write(&self.subtitle, (12, 44), HPos::Left, GREY)?;
            self.reference_lines.iter().try_for_each(|(x, label)| painter.draw_reference_line(*x, label))?;
            self.series.iter().try_for_each(|series| painter.draw_series(series))?;
            for (series, line) in legend.iter().zip(0..) {
                painter.draw_key(series, (left + WIDTH + 24, TOP + 8 + line * LINE_HEIGHT))?;
            }
            area.present()?;
        }
        Ok(svg)
    }

    /// Returns how many bars each category has, or `None` if this is not a bar chart.
    fn bars_per_category(&self) -> Option<i32> {
        self.series.iter().find_map(|series| match series.style {
            SeriesStyle::Bars(count) => Some(count as i32),
            _ => None,
        })
    }

    /// Returns the axis that goes across and the one that goes up, and then their titles. Those are x and y, except in
    /// a bar chart, whose bars lie down.
    fn fitted_axes(&self) -> ([FittedAxis; 2], [&str; 2]) {
        let [x, y] = &self.axes;
        let lines = self.reference_lines.iter().map(|line| line.0);
        let xs = Vec::from_iter(self.points().map(|point| point.at[0]).chain(lines));
        let ys = Vec::from_iter(self.points().flat_map(|point| point.range));
        if self.bars_per_category().is_none() {
            return ([x.fit(&xs), y.fit(&ys)], [&x.title, &y.title]);
        }
        // A bar starts at zero, and needs room after it for its figure. The first category is at the top.
        let lengths = y.fit(&Vec::from_iter(ys.iter().map(|length| length * 1.1).chain([0.0])));
        let mut categories = x.fit(&xs);
        categories.is_reversed = true;
        ([lengths, categories], [&y.title, &x.title])
    }

    /// Returns a series for each line of the legend. None has points, except the one that shows how a point looks when
    /// it is cut off.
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

impl Painter<'_, '_> {
    fn pixel(&self, across: f64, up: f64) -> Pixel {
        self.coordinates.translate(&(across, up))
    }

    fn write(&self, text: &str, at: Pixel, side: HPos, colour: RGBColor) -> Result<()> {
        let style = (FONT, TEXT_SIZE).into_font().color(&colour).pos(Pos::new(side, VPos::Center));
        Ok(self.area.draw_text(text, &style, at)?)
    }

    fn stroke(&self, pixels: impl Into<Vec<Pixel>>, colour: RGBColor, width: u32) -> Result<()> {
        Ok(self.area.draw(&PathElement::new(pixels, colour.stroke_width(width)))?)
    }

    fn draw_reference_line(&self, value: f64, label: &str) -> Result<()> {
        let ends = self.coordinates.get_y_range();
        let [bottom, top] = [ends.start, ends.end].map(|up| self.pixel(value, up));
        self.area.draw(&DashedPathElement::new([top, bottom], 5, 4, GREY))?;
        self.write(label, (top.0, top.1 - 8), HPos::Center, GREY)
    }

    fn draw_series(&self, series: &Series) -> Result<()> {
        let mut points = series.points.iter();
        match series.style {
            SeriesStyle::Bars(count) => points.try_for_each(|point| self.draw_bar(series, point, count)),
            SeriesStyle::Squares(_) => points.try_for_each(|&Point { at: [x, y], .. }| {
                self.draw_box(series, [-0.5, 0.5].map(|half| self.pixel(x + half, y - half)), false)
            }),
            _ => self.draw_curve(series),
        }
    }

    /// Draws one bar with its figure. `count` bars share each category, and the series' number gives this one's place
    /// among them.
    fn draw_bar(&self, series: &Series, point: &Point, count: usize) -> Result<()> {
        let Point { at: [category, length], range: [least, most], is_cut_off } = *point;
        let offset = (2 * (series.number % count) as i32 + 1 - count as i32) * LINE_HEIGHT / 2;
        let y = self.pixel(0.0, category).1 + offset;
        let [start, end, least, most] = [0.0, length, least, most].map(|value| self.pixel(value, category).0);
        self.draw_box(series, [(start, y - 8), (end, y + 8)], is_cut_off)?;
        self.draw_error_bar([(least, y), (most, y)], BLACK)?;
        let figure = format!("{}{}", if is_cut_off { ">" } else { "" }, short_number(length));
        self.write(&figure, (most + 6, y), HPos::Left, BLACK)
    }

    /// Draws a series' line, error bars and markers, as far as its style has them.
    fn draw_curve(&self, series: &Series) -> Result<()> {
        let pixels = Vec::from_iter(series.points.iter().map(|point| self.pixel(point.at[0], point.at[1])));
        // A solid line becomes dotted next to a point that is cut off.
        let is_whole = Vec::from_iter(series.points.windows(2).map(|pair| !pair[0].is_cut_off && !pair[1].is_cut_off));
        let mut start = 0;
        for stretch in is_whole.chunk_by(|a, b| a == b) {
            let style = if series.style == SeriesStyle::Line && !stretch[0] { SeriesStyle::Dots } else { series.style };
            self.draw_line(style, series.colour(), &pixels[start..=start + stretch.len()])?;
            start += stretch.len();
        }
        // Crowded lines start their markers at different places, so that those do not hide each other.
        let is_crowded = series.style == SeriesStyle::Line && pixels.len() > MOST_MARKERS;
        let left = self.coordinates.get_x_axis_pixel_range().start;
        let mut next_marker = left + MARKER_SPACING / 4 * (1 + series.number % 4) as i32;
        for (index, (point, &(x, y))) in series.points.iter().zip(&pixels).enumerate() {
            self.draw_error_bar(point.range.map(|up| self.pixel(point.at[0], up)), series.colour())?;
            if !is_crowded || x >= next_marker || index + 1 == pixels.len() {
                next_marker = x + MARKER_SPACING;
                self.draw_marker(series, (x, y), point.is_cut_off)?;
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

    /// Draws the series' marker, if its style has one. A marker that `is_cut_off` is hollow.
    fn draw_marker(&self, series: &Series, (x, y): Pixel, is_cut_off: bool) -> Result<()> {
        let ((corners, angle), colour) = (MARKERS[series.number % MARKERS.len()], series.colour());
        let radius = f64::from(MARKER_RADIUS + i32::from(corners <= 4) + 2 * i32::from(is_cut_off));
        let corner = |number: u32| {
            let (sine, cosine) = (angle + 360.0 * f64::from(number) / f64::from(corners)).to_radians().sin_cos();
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

    /// Draws one line of the legend, starting at a pixel: a sample of `series`, and its name.
    fn draw_key(&self, series: &Series, (x, y): Pixel) -> Result<()> {
        let is_cut_off = !series.points.is_empty();
        self.draw_line(series.style, series.colour(), &[(x, y), (x + 24, y)])?;
        self.draw_marker(series, (x + 12, y), is_cut_off)?;
        if matches!(series.style, SeriesStyle::Bars(_) | SeriesStyle::Squares(_)) {
            self.draw_box(series, [(x, y - 7), (x + 24, y + 7)], is_cut_off)?;
        }
        self.write(&series.name, (x + 32, y), HPos::Left, BLACK)
    }
}
