//! The data's histogram above the values of the best candidates, as SVG.

use std::collections::BTreeSet;
use std::fmt::{self, Write};

use super::metric::Metric;
use super::report::{FitReport, RankedFormat};
use super::sample::DataSummary;
use crate::text::digits;

const BARS: usize = 110;
const WIDTH: f64 = 960.0;
const LEFT: f64 = 60.0;
const RIGHT: f64 = 940.0;
const TOP: f64 = 84.0;
const BASELINE: f64 = 290.0;
/// From the histogram's baseline to the first strip of values, and from one strip to the next.
const STRIP_PITCH: f64 = 52.0;
const STRIP_HEIGHT: f64 = 18.0;
const MOST_LABELS: f64 = 9.0;
const TITLE_LENGTH: usize = 90;

/// Counts by the logarithm of the magnitude, on which a float's values lie evenly.
pub struct Histogram {
    /// The decimal logarithms at the two ends of the axis.
    ends: [f64; 2],
    /// For each bar, the positive values and the negative.
    counts: [[u64; 2]; BARS],
}

impl Histogram {
    pub fn new(data: &DataSummary) -> Self {
        let [low, high] = [data.smallest, data.largest()].map(|end| f64::from(end).log10());
        let margin = if high > low { (high - low) / 16.0 } else { 0.5 };
        Self { ends: [low - margin, high + margin], counts: [[0; 2]; BARS] }
    }

    pub fn add(&mut self, values: &[f32]) {
        for &value in values.iter().filter(|&&value| value != 0.0) {
            let bar = (self.fraction(value.into()) * BARS as f64) as usize;
            self.counts[bar.min(BARS - 1)][usize::from(value < 0.0)] += 1;
        }
    }

    fn fraction(&self, value: f64) -> f64 {
        (value.abs().log10() - self.ends[0]) / (self.ends[1] - self.ends[0])
    }

    fn x(&self, value: f64) -> f64 {
        LEFT + (RIGHT - LEFT) * self.fraction(value)
    }

    pub fn svg(&self, report: &FitReport) -> Result<String, fmt::Error> {
        let rows = ["fitted", "standard", "fixed"]
            .iter()
            .filter_map(|&kind| report.ranking.iter().find(|row| row.kind == kind));
        let mut body = String::new();
        self.bars(&mut body)?;
        let mut top = BASELINE + 12.0;
        for row in rows {
            top += STRIP_PITCH;
            self.strip(top, row, report.metric, &mut body)?;
        }
        self.axis(&mut body)?;
        Ok(format!(
            include_str!("chart.svg"),
            width = WIDTH,
            height = top + STRIP_HEIGHT + 20.0,
            left = LEFT,
            right = RIGHT,
            title = escape(&report.title),
            subtitle = report.data,
            body = body,
        ))
    }

