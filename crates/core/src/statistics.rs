//! Means over steps, and how far they can be trusted.
//!
//! For the page and the command. It is not a stable API.

/// Of nothing, it is 0.
pub fn mean(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |sum, one| sum + one) / values.len().max(1) as f64
}

/// Student's 95% interval for the mean. It takes two values.
pub fn interval(values: &[f64]) -> Option<[f64; 2]> {
    Some(around(mean(values), variance_of_mean(values)?, values.len()))
}

/// The 95% interval for the mean of `after` less that of `before`. Equally many values are taken in
/// pairs. Otherwise it is Welch's, with the degrees of freedom of the fewer.
pub fn interval_of_change(before: &[f64], after: &[f64]) -> Option<[f64; 2]> {
    if before.len() == after.len() {
        return interval(&Vec::from_iter(
            after.iter().zip(before).map(|(after, before)| after - before),
        ));
    }
    let variance = variance_of_mean(before)? + variance_of_mean(after)?;
    Some(around(mean(after) - mean(before), variance, before.len().min(after.len())))
}

fn variance_of_mean(values: &[f64]) -> Option<f64> {
    let (count, mean) = (values.len() as f64, mean(values));
    let squares: f64 = values.iter().map(|one| (one - mean) * (one - mean)).sum();
    (count > 1.0).then(|| squares / (count - 1.0) / count)
}

fn around(centre: f64, variance: f64, count: usize) -> [f64; 2] {
    let reach = student(count - 1) * variance.sqrt();
    [centre - reach, centre + reach]
}

/// The 97.5th percentile of Student's t: a table, then the series of Abramowitz and Stegun, 26.7.5.
pub(crate) fn student(freedom: usize) -> f64 {
    let series = [1.589_535, 2.555_850, 2.822_499, 2.372_271, 1.959_964];
    let table = [12.706_205, 4.302_653, 3.182_446, 2.776_445].get(freedom - 1).copied();
    table.unwrap_or_else(|| series.into_iter().fold(0.0, |sum, term| sum / freedom as f64 + term))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Both means have a variance of 1, and Student's t for one degree of freedom is 12.706.
    #[test]
    fn unequally_many_values_are_not_paired() {
        let root = 3f64.sqrt();
        let [low, high] = interval_of_change(&[0.0, 2.0], &[5.0 - root, 5.0, 5.0 + root]).unwrap();
        assert_eq!(format!("{low:.2} {high:.2}"), "-13.97 21.97");
        assert_eq!(interval_of_change(&[0.0, 9.0], &[1.0, 10.0]), Some([1.0, 1.0]));
    }
}
