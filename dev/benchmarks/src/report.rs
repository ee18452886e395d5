//! Prints figures beside their targets, and counts the misses.

/// What a figure must be.
#[derive(Clone, Copy)]
pub enum Target {
    AtLeast(f64),
    Under(f64),
}

#[derive(Default)]
pub struct Report {
    misses: usize,
}

impl Report {
    /// Starts a table whose figures are in `unit`.
    pub fn section(&self, title: &str, unit: &str) {
        println!("\n{title} ({unit})");
    }

    /// A figure with no target.
    pub fn figure(&self, name: &str, figure: f64) {
        println!("{}", row(name, figure));
    }

    /// A figure with a target of its own.
    pub fn absolute(&mut self, name: &str, figure: f64, target: Target) {
        println!("{}  {}", row(name, figure), self.judge(figure, target));
    }

    /// A figure with a target for its ratio to a named baseline.
    pub fn ratio(&mut self, name: &str, figure: f64, baseline: (&str, f64), target: Target) {
        let ratio = figure / baseline.1;
        let verdict = self.judge(ratio, target);
        println!("{}  {ratio:>5.2} x {:<22} {verdict}", row(name, figure), baseline.0);
    }

    pub fn misses(&self) -> usize {
        self.misses
    }

    fn judge(&mut self, figure: f64, target: Target) -> String {
        let (met, wanted) = match target {
            Target::AtLeast(limit) => (figure >= limit, format!("at least {limit}")),
            Target::Under(limit) => (figure < limit, format!("under {limit}")),
        };
        self.misses += usize::from(!met);
        format!("{wanted:<14} {}", if met { "met" } else { "MISSED" })
    }
}

fn row(name: &str, figure: f64) -> String {
    format!("  {name:<38} {figure:>7.2}")
}

#[test]
fn misses_are_counted() {
    let mut report = Report::default();
    report.ratio("met", 8.0, ("peer", 2.0), Target::AtLeast(4.0));
    report.absolute("met", 74.0, Target::Under(75.0));
    assert_eq!(report.misses(), 0);
    report.ratio("planted", 7.9, ("peer", 2.0), Target::AtLeast(4.0));
    report.absolute("planted", 75.0, Target::Under(75.0));
    report.absolute("planted", f64::NAN, Target::Under(75.0));
    assert_eq!(report.misses(), 3);
}
