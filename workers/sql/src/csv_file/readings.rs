//! Numbers, dates and months each have several spellings. This counts how well each one fits a column.

/// Past this many more misfits than fits, a column is plainly something else and is not examined further.
const ENOUGH_STRAYS: u64 = 20;

/// A cell to show in a note.
#[derive(Clone)]
pub struct Sample {
    pub line: u64,
    pub cell: String,
}

impl Sample {
    /// Keeps the first that it is given.
    pub fn keep(place: &mut Option<Self>, line: u64, cell: &str) {
        place.get_or_insert_with(|| Self { line, cell: cell.into() });
    }
}

pub struct Readings<const N: usize> {
    fits: [u64; N],
    /// Cells that fit any spelling.
    fitting: u64,
    seen: u64,
    /// Words are quick to turn down, so only the cells with digits count towards giving up.
    strays_with_digits: u64,
    first_misfit: [Option<Sample>; N],
    /// For two spellings, the first cell that both fit with different meanings.
    disputed: [[Option<Sample>; N]; N],
}

impl<const N: usize> Default for Readings<N> {
    fn default() -> Self {
        Self {
            fits: [0; N],
            fitting: 0,
            seen: 0,
            strays_with_digits: 0,
            first_misfit: [const { None }; N],
            disputed: [const { [const { None }; N] }; N],
        }
    }
}

impl<const N: usize> Readings<N> {
    pub fn is_open(&self) -> bool {
        self.strays_with_digits <= ENOUGH_STRAYS + self.fitting
    }

    pub fn see<T: PartialEq>(&mut self, line: u64, cell: &str, read: &[Option<T>; N]) {
        self.seen += 1;
        if read.iter().any(Option::is_some) {
            self.fitting += 1;
        } else if cell.bytes().any(|byte| byte.is_ascii_digit()) {
            self.strays_with_digits += 1;
        }
        for (spelling, own) in read.iter().enumerate() {
            if own.is_none() {
                Sample::keep(&mut self.first_misfit[spelling], line, cell);
                continue;
            }
            self.fits[spelling] += 1;
            for other in (0..spelling).filter(|other| read[*other].is_some() && read[*other] != *own) {
                Sample::keep(&mut self.disputed[spelling][other], line, cell);
            }
        }
    }

    pub fn most_fits(&self) -> u64 {
        self.fits.into_iter().max().unwrap_or(0)
    }

    /// The cells that the best spelling does not fit.
    pub fn strays(&self) -> u64 {
        self.seen - self.most_fits()
    }

    /// Whether most cells are of this kind, in one spelling or another.
    pub fn is_majority(&self) -> bool {
        self.is_open() && self.fitting * 2 > self.seen
    }

    pub fn has_strays_with_digits(&self) -> bool {
        self.strays_with_digits > 0
    }

    /// Whether as many cells are of this kind as of the other, if `further` ones are counted in.
    pub fn covers<const M: usize>(&self, other: &Readings<M>, further: u64) -> bool {
        self.fitting + further >= other.fitting
    }

    pub fn mixes_spellings(&self) -> bool {
        self.fitting > self.most_fits()
    }

    /// The spellings that fit the most cells.
    pub fn best(&self) -> Vec<usize> {
        (0..N).filter(|spelling| self.fits[*spelling] == self.most_fits()).collect()
    }

    /// The spelling, if the column's own cells leave only one.
    pub fn settled(&self) -> Option<usize> {
        let best = self.best();
        (best.len() == 1 && self.is_majority() && !self.mixes_spellings()).then(|| best[0])
    }

    /// A cell whose meaning depends on which of these spellings is meant.
    pub fn dispute(&self, spellings: &[usize]) -> Option<&Sample> {
        spellings.iter().find_map(|one| spellings.iter().find_map(|other| self.disputed[*one][*other].as_ref()))
    }

    pub fn first_misfit(&self, spelling: usize) -> Option<&Sample> {
        self.first_misfit[spelling].as_ref()
    }

    /// Whether this line's cell is the only one that does not fit.
    pub fn is_odd_only_on(&self, line: u64) -> bool {
        self.strays() == 1 && self.fitting > 1 && self.first_misfit(self.best()[0]).is_some_and(|odd| odd.line == line)
    }
}
