//! Sums over a stretch of rows, and whether a row's figures equal them.

/// A figure, and what its last digit is worth.
#[derive(Clone, Copy)]
pub struct Written {
    pub value: f64,
    pub step: f64,
}

pub type Figures = Vec<Option<Written>>;

#[derive(Clone)]
pub struct Tally {
    pub rows: u64,
    /// For each column, the sum of its figures and how many there are.
    columns: Vec<(f64, f64)>,
}

/// How far a row's figures agree with the sums of some rows.
#[derive(Default)]
pub struct Agreement {
    pub compared: usize,
    pub equal: usize,
    /// The largest of the figures that are equal. The larger, the less likely that it is chance.
    pub largest: f64,
}

impl Tally {
    pub fn new(width: usize) -> Self {
        Self { rows: 0, columns: vec![(0.0, 0.0); width] }
    }

    pub fn clear(&mut self) {
        self.rows = 0;
        self.columns.fill((0.0, 0.0));
    }

    pub fn add(&mut self, figures: &[Option<Written>]) {
        self.rows += 1;
        for ((sum, count), figure) in self.columns.iter_mut().zip(figures) {
            if let Some(figure) = figure {
                *sum += figure.value;
                *count += 1.0;
            }
        }
    }

    /// The rows between two states of one running tally, whichever came first.
    pub fn between(&self, other: &Self) -> Self {
        let (earlier, later) = if self.rows < other.rows { (self, other) } else { (other, self) };
        let columns = later.columns.iter().zip(&earlier.columns).map(|(a, b)| (a.0 - b.0, a.1 - b.1)).collect();
        Self { rows: later.rows - earlier.rows, columns }
    }

    pub fn with(&self, other: &Self) -> Self {
        let columns = self.columns.iter().zip(&other.columns).map(|(a, b)| (a.0 + b.0, a.1 + b.1)).collect();
        Self { rows: self.rows + other.rows, columns }
    }

    /// The sums, as if they were a row.
    pub fn figures(&self) -> Figures {
        self.columns.iter().map(|&(value, count)| (count > 0.0).then_some(Written { value, step: 1.0 })).collect()
    }

    /// With `rounded`, each figure may have been rounded before it was saved.
    pub fn sums_agree(&self, figures: &[Option<Written>], rounded: bool) -> Agreement {
        let mut agreement = Agreement::default();
        for (figure, sum, count) in self.beside(figures) {
            let size = figure.value.abs();
            let rounding = if rounded { (figure.step * (count + 1.0) / 2.0).min(size * 0.005) } else { 0.0 };
            agreement.compared += 1;
            if (figure.value - sum).abs() <= rounding + size * 1e-11 + 1e-9 {
                agreement.equal += 1;
                agreement.largest = agreement.largest.max(size);
            }
        }
        agreement
    }

    pub fn means_agree(&self, figures: &[Option<Written>]) -> bool {
        let mut columns = self.beside(figures).peekable();
        columns.peek().is_some()
            && columns.all(|(figure, sum, count)| (figure.value - sum / count).abs() <= figure.step / 2.0 + 1e-9)
    }

    /// Each figure with its column's sum and count, where both have any.
    fn beside<'a>(&'a self, figures: &'a [Option<Written>]) -> impl Iterator<Item = (Written, f64, f64)> + 'a {
        let pairs = figures.iter().zip(&self.columns).filter(|(_, (_, count))| *count > 0.0);
        pairs.filter_map(|(figure, &(sum, count))| Some(((*figure)?, sum, count)))
    }
}
