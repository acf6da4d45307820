//! The table of parity checks, and whether it is complete.

use std::{collections::BTreeMap, fmt};

use crate::Result;

/// For each kernel and tier, its checks: one for each tolerance, and none if it has no case.
#[derive(Debug)]
pub struct Report(BTreeMap<(String, String), Vec<Check>>);

#[derive(Debug)]
struct Check {
    cases: u64,
    worst: f64,
    tolerance: f64,
}

impl Check {
    fn agrees(&self) -> bool {
        self.worst <= self.tolerance
    }
}

impl Report {
    /// Reads tab-separated lines. A `required` one has a kernel and a tier; a `checked` one also has
    /// the cases, the worst difference and the tolerance.
    pub fn parse(required: &str, checked: &str) -> Result<Self> {
        if required.is_empty() {
            return Err("the survey listed no kernels".into());
        }
        let mut rows = BTreeMap::<_, Vec<Check>>::new();
        for line in required.lines() {
            let [kernel, tier] = fields(line)?;
            rows.insert((kernel.into(), tier.into()), Vec::new());
        }
        for line in checked.lines() {
            let [kernel, tier, cases, worst, tolerance] = fields(line)?;
            let (cases, worst, tolerance) = (cases.parse()?, worst.parse()?, tolerance.parse()?);
            let checks = rows.entry((kernel.into(), tier.into())).or_default();
            match checks.iter_mut().find(|check| check.tolerance == tolerance) {
                _ if cases == 0 => {}
                Some(check) => {
                    check.cases += cases;
                    check.worst = check.worst.max(worst);
                }
                None => checks.push(Check { cases, worst, tolerance }),
            }
            checks.sort_by(|a, b| a.tolerance.total_cmp(&b.tolerance));
        }
        Ok(Self(rows))
    }

    /// Fails if a kernel has a mismatch or no case on some tier.
    pub fn verdict(&self) -> Result {
        let faults = self.0.iter().filter_map(|((kernel, tier), checks)| match &checks[..] {
            [] => Some(format!("\n  {kernel} has no case on the {tier} tier")),
            _ if checks.iter().all(Check::agrees) => None,
            _ => Some(format!("\n  {kernel} differs from its twin on the {tier} tier")),
        });
        let faults: String = faults.collect();
        if faults.is_empty() { Ok(()) } else { Err(format!("parity failed:{faults}").into()) }
    }
}

fn fields<const N: usize>(line: &str) -> Result<[&str; N]> {
    let fields: Vec<_> = line.split('\t').collect();
    Ok(fields.try_into().map_err(|_| format!("the parity record {line:?} is malformed"))?)
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.0.keys().map(|(kernel, _)| kernel.len()).fold(6, usize::max);
        let mut row = |[kernel, tier, cases, worst, tolerance, result]: [&str; 6]| {
            writeln!(
                f,
                "{kernel:width$}  {tier:8}  {cases:>6}  {worst:>16}  {tolerance:>9}  {result}"
            )
        };
        row(["kernel", "tier", "cases", "worst difference", "tolerance", "result"])?;
        for ((kernel, tier), checks) in &self.0 {
            if checks.is_empty() {
                row([kernel, tier, "0", "-", "-", "NO CASE"])?;
            }
            for check in checks {
                let (worst, tolerance) = (number(check.worst), number(check.tolerance));
                let result = if check.agrees() { "ok" } else { "MISMATCH" };
                row([kernel, tier, &check.cases.to_string(), &worst, &tolerance, result])?;
            }
        }
        Ok(())
    }
}

fn number(value: f64) -> String {
    if value.fract() == 0.0 && value < 1e6 { value.to_string() } else { format!("{value:.2e}") }
}

#[cfg(test)]
mod tests {
    use super::*;

    const REQUIRED: &str = "a/run\tPortable\na/run\tNative\n";
    const PORTABLE: &str = "a/run\tPortable\t3\t0.25\t0.5\n";

    fn verdict(native: &str) -> std::result::Result<(), String> {
        let report = Report::parse(REQUIRED, &[PORTABLE, native].concat()).unwrap();
        report.verdict().map_err(|error| error.to_string())
    }

    #[test]
    fn a_kernel_needs_a_case_on_each_tier() {
        assert_eq!(verdict("a/run\tNative\t1\t0\t0\n"), Ok(()));
        let missing = Err("parity failed:\n  a/run has no case on the Native tier".into());
        for native in ["", "a/run\tNative\t0\t0\t0\n", "a/rnu\tNative\t1\t0\t0\n"] {
            assert_eq!(verdict(native), missing);
        }
    }

    #[test]
    fn a_looser_check_does_not_excuse_a_mismatch() {
        let differs = "parity failed:\n  a/run differs from its twin on the Native tier";
        for worst in ["1", "inf"] {
            let native = format!("a/run\tNative\t1\t{worst}\t0\na/run\tNative\t1\t0\t5\n");
            assert_eq!(verdict(&native), Err(differs.into()));
        }
    }

    #[test]
    fn checks_with_one_tolerance_share_a_row() {
        let checked = [PORTABLE, "a/run\tPortable\t4\t0.125\t0.5\n"].concat();
        assert_eq!(
            Report::parse(REQUIRED, &checked).unwrap().to_string(),
            "kernel  tier       cases  worst difference  tolerance  result\n\
             a/run   Native         0                 -          -  NO CASE\n\
             a/run   Portable       7           2.50e-1    5.00e-1  ok\n"
        );
    }

    #[test]
    fn broken_records_are_errors() {
        assert!(Report::parse("", PORTABLE).is_err());
        assert!(Report::parse(REQUIRED, "a/run\tNative\n").is_err());
        assert!(Report::parse(REQUIRED, "a/run\tNative\tmany\t0\t0\n").is_err());
    }
}
