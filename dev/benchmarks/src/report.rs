//! Prints figures beside their targets, and counts the misses.

use anyhow::{Result, ensure};

pub const SHARE_OF_COPY: f64 = 0.85;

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

    /// A figure that must be `lead` times a peer's. Where that would pass the copy's speed, it must
    /// be [`SHARE_OF_COPY`] of the copy's instead.
    pub fn lead(&mut self, name: &str, figure: f64, peer: (&str, f64), lead: f64, copy: f64) {
        if lead * peer.1 > copy {
            self.ratio(name, figure, ("copy", copy), Target::AtLeast(SHARE_OF_COPY));
        } else {
            self.ratio(name, figure, peer, Target::AtLeast(lead));
        }
    }

    /// Says how many targets were missed, and with `check` fails if any was.
    pub fn finish(self, check: bool) -> Result<()> {
        println!("\nTargets missed: {}", self.misses);
        ensure!(!check || self.misses == 0, "not every target was met");
        Ok(())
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
    format!("  {name:<42} {figure:>7.2}")
}

#[test]
fn misses_are_counted() {
    let mut report = Report::default();
    report.ratio("met", 8.0, ("peer", 2.0), Target::AtLeast(4.0));
    report.absolute("met", 74.0, Target::Under(75.0));
    report.lead("met", 8.5, ("peer", 3.0), 4.0, 10.0);
    assert_eq!(report.misses, 0);
    report.lead("planted", 8.4, ("peer", 3.0), 4.0, 10.0);
    report.lead("planted", 8.5, ("peer", 2.4), 4.0, 10.0);
    report.ratio("planted", 7.9, ("peer", 2.0), Target::AtLeast(4.0));
    report.absolute("planted", 75.0, Target::Under(75.0));
    report.absolute("planted", f64::NAN, Target::Under(75.0));
    assert_eq!(report.misses, 5);
    assert!(report.finish(true).is_err());
}