    fn bars(&self, svg: &mut String) -> fmt::Result {
        let tallest = self.counts.iter().map(|counts| counts[0] + counts[1]).max().unwrap_or(0);
        let pitch = (RIGHT - LEFT) / BARS as f64;
        for (bar, counts) in self.counts.iter().enumerate() {
            let (x, mut y) = (LEFT + bar as f64 * pitch, BASELINE);
            for (&count, class) in counts.iter().zip(["positive", "negative"]).filter(|p| *p.0 > 0)
            {
                // One outlier among millions still shows.
                let height = (count as f64 / tallest as f64 * (BASELINE - TOP)).max(1.0);
                y -= height;
                rectangle(class, [x, y], [pitch - 1.0, height], svg)?;
            }
        }
        label("end", [LEFT - 6.0, TOP + 4.0], &digits(tallest as f64, 3), svg)?;
        label("end", [LEFT - 6.0, BASELINE], "0", svg)?;
        writeln!(svg, r#"<path class="axis" d="M{LEFT} {TOP}V{BASELINE}H{RIGHT}"/>"#)
    }

    /// Labels at powers of ten or, if there are few of those, at multiples of a round step.
    fn axis(&self, svg: &mut String) -> fmt::Result {
        let [low, high] = self.ends;
        let multiples = |low: f64, high: f64, step: f64| {
            let counts = (low / step).ceil() as i64..=(high / step).floor() as i64;
            counts.map(move |count| count as f64 * step)
        };
        let marks: Vec<f64> = if high - low >= 1.0 {
            let decades = multiples(low.floor(), high, ((high - low) / MOST_LABELS).ceil());
            let factors = if high - low < 3.0 { &[1.0, 2.0, 5.0][..] } else { &[1.0] };
            decades.flat_map(|power| factors.iter().map(move |f| f * 10_f64.powf(power))).collect()
        } else {
            let (low, high) = (10_f64.powf(low), 10_f64.powf(high));
            let least = (high - low) / MOST_LABELS;
            let steps = [1.0, 2.0, 5.0, 10.0].map(|f| f * 10_f64.powf(least.log10().floor()));
            multiples(low, high, steps.into_iter().find(|&step| step >= least).unwrap_or(least))
                .collect()
        };
        for mark in marks.into_iter().filter(|&mark| (LEFT..=RIGHT).contains(&self.x(mark))) {
            let x = self.x(mark);
            writeln!(svg, r#"<path class="axis" d="M{x:.1} {BASELINE}v5"/>"#)?;
            label("middle", [x, BASELINE + 18.0], &digits(mark, 9), svg)?;
        }
        label("middle", [LEFT.midpoint(RIGHT), BASELINE + 35.0], "magnitude (logarithmic)", svg)
    }

    /// A tick for each value, and a tint over the magnitudes that vanish or lie beyond the last.
    fn strip(&self, top: f64, row: &RankedFormat, metric: Metric, svg: &mut String) -> fmt::Result {
        let error = metric.format_error(row.error(metric));
        let caption =
            format!("{} ({} bits): {} error {error}", row.name, row.bits, metric.keyword());
        label("start", [LEFT, top - 6.0], &caption, svg)?;

        let Some(candidate) = row.candidate else { return Ok(()) };
        let magnitudes = candidate.positive_values();
        let places = magnitudes.iter().map(|&value| self.x(value));
        let [vanishing, last] = [magnitudes[0] / 2.0, magnitudes[magnitudes.len() - 1]]
            .map(|edge| self.x(edge).clamp(LEFT, RIGHT));
        rectangle("outside", [LEFT, top], [RIGHT - LEFT, STRIP_HEIGHT], svg)?;
        rectangle("inside", [vanishing, top], [last - vanishing, STRIP_HEIGHT], svg)?;
        // A wide format has many values to a pixel.
        let pixels: BTreeSet<u32> =
            places.filter(|x| (LEFT..=RIGHT).contains(x)).map(|x| x as u32).collect();
        let ticks: String = pixels.iter().map(|x| format!("M{x}.5 {top}v{STRIP_HEIGHT}")).collect();
        writeln!(svg, r#"<path class="{}" d="{ticks}"/>"#, row.kind)
    }
}

fn rectangle(class: &str, [x, y]: [f64; 2], [w, h]: [f64; 2], svg: &mut String) -> fmt::Result {
    writeln!(svg, r#"<rect class="{class}" x="{x:.1}" y="{y:.1}" width="{w:.1}" height="{h:.1}"/>"#)
}

fn label(anchor: &str, [x, y]: [f64; 2], text: &str, svg: &mut String) -> fmt::Result {
    writeln!(svg, r#"<text x="{x:.1}" y="{y}" text-anchor="{anchor}">{}</text>"#, escape(text))
}

/// Text that XML reads as text. It has no way to write most control characters.
fn escape(text: &str) -> String {
    let character = |c: char| match c {
        '&' => "&amp;".into(),
        '<' => "&lt;".into(),
        '>' => "&gt;".into(),
        _ if c.is_control() || matches!(c, '\u{FFFE}' | '\u{FFFF}') => "\u{FFFD}".into(),
        _ => c.to_string(),
    };
    text.chars().take(TITLE_LENGTH).map(character).collect()
}
